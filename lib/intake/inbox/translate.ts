import { isProvidersOwn } from "@/db/schema/inbox";
import type { Source } from "@/db/schema/sources";
import type { Headers } from "@/lib/kernel/http";
import type { Ask } from "@/lib/providers/contract/calls";
import type { Reading } from "@/lib/providers/contract/facts";
import { InvalidData, type StoredNotification } from "@/lib/providers/contract/provider";
import { providerOf } from "@/lib/providers/registry";
import { checkReading } from "./check-reading";
import type { Claimed } from "./claim";

export type Translated = { reading: Reading; ask?: Ask } | { ignored: string } | { invalid: InvalidData };

/** As its provider is given it. Undefined once the body has expired. */
export function asStored(notification: Claimed): StoredNotification | undefined {
  const { externalId, type, answer, answeredAt } = notification;
  const body = notification.correction ?? notification.body;
  if (!body) return undefined;
  return {
    externalId,
    type,
    body,
    headers: notification.headers === null ? undefined : (JSON.parse(notification.headers) as Headers),
    sentAt: new Date(notification.sentAt ?? notification.receivedAt),
    answer: answer && answeredAt ? { body: answer, at: new Date(answeredAt) } : undefined,
  };
}

function read(notification: Claimed, source: Source): Translated {
  const { facts } = notification;
  const stored = asStored(notification);
  const provider = providerOf(source);
  const translation =
    stored &&
    (isProvidersOwn(notification.origin)
      ? provider.translate(stored, source.settings)
      : provider.translateRecord?.(stored, source.settings));
  if (!stored || !translation)
    return facts ? { reading: checkReading(facts) } : { ignored: "Its body has expired, and it had no facts." };
  if ("ignored" in translation) return translation;
  if (translation.mode === "test" && source.mode === "live")
    return { ignored: "It is about test money, and this source is live." };
  if (translation.mode === "live" && source.mode === "test")
    throw new InvalidData(
      "It is about live money, but was sent to a test source. Point the live account at a live source.",
    );
  return { reading: checkReading(translation), ask: stored.answer ? undefined : translation.ask };
}

/** What a notification says. Any error but invalid data is thrown on, as a passing failure. */
export function translate(notification: Claimed, source: Source): Translated {
  try {
    return read(notification, source);
  } catch (error) {
    if (error instanceof InvalidData) return { invalid: error };
    throw error;
  }
}

import type { Source } from "@/db/schema/sources";
import type { Headers } from "@/lib/kernel/http";
import type { Reading } from "@/lib/providers/contract/facts";
import { InvalidData } from "@/lib/providers/contract/provider";
import { providerOf } from "@/lib/providers/registry";
import { checkReading } from "./check-reading";
import type { Claimed } from "./claim";

export type Translated = { reading: Reading } | { ignored: string } | { invalid: InvalidData };

function read(notification: Claimed, source: Source): Translated {
  const { externalId, type, origin, facts } = notification;
  const body = notification.correction ?? notification.body;
  if (origin !== "webhook" || !body)
    return facts ? { reading: checkReading(facts) } : { ignored: "Its body has expired, and it had no facts." };

  const sentAt = new Date(notification.sentAt ?? notification.receivedAt);
  const headers = notification.headers === null ? undefined : (JSON.parse(notification.headers) as Headers);
  const translation = providerOf(source).translate({ externalId, type, body, headers, sentAt }, source.settings);
  if ("ignored" in translation) return translation;
  if (translation.mode === "test" && source.mode === "live")
    return { ignored: "It is about test money, and this source is live." };
  if (translation.mode === "live" && source.mode === "test")
    throw new InvalidData(
      "It is about live money, but was sent to a test source. Point the live account at a live source.",
    );
  return { reading: checkReading(translation) };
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

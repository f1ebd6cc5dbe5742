// How an endpoint with the format `provider` gets each piece of news once, whichever way it reaches Quittance.
import { hash } from "node:crypto";
import { toMicros } from "@/db/micros";
import type { Endpoint } from "@/db/schema/outbox";
import type { Source } from "@/db/schema/sources";
import type { Fact, Reading } from "@/lib/providers/contract/facts";
import { InvalidData, type StoredNotification, type Translation } from "@/lib/providers/contract/provider";
import { providerOf } from "@/lib/providers/registry";

export const newsKey = (endpointId: string, by: "id" | "gist", name: string): string =>
  hash("sha256", JSON.stringify([endpointId, by, name]), "base64url");

function gistOfFact(fact: Fact): string[] {
  if (fact.kind === "status") return [`${fact.status} ${toMicros(fact.amount)}`];
  if (fact.kind === "refund_total") return [`refunded ${toMicros(fact.amount)}`];
  if (fact.kind !== "capture" && fact.kind !== "refund" && fact.kind !== "dispute") return [];
  return [`${fact.kind} ${fact.id} ${fact.moved} ${toMicros(fact.amount)}`];
}

/** What a notification says, without its id, times and details: the same for a stand-in and for the provider's own. */
export function gistOf({ provider }: Source, type: string, reading: Reading | null | undefined): string | undefined {
  const said = reading?.payment?.facts.flatMap(gistOfFact) ?? [];
  if (said.length === 0 || providerOf({ provider }).sender.everyCallIsNews) return undefined;
  return JSON.stringify([type, reading?.payment?.id, [...new Set(said)].sort()]);
}

/** Undefined if the provider's code ignores it or cannot read it. */
export function readingOf(source: Source, notification: StoredNotification) {
  let translation: Translation;
  try {
    translation = providerOf(source).translate(notification, source.settings);
  } catch (error) {
    if (error instanceof InvalidData) return undefined;
    throw error;
  }
  return "ignored" in translation ? undefined : translation;
}

/** A type that ends in `*` stands for all that begin so. */
export const takesType = ({ types }: Pick<Endpoint, "types">, type: string): boolean =>
  types.length === 0 || types.some((one) => (one.endsWith("*") ? type.startsWith(one.slice(0, -1)) : one === type));

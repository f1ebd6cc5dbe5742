import type { Transaction } from "@/lib/kernel/context";
import { newId } from "@/lib/kernel/ids";
import { shortHash, storableId } from "@/lib/kernel/text";
import type { Arrival } from "@/lib/providers/contract/provider";
import { secretsAt, type Verifier } from "@/lib/registers/sources/verifier";
import { isStorableTime } from "./check-reading";
import { storeAll, type Incoming, type Stored } from "./store";

const CREDENTIAL_HEADERS = ["authorization", "proxy-authorization", "cookie"];
const MASK = "••••••";

/** Why the sender is not believed under any of the source's secrets, or undefined if it is. */
export function verifyArrival(verifier: Verifier, arrival: Arrival): string | undefined {
  const { source, provider } = verifier;
  const causeUnder = (secret: string) => provider.verify(arrival, secret, source.settings, source);
  const cause = causeUnder(verifier.secret);
  if (!cause) return undefined;
  const others = secretsAt(verifier, arrival.receivedAt).slice(1);
  return others.every(causeUnder) ? cause : undefined;
}

/** The notifications in a verified request. */
export function identifyArrival({ source, provider }: Verifier, arrival: Arrival): Incoming[] {
  const { body, receivedAt } = arrival;
  let kept = arrival.headers;
  for (const name of CREDENTIAL_HEADERS.concat(provider.secretHeaders(source.settings)))
    if (kept[name]) kept = { ...kept, [name]: MASK };
  const headers = JSON.stringify(kept);
  return provider.identify(arrival, source.settings).map(({ externalId, type, sentAt, content }) => ({
    id: newId(receivedAt),
    sourceId: source.id,
    externalId: externalId ? storableId(externalId) : `unidentified:${shortHash(body)}`,
    type: storableId(type || "unknown"),
    origin: "webhook",
    fingerprint: shortHash(content),
    receivedAt,
    sentAt: sentAt && isStorableTime(sentAt.getTime()) ? sentAt : undefined,
    headers,
    body,
  }));
}

/** Stores requests that the caller has verified, such as rejections after a secret was mended. */
export const storeArrivals = (tx: Transaction, verifier: Verifier, arrivals: Arrival[]): Promise<Stored[]> =>
  storeAll(
    tx,
    arrivals.flatMap((arrival) => identifyArrival(verifier, arrival)),
  );

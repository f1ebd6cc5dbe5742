// What the readers of Stripe's objects share.
import { DAY_MS } from "@/lib/kernel/durations";
import type { DetailFact, PartFact, Particulars, PaymentNews, StatusFact } from "../contract/facts";
import { detailFacts, textValues } from "../toolkit/details";
import { PROCESSING_FEE_ID } from "../toolkit/fees";
import type { Fields } from "../toolkit/fields";
import { fromSeconds } from "../toolkit/times";
import { optionalId } from "./particulars";
import type { StripeSettings } from "./settings";
import { TOP_UP_METADATA_KEY } from "./top-up-key";
import { fromStripeUnits } from "./units";

/** When and how an object was seen. */
export interface Snapshot {
  /** The event's time, or when the object was fetched. */
  at: number;
  /** The API version that the object was rendered in; null in events older than versions. */
  apiVersion: string | null;
  /** The event's type. Absent for an object that was fetched. */
  event?: string;
  /** The event's `previous_attributes`. */
  previous?: Fields;
  settings: Pick<StripeSettings, "referenceKey" | "walletKey">;
}

export const REFERENCE_RANKS = { ownMetadata: 0, otherMetadata: 1, clientReference: 2, invoiceNumber: 3 };

/** Longer than the slowest bank debit takes to succeed or fail. */
export const DEBIT_TIME_MS = 21 * DAY_MS;

/** Until basil, Stripe reported the part of an authorisation that was let go as a refund. */
export const isBeforeBasil = ({ apiVersion }: Snapshot): boolean => (apiVersion ?? "") < "2025-03-31";

/** A link is an id or, when expanded, the object. */
export function linkedId(object: Fields, name: string): string | undefined {
  return object.has(name) ? (object.optionalObject(name)?.text("id") ?? object.text(name)) : undefined;
}

export const present = <T>(...values: (T | undefined)[]): T[] => values.filter((value) => value !== undefined);

export const createdAt = (object: Fields): number | undefined => fromSeconds(object.values.created)?.getTime();

export const amountOf = (object: Fields, name: string, currency: string): string =>
  fromStripeUnits(object.integer(name), currency);

/** The payment is the PaymentIntent. Only a charge that has none stands for itself. */
export function paymentOf(intent: string | undefined, charge: string | undefined) {
  if (intent) return { id: intent, aliases: present(charge) } satisfies Omit<PaymentNews, "facts">;
  return charge ? ({ id: charge, provisional: true } satisfies Omit<PaymentNews, "facts">) : undefined;
}

/** An event that announces a status gives its time. A later sight of the object only shows that it has that status. */
export function statusTimes(
  object: Fields,
  { at }: Snapshot,
  announced: boolean,
  since = createdAt(object),
): Pick<StatusFact, "at" | "asOf" | "createdAt"> {
  const created = createdAt(object);
  return announced ? { at, createdAt: created } : { at: since ?? at, asOf: at, createdAt: created };
}

/** Refuses an object that says the opposite of its event's type: either could be the wrong one. */
export function expectOfEvent(object: Fields, name: string, expected: string | boolean, { event }: Snapshot): void {
  if (object.values[name] !== expected) throw object.invalid(name, `${expected} in ${event}`);
}

/** The fee that a balance transaction states, in the settlement currency and under the transaction's id. */
export function feesOf(transaction: Fields | undefined, seenAt: number): PartFact[] {
  const fee = transaction?.has("fee") ? transaction.signedInteger("fee") : 0n;
  if (!transaction || fee === 0n) return [];
  const currency = transaction.currency();
  const amount = fromStripeUnits(fee, currency);
  const at = createdAt(transaction) ?? seenAt;
  return [{ kind: "fee", id: transaction.text("id"), amount, currency, moved: true, stage: 0, at }];
}

export const processingFeeOf = (charge: Fields | undefined, seenAt: number): PartFact[] =>
  feesOf(charge?.optionalObject("balance_transaction"), seenAt).map((fee) => ({ ...fee, id: PROCESSING_FEE_ID }));

interface Extras extends Particulars {
  email: string | undefined;
  /** For an object that is not the payment itself: the reference to use if its metadata has none. */
  fallback?: { reference: string | undefined; rank: number };
  /** Whose metadata may name the wallet if the object's own does not. */
  parent?: Fields;
}

export function detailsOf(
  object: Fields,
  { at, settings }: Snapshot,
  { fallback, parent, ...stated }: Extras,
): DetailFact[] {
  const metadata = object.optionalObject("metadata");
  const own = metadata?.optionalText(settings.referenceKey);
  const reference = own ?? fallback?.reference;
  const wallet =
    metadata?.optionalText(settings.walletKey) ?? parent?.optionalObject("metadata")?.optionalText(settings.walletKey);
  const topUpKey = fallback ? undefined : metadata?.optionalText(TOP_UP_METADATA_KEY);
  const referenceRank = fallback ? (own ? REFERENCE_RANKS.otherMetadata : fallback.rank) : REFERENCE_RANKS.ownMetadata;
  const customerId = optionalId(object, "customer");
  return detailFacts({
    reference,
    referenceRank,
    wallet,
    topUpKey,
    ...stated,
    customerId,
    metadata: textValues(metadata?.values),
    at,
  });
}

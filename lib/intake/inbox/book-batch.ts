import type { AttemptOutcome } from "@/db/schema/inbox";
import type { Source } from "@/db/schema/sources";
import { bookMovements } from "@/lib/books/booking/book-movements";
import { bookPayments } from "@/lib/books/booking/book-payments";
import type { Transaction } from "@/lib/kernel/context";
import { excerpt } from "@/lib/kernel/text";
import type { Ask } from "@/lib/providers/contract/calls";
import type { Reading } from "@/lib/providers/contract/facts";
import { InvalidData } from "@/lib/providers/contract/provider";
import { providerOf } from "@/lib/providers/registry";
import { noEffects, type Effects } from "@/lib/registers/effects/effects";
import { loadSources, type SourcesById } from "@/lib/registers/sources/find";
import type { Claimed } from "./claim";
import { currenciesOf, statedBy } from "./stated";
import { translate } from "./translate";

export interface Outcome {
  notification: Claimed;
  source: Source;
  outcome: Exclude<AttemptOutcome, "failed" | "crashed">;
  note: string | null;
  invalid?: InvalidData;
  /** Set if it waits for a call to the provider, and not for its payment. */
  ask?: Ask;
  facts: Reading | null;
  paymentId: string | null;
}

export interface BookedBatch {
  outcomes: Outcome[];
  effects: Effects;
  /** Notifications of earlier batches whose payment has now come. */
  released: string[];
}

const noteOn = ({ payment }: Reading): string | null =>
  payment?.facts.length && payment.facts.every(({ kind }) => kind === "detail")
    ? "It holds only details, such as a reference. The money is booked from the payment's own events."
    : null;

/**
 * A mapping changes only with an approval, so what it ignores is taken back. A built-in provider's settings need none,
 * so there the earlier facts stand.
 */
const givesUp = ({ facts }: Claimed, source: Source) =>
  providerOf(source).mappingVersion && facts?.payment ? { id: facts.payment.id, facts: [] } : undefined;

/** Failing to read a body is no evidence that its money did not move. Its facts stand, and their amount is at risk. */
function withFactsAtRisk(invalid: InvalidData, { facts }: Claimed, paymentCurrency?: string | null): InvalidData {
  const [stated] = statedBy(facts, paymentCurrency);
  if (!stated?.currency) return invalid;
  const standing = new InvalidData(`${invalid.message} What it was read to say before is still booked.`, invalid.fault);
  standing.atRisk = { amount: stated.amount, currency: stated.currency };
  return standing;
}

/**
 * Translates a batch and brings its payments up to date. A preview is this same call, rolled back, and may give sources
 * with settings that are not saved.
 */
export async function bookBatch(tx: Transaction, batch: Claimed[], drafted?: SourcesById): Promise<BookedBatch> {
  const sources = drafted ?? (await loadSources(tx, batch));
  const items = batch.map((notification) => {
    const source = sources(notification.sourceId);
    return { notification, source, translated: translate(notification, source) };
  });
  const reports = [];
  const movements = [];
  const unreadPaymentIds = [];
  for (const { notification, source, translated } of items) {
    const { id: notificationId, paymentId: previousPaymentId } = notification;
    if ("invalid" in translated) {
      if (previousPaymentId) unreadPaymentIds.push(previousPaymentId);
      continue;
    }
    const reading: Reading = "reading" in translated ? translated.reading : { payment: givesUp(notification, source) };
    if (reading.payment) reports.push({ notificationId, source, news: reading.payment, previousPaymentId });
    for (const movement of reading.movements ?? []) movements.push({ notificationId, source, movement });
  }

  const effects = noEffects();
  const { verdicts, released } = await bookPayments(tx, sources, reports, effects);
  const moved = await bookMovements(tx, movements, effects);
  const currencies = await currenciesOf(tx, unreadPaymentIds);

  const outcomes = items.map(({ notification, source, translated }): Outcome => {
    const kept = { notification, source, facts: notification.facts, paymentId: notification.paymentId };
    const verdict = verdicts.get(notification.id);
    if ("ignored" in translated)
      return { ...kept, facts: verdict ? null : kept.facts, outcome: "ignored", note: excerpt(translated.ignored) };
    if ("invalid" in translated) {
      const invalid = withFactsAtRisk(translated.invalid, notification, currencies.get(notification.paymentId));
      return { ...kept, outcome: "invalid", note: excerpt(invalid.message), invalid };
    }
    const changed = verdict?.changed || moved.has(notification.id) || notification.awaitsPayment;
    const { ask } = translated;
    const outcome = ask || verdict?.waits ? "waiting" : changed ? "applied" : "unchanged";
    return {
      notification,
      source,
      outcome,
      ask,
      note: ask ? excerpt(ask.why) : noteOn(translated.reading),
      facts: translated.reading,
      paymentId: verdict?.paymentId ?? null,
    };
  });
  return { outcomes, effects, released };
}

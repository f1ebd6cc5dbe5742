import type { AttemptOutcome } from "@/db/schema/inbox";
import type { Source } from "@/db/schema/sources";
import { bookMovements } from "@/lib/books/booking/book-movements";
import { bookPayments } from "@/lib/books/booking/book-payments";
import type { Transaction } from "@/lib/kernel/context";
import { excerpt } from "@/lib/kernel/text";
import type { Reading } from "@/lib/providers/contract/facts";
import type { InvalidData } from "@/lib/providers/contract/provider";
import { noEffects, type Effects } from "@/lib/registers/effects/effects";
import { loadSources } from "@/lib/registers/sources/find";
import type { Claimed } from "./claim";
import { translate } from "./translate";

export interface Outcome {
  notification: Claimed;
  source: Source;
  outcome: Exclude<AttemptOutcome, "failed" | "crashed">;
  note: string | null;
  invalid?: InvalidData;
  /** A translation that gives no facts leaves the earlier ones standing, so that no money is unbooked by it. */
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

/** Translates a batch and brings its payments up to date. A preview is this same call, rolled back. */
export async function bookBatch(tx: Transaction, batch: Claimed[]): Promise<BookedBatch> {
  const sources = await loadSources(tx, batch);
  const items = batch.map((notification) => {
    const source = sources(notification.sourceId);
    return { notification, source, translated: translate(notification, source) };
  });
  const reports = [];
  const movements = [];
  for (const { notification, source, translated } of items) {
    if (!("reading" in translated)) continue;
    const { id: notificationId, paymentId: previousPaymentId } = notification;
    const news = translated.reading.payment;
    if (news) reports.push({ notificationId, source, news, previousPaymentId });
    for (const movement of translated.reading.movements ?? []) movements.push({ notificationId, source, movement });
  }

  const effects = noEffects();
  const { verdicts, released } = await bookPayments(tx, sources, reports, effects);
  const moved = await bookMovements(tx, movements, effects);

  const outcomes = items.map(({ notification, source, translated }): Outcome => {
    const kept = { notification, source, facts: notification.facts, paymentId: notification.paymentId };
    if ("ignored" in translated) return { ...kept, outcome: "ignored", note: excerpt(translated.ignored) };
    if ("invalid" in translated) {
      const { invalid } = translated;
      return { ...kept, outcome: "invalid", note: excerpt(invalid.message), invalid };
    }
    const verdict = verdicts.get(notification.id);
    const changed = verdict?.changed || moved.has(notification.id) || notification.awaitsPayment;
    const outcome = verdict?.waits ? "waiting" : changed ? "applied" : "unchanged";
    return {
      notification,
      source,
      outcome,
      note: noteOn(translated.reading),
      facts: translated.reading,
      paymentId: verdict?.paymentId ?? null,
    };
  });
  return { outcomes, effects, released };
}

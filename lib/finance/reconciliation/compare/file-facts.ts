// Turns a file's rows about one payment into facts that sit well with what notifications said, or will say.
import type { Fact, PartFact, PaymentNews, StatusFact } from "@/db/formats/facts";
import type { Official, PaymentEntry } from "@/db/formats/official";
import { toDecimal, toMicros, type Micros } from "@/db/micros";
import { PAYMENT_STATUSES } from "@/db/schema/payments";
import type { Source } from "@/db/schema/sources";
import { best } from "@/lib/books/payments/ranking";
import { providerOf } from "@/lib/providers/registry";
import { PROCESSING_FEE_ID } from "@/lib/providers/toolkit/fees";
import { afterCaptures, isRiseInRange, type Stated } from "./captures";
import { horizonOf } from "./horizon";
import { inOrder, isTaking, repeatedRows, statesTotal, undoes } from "./rows";
import type { Ours } from "./sides";

const isCapture = ({ kind }: PaymentEntry) => kind === "capture";

/**
 * The rows of other statements that bear on these: the payment's other captures, and, for a refund or dispute of a
 * payment that is not booked yet, the row that says it was paid.
 */
function rowsBeside(own: PaymentEntry[], official: Official, { derived }: Ours): PaymentEntry[] {
  const repeated = repeatedRows(official);
  const elsewhere = official.elsewhere?.filter((row) => !repeated.includes(row)) ?? [];
  // Its own row repeats one of these, which then speaks for it.
  if (official.entries.some((row) => isCapture(row) && repeated.includes(row))) return elsewhere.filter(isCapture);
  if (own.some(isCapture)) return elsewhere.filter(isCapture);
  return own.some(isTaking) || derived.status === "paid" || derived.wasTakenBack ? [] : elsewhere.filter(isTaking);
}

function statusFact(entries: PaymentEntry[], official: Official, ours: Ours): StatusFact[] {
  const { derived } = ours;
  const whole = best(
    entries.filter(({ kind }) => kind === "payment"),
    ({ status, line }) => [PAYMENT_STATUSES.indexOf(status), line],
  );
  const captures = inOrder(entries.filter(isCapture));
  const ownCaptures = captures.filter((row) => official.entries.includes(row));
  const stated: Stated | undefined = whole
    ? { ...whole, amount: toMicros(whole.amount), at: whole.when.from }
    : afterCaptures(captures, ours);
  if (!stated) return [];

  const { status, at, early, takesBack } = stated;
  let { currency, amount } = stated;
  const isKnownCapture = (row: PaymentEntry) =>
    derived.parts.some(
      (part) => part.kind === "capture" && part.id === row.partId && part.amount === toMicros(row.amount),
    );
  const isSameMoney = currency === derived.currency;
  // In each of these cases the file's figure is another view of the amount that is booked, and no rival to it.
  const agrees =
    (official.listsAuthorized && isSameMoney && amount === derived.amount) ||
    (official.listsConverted && !isSameMoney) ||
    (!whole && captures.every(isKnownCapture)) ||
    (isSameMoney && amount < derived.received && isRiseInRange(ownCaptures, official, ours)) ||
    (isSameMoney && amount < derived.received && captures.some(({ instalment }) => instalment));
  if (agrees && status === "paid" && derived.status === "paid")
    [currency, amount] = [derived.currency ?? currency, derived.received];
  if (takesBack && derived.currency && !isSameMoney) [currency, amount] = [derived.currency, derived.amount];
  // A row is hearsay until a person lets it overrule, so the payment's own notification wins if it comes after all.
  return [{ kind: "status", status, currency, amount: toDecimal(amount), at, weight: 0, early, takesBack }];
}

/**
 * The last time whose refunds a file's total holds. It was saved between the end of its range and its upload, and before
 * the first refund of that time for which it has no room.
 */
function coveredUntil(total: Micros, official: Official, { derived }: Ours, parts: PartFact[]): number {
  const { asOf, refundGraceMs } = official;
  const booked = derived.parts.filter((part) => part.kind === "refund" && !parts.some(({ id }) => id === part.id));
  const listed = parts.filter(({ kind }) => kind === "refund");
  const refunds = [...booked, ...listed.map((row) => ({ ...row, amount: toMicros(row.amount), createdAt: row.at }))];
  let room = total;
  for (const { amount, moved, createdAt } of refunds.sort((a, b) => a.createdAt - b.createdAt)) {
    if (moved) room -= amount;
    if (moved && room < 0n && createdAt >= horizonOf(official) && createdAt <= asOf) return createdAt - 1;
  }
  if (refundGraceMs === undefined) return asOf;
  // After a refund in full, no other can be made.
  return derived.received > 0n && total >= derived.received ? Number.MAX_SAFE_INTEGER : asOf + refundGraceMs;
}

/** A column of refunded amounts gives a running total, which known and late refunds are counted against. */
function refundTotal(entries: PaymentEntry[], official: Official, ours: Ours, parts: PartFact[]): Fact[] {
  const row = entries.find(statesTotal);
  if (!row?.refunded) return [];
  const { asOf, to } = official;
  // The column has no date. The statement's last day is the latest on which its reader expects the refund.
  const movedAt = Math.min(asOf, Math.max(to - 1, ours.derived.paidAt ?? row.when.from));
  const total = toMicros(row.refunded);
  const coversUntil = coveredUntil(total, official, ours, parts);
  return [{ kind: "refund_total", amount: toDecimal(total), at: asOf, asOf, movedAt, coversUntil }];
}

/** A payment that is settled again after a reversal, or in instalments, is charged again. */
function feeFacts(entries: PaymentEntry[]): PartFact[] {
  const counts = new Map<string, number>();
  const reversed = new Set<string | undefined>();
  return inOrder(entries).flatMap((row) => {
    const { kind, status, partId, fee, feeId = PROCESSING_FEE_ID, feeCurrency, when } = row;
    // The row that was reversed may be in a statement that is not remembered, since it plainly agreed.
    const isAgain = isCapture(row) && !undoes(row) && reversed.has(partId);
    if (isCapture(row) && undoes(row)) reversed.add(partId);
    if (fee === undefined || status !== "paid") return [];
    const count = (counts.get(feeId) ?? Number(isAgain)) + 1;
    counts.set(feeId, count);
    const id = count > 1 && kind !== "payment" ? `${feeId}:${count}` : feeId;
    return { kind: "fee", id, amount: fee, currency: feeCurrency, moved: true, stage: 0, at: when.from };
  });
}

/** `parts` are the refunds and disputes that the rows state otherwise than the books. */
export function newsOfEntries(
  source: Source,
  externalId: string,
  own: PaymentEntry[],
  parts: PartFact[],
  official: Official,
  ours: Ours,
): PaymentNews {
  const entries = [...own, ...rowsBeside(own, official, ours)];
  const named = entries.find(({ reference }) => reference);
  const aliases = [...new Set(entries.flatMap(({ alias }) => (alias && alias !== externalId ? alias : [])))];
  const status = statusFact(entries, official, ours);
  const facts = [...status, ...parts, ...refundTotal(entries, official, ours, parts), ...feeFacts(entries)];
  if (named && !ours.derived.reference)
    facts.push({ kind: "detail", reference: named.reference, referenceRank: 9, at: named.when.from });
  // What a notification said of the customer is better than a row's cells.
  const payer = ours.derived.particulars || ours.derived.email ? undefined : entries.find((entry) => entry.payer);
  if (payer) facts.push({ kind: "detail", ...payer.payer, referenceRank: 9, at: payer.when.from });
  return { id: externalId, provisional: providerOf(source).isProvisionalId?.(externalId) ?? false, aliases, facts };
}

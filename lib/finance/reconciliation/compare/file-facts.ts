// Turns a file's rows about one payment into facts that sit well with what notifications said, or will say.
import type { Official } from "@/db/formats/official";
import { toDecimal, toMicros, type Micros } from "@/db/micros";
import { PAYMENT_STATUSES } from "@/db/schema/payments";
import type { Source } from "@/db/schema/sources";
import { best } from "@/lib/books/payments/ranking";
import { DAY_MS } from "@/lib/kernel/durations";
import { greatest, sumOf } from "@/lib/kernel/money/amount";
import type { Fact, PartFact, PaymentNews, StatusFact } from "@/lib/providers/contract/facts";
import type { PaymentEntry } from "@/lib/providers/contract/entries";
import { providerOf } from "@/lib/providers/registry";
import { PROCESSING_FEE_ID } from "@/lib/providers/toolkit/fees";
import type { Ours } from "./sides";

const sumOfEntries = (entries: PaymentEntry[]): Micros => sumOf(entries.map(({ amount }) => toMicros(amount)));

/** Rows that say again what an earlier row said. A payment's rows of different statuses are its history. */
export function repeatedEntries(entries: PaymentEntry[]): PaymentEntry[] {
  if (entries.length < 2) return [];
  const seen = new Set<string>();
  return entries.filter(({ kind, status, alias, partId, feeId, amount }) => {
    if (kind === "refund" && !partId) return false;
    const fields = kind === "payment" ? [status, status === "paid" || alias] : [kind, partId, feeId, amount];
    const identity = fields.join("\n");
    const isRepeat = seen.has(identity);
    seen.add(identity);
    return isRepeat;
  });
}

function statusFact(entries: PaymentEntry[], official: Official, { derived }: Ours): StatusFact | undefined {
  const captures = entries.filter(({ kind }) => kind === "capture");
  const whole = best(
    entries.filter(({ kind }) => kind === "payment"),
    ({ status, line }) => [PAYMENT_STATUSES.indexOf(status), line],
  );
  const entry = whole ?? captures.find(({ amount }) => !amount.startsWith("-"));
  if (!entry) return undefined;

  let { currency, status } = entry;
  let amount = whole ? toMicros(whole.amount) : greatest(sumOfEntries(captures), 0n);
  if (!whole && amount === 0n) [status, amount] = ["failed", toMicros(entry.amount)];
  const isKnownCapture = (row: PaymentEntry) =>
    derived.parts.some(
      (part) => part.kind === "capture" && part.id === row.partId && part.amount === toMicros(row.amount),
    );
  // In each of these cases the file's figure is another view of the amount that is booked, and no rival to it.
  const agrees =
    (official.listsAuthorized && amount === derived.amount && currency === derived.currency) ||
    (official.listsConverted && currency !== derived.currency) ||
    (!whole && captures.every(isKnownCapture));
  if (agrees && status === "paid" && derived.status === "paid")
    [currency, amount] = [derived.currency ?? currency, derived.received];
  // A row is hearsay until a person lets it overrule, so the payment's own notification wins if it comes after all.
  return { kind: "status", status, currency, amount: toDecimal(amount), at: entry.when.from, weight: 0 };
}

/** Refunds and disputes that have ids, each as its last row leaves it. */
function partFacts(entries: PaymentEntry[], official: Official, { derived }: Ours): PartFact[] {
  const latest = new Map<string, PartFact>();
  const inOrder = entries.toSorted((a, b) => a.when.from - b.when.from || (a.stage ?? 0) - (b.stage ?? 0));
  for (const { kind, partId, amount: signed, currency, stage = 0, when } of inOrder) {
    if (!partId || (kind !== "refund" && kind !== "dispute")) continue;
    const amount = signed.replace("-", "");
    const sameKind = derived.parts.filter((part) => part.kind === kind);
    // A report may name a dispute by another reference than its notifications do.
    const known =
      sameKind.find(({ id }) => id === partId) ??
      sameKind.find(
        (part) =>
          kind === "dispute" && part.amount === toMicros(amount) && !entries.some((row) => row.partId === part.id),
      );
    const id = known?.id ?? partId;
    const moved = amount === signed;
    const isOld = known && known.moved !== moved && known.at > when.from;
    const isConverted = official.listsConverted && derived.currency && currency !== derived.currency;
    if (isOld || isConverted) latest.delete(id);
    else latest.set(id, { kind, id, amount, currency, moved, stage, at: when.from });
  }
  return [...latest.values()];
}

/**
 * The booked refunds that the file's rows cannot be, since they lie well outside its days and match no row's amount.
 * One without an id stands for all of a total, dated by the last, so only an earlier one is surely none of them.
 */
function refundedOnOtherDays(rows: PaymentEntry[], official: Official, { derived }: Ours): Micros {
  const times = official.entries.map(({ when }) => when.from);
  const first = Math.min(official.from, ...times) - DAY_MS;
  const last = Math.max(official.to, ...times) + DAY_MS + (official.refundGraceMs ?? 0);
  const others = derived.lines.filter(
    ({ kind, id, amount, at }) =>
      kind === "refund" &&
      (at < first || (id !== "" && at > last)) &&
      !rows.some((row) => toMicros(row.amount) === amount),
  );
  return sumOf(others.map(({ amount }) => amount));
}

/** Refunds without ids can only be a running total, which known and late refunds are counted against. */
function refundTotal(entries: PaymentEntry[], official: Official, ours: Ours): Fact[] {
  const rows = entries.filter(({ kind, partId, status }) => kind === "refund" && !partId && status === "paid");
  const listed = rows.length > 0 ? sumOfEntries(rows) + refundedOnOtherDays(rows, official, ours) : 0n;
  const stated = entries.find(
    ({ kind, status, refunded }) => kind === "payment" && status === "paid" && refunded,
  )?.refunded;
  if (stated === undefined && listed <= ours.derived.refunded) return [];
  const { asOf, refundGraceMs = 0 } = official;
  const total = greatest(toMicros(stated ?? "0"), listed);
  // Its time dates the transfer, and must also outrank every total that it replaces.
  const replaced = ours.facts.flatMap((fact) => (fact.kind === "refund_total" ? fact.at + 1 : []));
  const isDated = rows.length > 0 && total === listed;
  const at = isDated ? Math.min(asOf, Math.max(...rows.map(({ when }) => when.from), ...replaced)) : asOf;
  return [{ kind: "refund_total", amount: toDecimal(total), at, coversUntil: asOf + refundGraceMs }];
}

const feeFacts = (entries: PaymentEntry[]): PartFact[] =>
  entries.flatMap(({ status, fee, feeId = PROCESSING_FEE_ID, feeCurrency, when }) =>
    fee === undefined || status !== "paid"
      ? []
      : { kind: "fee", id: feeId, amount: fee, currency: feeCurrency, moved: true, stage: 0, at: when.from },
  );

export function newsOfEntries(source: Source, externalId: string, official: Official, ours: Ours): PaymentNews {
  const repeated = repeatedEntries(official.entries);
  const entries = official.entries.filter((entry) => !repeated.includes(entry));
  const status = statusFact(entries, official, ours);
  const named = entries.find(({ reference }) => reference);
  const aliases = [...new Set(entries.flatMap(({ alias }) => (alias && alias !== externalId ? alias : [])))];
  const facts: Fact[] = [
    ...(status ? [status] : []),
    ...partFacts(entries, official, ours),
    ...refundTotal(entries, official, ours),
    ...feeFacts(entries),
  ];
  if (named && !ours.derived.reference)
    facts.push({ kind: "detail", reference: named.reference, referenceRank: 9, at: named.when.from });
  return { id: externalId, provisional: providerOf(source).isProvisionalId?.(externalId) ?? false, aliases, facts };
}

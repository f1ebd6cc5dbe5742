import type { Side, Sides } from "@/db/formats/gaps";
import type { Official } from "@/db/formats/official";
import type { Sum } from "@/db/formats/reconciliation";
import { toMicros, type Micros } from "@/db/micros";
import type { Gap, GapKind } from "@/db/schema/reconciliation";
import type { Source } from "@/db/schema/sources";
import type { Derived } from "@/lib/books/payments/derive";
import { spellAmount, sumOf } from "@/lib/kernel/money/amount";
import { repeatedEntries } from "../compare/file-facts";
import { judge, type Verdict } from "../compare/judge";
import { amountOf, showSide, type Ours } from "../compare/sides";
import { changeBetween } from "../sums";

/** One payment, judged. */
export interface Case {
  source: Source;
  externalId: string;
  official: Official;
  ours: Ours;
  verdict: Verdict;
}

export const kindsOf = ({ gap, listedTwice }: Verdict): GapKind[] => [
  ...(gap ? [gap] : []),
  ...(listedTwice ? ["listed_twice" as const] : []),
];

const spellFees = ({ fees }: Derived) => [...fees].map(([code, fee]) => spellAmount(fee, code)).join(" and ") || "none";

function explain(kind: GapKind, { externalId, official, ours: { derived: ours }, verdict }: Case) {
  const theirs = verdict.theirs ?? ours;
  const currency = theirs.currency ?? "";
  const who = official.origin === "file" ? "the file" : "the provider";
  const [theirAmount, ourAmount] = [amountOf(theirs), amountOf(ours)];
  const spell = (amount: Micros) => spellAmount(amount, currency);
  const differs = (what: string, their: string, our: string) =>
    `${what} of ${externalId} is ${their} according to ${who}, and ${our} here.`;
  const parts = (what: string, field: "refunded" | "disputed") => ({
    amount: theirs[field] - ours[field],
    cause: differs(what, spell(theirs[field]), spell(ours[field])),
  });
  switch (kind) {
    case "missing_here":
      return theirs.status
        ? {
            amount: theirAmount,
            cause: `${externalId} is ${theirs.status} with ${spell(theirAmount)} according to ${who}, and unknown here.`,
          }
        : {
            amount: toMicros(official.entries[0]?.amount ?? "0"),
            cause: `Money went back on ${externalId} according to ${who}, and that payment is unknown here.`,
          };
    case "missing_at_provider":
      return {
        amount: ourAmount,
        cause: `${externalId} is booked here as paid with ${spell(ourAmount)}, and ${who} does not list it.`,
      };
    case "status_differs":
      return {
        amount: theirAmount || ourAmount,
        cause: differs("The status", theirs.status ?? "paid", ours.status ?? ""),
      };
    case "currency_differs":
      return {
        amount: theirAmount,
        cause: differs("The amount", spell(theirAmount), spellAmount(ourAmount, ours.currency ?? "")),
      };
    case "amount_differs":
      return { amount: theirAmount - ourAmount, cause: differs("The amount", spell(theirAmount), spell(ourAmount)) };
    case "refund_differs":
      return parts("The refunded amount", "refunded");
    case "dispute_differs":
      return parts("The disputed amount", "disputed");
    case "fee_differs": {
      const fee = changeBetween(ours, verdict.after.derived).find((sum) => sum.kind === "fee");
      const cause = differs("The fee", spellFees(theirs), spellFees(ours));
      return { amount: toMicros(fee?.amount ?? "0"), currency: fee?.currency, cause };
    }
    case "listed_twice": {
      const lines = official.entries.slice(0, 10).map(({ line }) => line);
      const amount = sumOf(repeatedEntries(official.entries).map((entry) => toMicros(entry.amount)));
      return { amount, cause: `The file lists ${externalId} more than once, on lines ${lines.join(", ")}.` };
    }
  }
}

function officialSide({ theirs, checked }: Verdict): Side | null {
  if (!theirs) return null;
  const side = showSide(theirs);
  const ifChecked = <T>(kind: GapKind, value: T) => (checked.includes(kind) ? value : null);
  return {
    ...side,
    amount: ifChecked("amount_differs", side.amount),
    refunded: ifChecked("refund_differs", side.refunded),
    disputed: ifChecked("dispute_differs", side.disputed),
    fees: ifChecked("fee_differs", side.fees),
  };
}

/** Null where the record cannot mend it: nothing unpays a payment, or unsays a refund that was announced by its id. */
function fixOf(kind: GapKind, { source, externalId, official, ours, verdict }: Case): Sum[] | null {
  if (kind === "listed_twice" || kind === "missing_at_provider") return null;
  const { after } = verdict;
  const mends =
    kind === "missing_here" ? after.derived.status !== null : judge(source, externalId, official, after).gap !== kind;
  return mends ? changeBetween(ours.derived, after.derived) : null;
}

export function describeGap(kind: GapKind, found: Case) {
  const { externalId, official, ours, verdict } = found;
  const { amount, cause, currency }: { amount: Micros; cause: string; currency?: string } = explain(kind, found);
  const dated = verdict.theirs ?? ours.derived;
  const at = dated.paidAt ?? dated.createdAt ?? official.entries[0]?.when.from ?? official.from;
  const sides: Sides = { ours: ours.derived.status ? showSide(ours.derived) : null, official: officialSide(verdict) };
  return {
    externalId,
    kind,
    cause,
    official,
    sides,
    origin: official.origin,
    holdsRecord: official.records.length > 0,
    at: new Date(Math.min(Math.max(at, official.from), official.to - 1)),
    amount: amount < 0n ? -amount : amount,
    currency: currency ?? dated.currency ?? "",
    fix: fixOf(kind, found),
    paymentId: ours.payment?.id ?? null,
    seenRevision: ours.payment?.revision ?? null,
  } satisfies Partial<Gap>;
}

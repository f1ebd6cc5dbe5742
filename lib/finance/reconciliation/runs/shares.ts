// What one judged payment adds to each side's totals, and where its rows end.
import type { PaymentEntry } from "@/db/formats/official";
import type { Bucket } from "@/db/formats/words";
import type { Micros } from "@/db/micros";
import { PART_FIELDS } from "@/lib/books/payments/claims";
import type { Derived } from "@/lib/books/payments/derive";
import { sumOf } from "@/lib/kernel/money/amount";
import { countedRows, isTaking, sumOfRows } from "../compare/rows";
import type { Case } from "../gaps/describe";
import { RULES } from "./buckets";

export interface Share {
  count: number;
  paid: Micros;
  refunded: Micros;
  disputed: Micros;
}

export const noShare = (): Share => ({ count: 0, paid: 0n, refunded: 0n, disputed: 0n });

export const netOf = ({ paid, refunded, disputed }: Share): Micros => paid - refunded - disputed;

const paidShare = ({ status, received }: Derived): Share => ({
  ...noShare(),
  count: Number(status === "paid"),
  paid: received,
});

/**
 * A pulled payment counts whole. A file counts for what its rows say, and our side for the same rows as they are
 * booked, so that neither holds what belongs to another period. What no record lists is added apart.
 */
export function sharesOf({ official, ours: { derived }, verdict }: Case): { official: Share; ours: Share } {
  const { theirs, checked, differences, excuse } = verdict;
  if (!theirs) return { official: noShare(), ours: excuse ? paidShare(derived) : noShare() };
  const isStated = theirs.status !== null && (official.origin === "pull" || official.entries.some(isTaking));
  const [stated, booked] = isStated ? [paidShare(theirs), paidShare(derived)] : [noShare(), noShare()];
  const rows = countedRows(official).filter(({ currency }) => currency === theirs.currency);
  const captures = rows.filter(({ kind }) => kind === "capture");
  if (captures.length > 0 && (derived.currency ?? theirs.currency) === theirs.currency) {
    const otherPeriods = stated.paid - sumOfRows(captures);
    stated.paid -= otherPeriods;
    if (theirs.status) booked.paid -= otherPeriods;
  }
  for (const kind of ["refund", "dispute"] as const) {
    const field = PART_FIELDS[kind];
    if (official.origin === "pull" || (kind === "refund" && rows.some((row) => row.refunded !== undefined))) {
      if (checked.includes(`${kind}_differs`)) [stated[field], booked[field]] = [theirs[field], derived[field]];
      continue;
    }
    const own = differences.filter((one) => one.fact.kind === kind && one.rows.some((row) => rows.includes(row)));
    stated[field] = sumOfRows(rows.filter((row) => row.kind === kind));
    booked[field] = stated[field] - sumOf(own.map(({ surplus }) => surplus));
  }
  return { official: stated, ours: booked };
}

/** `excuse` says why a difference raises no gap. */
export function bucketOf(
  row: PaymentEntry,
  { verdict: { gap, listedTwice, differences, ...verdict } }: Case,
  excuse: "timing" | "history" | undefined,
): [Bucket, string?] {
  const isAboutParts = gap === "refund_differs" || gap === "dispute_differs";
  const differs = isAboutParts
    ? differences.some(({ rows }) => rows.includes(row)) || (gap === "refund_differs" && row.refunded !== undefined)
    : gap !== undefined;
  if (!excuse && (differs || listedTwice)) return ["gap"];
  if (row.status !== "paid") return ["aside", RULES.unpaid];
  const rule = excuse ?? (verdict.excuse === "timing" ? "timing" : undefined);
  return rule ? ["aside", RULES[rule]] : ["agreed"];
}

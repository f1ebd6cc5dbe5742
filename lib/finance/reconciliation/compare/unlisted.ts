// What is booked of a payment, and in no official record.
import type { Official } from "@/db/formats/official";
import type { Micros } from "@/db/micros";
import type { Derived, Line } from "@/lib/books/payments/derive";
import { sumOf } from "@/lib/kernel/money/amount";
import { horizonOf, recentFrom } from "./horizon";
import type { PartKind } from "./match-parts";
import { isTaking, lists } from "./rows";

export interface Unlisted {
  kind: "missing_at_provider" | `${PartKind}_unlisted`;
  amount: Micros;
  at: number;
  /** The refunds or disputes, as `Official.sought` names them. */
  names: string[];
}

/** For a payment of which the records state at most refunds and disputes. */
export function unlistedPayment(official: Official, ours: Derived): Unlisted | "timing" | undefined {
  const { status, createdAt, paidAt, received } = ours;
  if (status !== "paid" || paidAt === null || !lists(official, "payment")) return undefined;
  if (official.origin === "file") {
    if (paidAt < official.from || paidAt >= official.to) return undefined;
    if ((createdAt ?? Infinity) < official.from || official.elsewhere?.some(isTaking)) return "timing";
  }
  return paidAt > recentFrom(official)
    ? "timing"
    : { kind: "missing_at_provider", amount: received, at: paidAt, names: [] };
}

export function unlistedParts(kind: PartKind, official: Official, unmatched: Line[]): Unlisted[] {
  const nameOf = ({ id }: Line) => `${kind}:${id}`;
  const isDue = (line: Line) =>
    (line.at >= official.from && line.at < horizonOf(official)) || official.sought?.includes(nameOf(line));
  const lines = unmatched.filter(isDue);
  if (lines.length === 0) return [];
  const [amount, at] = [sumOf(lines.map((line) => line.amount)), Math.max(...lines.map((line) => line.at))];
  return [{ kind: `${kind}_unlisted`, amount, at, names: lines.map(nameOf) }];
}

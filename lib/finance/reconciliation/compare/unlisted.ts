// What is booked of a payment, and in no official record.
import type { Claim } from "@/db/formats/claims";
import type { Fact, PartFact } from "@/db/formats/facts";
import type { Official, PaymentEntry } from "@/db/formats/official";
import { toDecimal, toMicros, type Micros } from "@/db/micros";
import type { Derived, Line } from "@/lib/books/payments/derive";
import { best } from "@/lib/books/payments/ranking";
import { sumOf } from "@/lib/kernel/money/amount";
import { horizonOf, recentFrom } from "./horizon";
import type { PartKind } from "./match-parts";
import { isTaking, lists, undoes } from "./rows";
import type { Ours } from "./sides";
import { denialOf } from "./weigh-parts";

export interface Unlisted {
  kind: "missing_at_provider" | `${PartKind | "capture"}_unlisted`;
  amount: Micros;
  at: number;
  /** The captures, refunds or disputes, as `Official.sought` names them. */
  names: string[];
  /** What takes them back, if nothing but a statement had ever said that they happened. */
  undoing?: Fact[];
  claim?: Claim;
}

/** For a payment of which the records state at most refunds and disputes. */
export function unlistedPayment(official: Official, ours: Derived): Unlisted | "timing" | undefined {
  const { status, createdAt, paidAt, received } = ours;
  if (status !== "paid" || paidAt === null || !lists(official, "payment")) return undefined;
  if (official.origin === "file") {
    const isListedElsewhere = official.elsewhere?.some(isTaking);
    const isInNeither = official.isUnlistedNextDoor && !isListedElsewhere;
    if (!isInNeither && (paidAt < official.from || paidAt >= official.to)) return undefined;
    if (!isInNeither && ((createdAt ?? Infinity) < official.from || isListedElsewhere)) return "timing";
  }
  return paidAt > recentFrom(official)
    ? "timing"
    : { kind: "missing_at_provider", amount: received, at: paidAt, names: [] };
}

/** The booked captures that no statement lists, of a payment whose other captures are listed by their ids. */
export function unlistedCaptures(
  official: Official,
  own: PaymentEntry[],
  { lines, wasTakenBack }: Derived,
): Unlisted[] {
  const captures = lines.filter(({ kind, id, amount }) => kind === "payment" && id !== "" && amount > 0n);
  const rows = [...own, ...(official.elsewhere ?? [])].filter(isTaking);
  const isOfOne = (row: PaymentEntry) => !undoes(row) && captures.some(({ id }) => id === row.partId);
  if (wasTakenBack || rows.length === 0 || !rows.every(isOfOne)) return [];
  const isDue = ({ id, at }: Line) =>
    (at >= official.from && at < horizonOf(official)) || official.sought?.includes(`capture:${id}`);
  const unlisted = captures.filter((line) => !rows.some(({ partId }) => partId === line.id) && isDue(line));
  if (unlisted.length === 0) return [];
  const [amount, at] = [sumOf(unlisted.map((line) => line.amount)), Math.max(...unlisted.map((line) => line.at))];
  return [{ kind: "capture_unlisted", amount, at, names: unlisted.map(({ id }) => `capture:${id}`) }];
}

/** The fact that takes back a refund or dispute which only a statement stated. */
function undoingOf({ kind, id, amount, at: movedAt }: Line, facts: Fact[]): Fact | undefined {
  if (id === "") {
    const totals = kind === "refund" ? facts.filter((fact) => fact.kind === "refund_total") : [];
    const total = best(totals, ({ at }) => [at]);
    if (total?.asOf === undefined) return undefined;
    return { ...total, amount: toDecimal(toMicros(total.amount) - amount), at: total.at + 1, movedAt };
  }
  const said = facts.filter((fact): fact is PartFact => fact.kind === kind && fact.id === id);
  const row = best(said, ({ stage, at }) => [stage, at]);
  return row && said.every(({ standsIn }) => standsIn) ? { ...row, moved: false, at: row.at + 1 } : undefined;
}

export function unlistedParts(
  kind: PartKind,
  official: Official,
  unmatched: Line[],
  { facts, derived }: Ours,
): Unlisted[] {
  const nameOf = ({ id }: Line) => `${kind}:${id}`;
  // What a statement stated is not on its way to this one, however recently it was booked.
  const endFor = (line: Line) => (undoingOf(line, facts) ? official.to : horizonOf(official));
  const isDue = (line: Line) =>
    (line.at >= official.from && line.at < endFor(line)) || official.sought?.includes(nameOf(line));
  const lines = unmatched.filter(isDue);
  if (lines.length === 0) return [];
  const [amount, at] = [sumOf(lines.map((line) => line.amount)), Math.max(...lines.map((line) => line.at))];
  const undone = lines.flatMap((line) => undoingOf(line, facts) ?? []);
  const undoing = undone.length === lines.length ? undone : undefined;
  return [
    { kind: `${kind}_unlisted`, amount, at, names: lines.map(nameOf), undoing, claim: denialOf(kind, lines, derived) },
  ];
}

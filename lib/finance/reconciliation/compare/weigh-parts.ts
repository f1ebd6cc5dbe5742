// Compares a record's refunds, or its disputes, with the books as of the record's own time.
import type { Claim } from "@/db/formats/claims";
import type { Fact, RefundTotalFact } from "@/db/formats/facts";
import type { Official } from "@/db/formats/official";
import { toDecimal, type Micros } from "@/db/micros";
import { asClaimed, PART_FIELDS } from "@/lib/books/payments/claims";
import { derivePayment, type Derived, type Line } from "@/lib/books/payments/derive";
import { movedAmount } from "@/lib/books/payments/parts";
import { sumOf } from "@/lib/kernel/money/amount";
import { horizonOf, recentFrom } from "./horizon";
import type { PartKind } from "./match-parts";
import type { Ours } from "./sides";

export interface Weighed {
  /** Absent if the books agree with it. */
  claim?: Claim;
  /** News that is on its way, or that the record may or may not have had, accounts for the difference. */
  isTiming: boolean;
}

interface Statement {
  official: Official;
  /** It lists all of the payment's refunds and disputes. */
  isWhole: boolean;
  /** Its facts as it gives them, and as they would be applied. */
  facts: Fact[];
  news: Fact[];
}

const bearsOnParts = ({ kind }: Fact) => kind !== "detail" && kind !== "fee" && kind !== "fraud_warning";

const totalOf = (lines: { amount: Micros }[]) => sumOf(lines.map(({ amount }) => amount));

/** A statement's total that is less than the refunds of its time would change nothing by being added to them. */
function inPlaceOfOurs(total: RefundTotalFact, facts: Fact[]) {
  const coversUntil = Math.min(total.coversUntil ?? total.at, total.at);
  const whole = { since: coversUntil + 1, asOf: total.at };
  return { facts: facts.map((fact) => (fact === total ? { ...total, coversUntil } : fact)), whole };
}

function claimOf(kind: PartKind, { official, isWhole, facts, news }: Statement, ours: Ours) {
  const weigh = (claim: Pick<Claim, "facts" | "whole">) => {
    const claimed = derivePayment(asClaimed(ours.facts, { kind, ...claim }));
    return { claim, claimed, surplus: claimed[PART_FIELDS[kind]] - ours.derived[PART_FIELDS[kind]] };
  };
  const stated = [...new Set([...facts.filter((fact) => isWhole || fact.kind === "status"), ...news])];
  const said = stated.filter(bearsOnParts);
  if (isWhole) return weigh({ facts: said, whole: { since: horizonOf(official), asOf: official.asOf } });
  const total = said.find((fact) => fact.kind === "refund_total");
  const less = kind === "refund" && total?.asOf !== undefined ? weigh(inPlaceOfOurs(total, said)) : undefined;
  return less && less.surplus < 0n ? less : weigh({ facts: said });
}

/** The record has what is too young to have been announced, or what has failed since a file may have been saved. */
function mayBeAhead(kind: PartKind, { official, news }: Statement, { derived, facts }: Ours, claimed: Derived): Micros {
  const bookedOf = (id: string) => sumOf(derived.parts.map((one) => (one.id === id ? movedAmount(one) : 0n)));
  const recent = claimed.parts.filter(
    (part) => part.kind === kind && part.createdAt > recentFrom(official) && !bookedOf(part.id),
  );
  const hasTotal = official.origin === "file" && news.some((fact) => fact.kind === "refund_total");
  const hadMoved = (id: string) => facts.some((fact) => fact.kind === "refund" && fact.id === id && fact.moved);
  const failed = derived.parts.filter(
    (part) => hasTotal && part.kind === kind && !part.moved && part.at >= horizonOf(official) && hadMoved(part.id),
  );
  return sumOf(recent.map(movedAmount)) + totalOf(failed.filter(({ at }) => at < official.asOf));
}

/** A running total of the provider's does not say when its refunds were made. */
function mayBeBehind(kind: PartKind, { official }: Statement, { derived }: Ours, claimed: Derived): Micros {
  const isClaimed = (line: Line) => claimed.lines.some(({ id, amount }) => id === line.id && amount === line.amount);
  const lately = derived.lines.filter((line) => line.kind === kind && line.at >= horizonOf(official));
  return totalOf(lately.filter((line) => !isClaimed(line)));
}

/** `hasRows`: some of a file's rows of this kind differ from what is booked. */
export function weighParts(kind: PartKind, statement: Statement, ours: Ours, hasRows: boolean): Weighed {
  const isOfKind = (fact: Fact) => fact.kind === kind || (kind === "refund" && fact.kind === "refund_total");
  const speaks = statement.facts.some(isOfKind) || (statement.isWhole && ours.derived[PART_FIELDS[kind]] > 0n);
  if (!speaks) return { isTiming: false };
  const { claim, claimed, surplus } = claimOf(kind, statement, ours);
  if (surplus === 0n) return { isTiming: false };
  const isTiming =
    surplus > 0n
      ? surplus <= mayBeAhead(kind, statement, ours, claimed)
      : !hasRows && -surplus <= mayBeBehind(kind, statement, ours, claimed);
  // Once the payment itself is a gap, applying that books its youngest refund too.
  const isLeftOut =
    isTiming && (surplus < 0n || statement.official.origin === "file") && ours.derived.status === "paid";
  return { isTiming, claim: isLeftOut ? undefined : { kind, ...claim, surplus: toDecimal(surplus) } };
}

/** Says of booked refunds or disputes that no record lists that they never moved money. */
export function denialOf(kind: PartKind, lines: Line[], { parts }: Derived): Claim {
  const never = { kind, moved: false, stage: Number.MAX_SAFE_INTEGER, at: Number.MAX_SAFE_INTEGER };
  const facts = lines.map(({ id, amount }): Fact => {
    // What is known only from a running total is taken out of that.
    const isNamed = parts.some((part) => part.kind === kind && part.id === id);
    return { ...never, amount: toDecimal(amount), ...(isNamed ? { id } : { id: "unlisted", createdAt: 0 }) };
  });
  return { kind, facts, surplus: toDecimal(-totalOf(lines)) };
}

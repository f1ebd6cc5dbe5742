// Decides what one payment's two sides amount to. It is pure: a reconciliation and a later recheck both call it.
import type { Official } from "@/db/formats/official";
import { toMicros, type Micros } from "@/db/micros";
import { PAYMENT_STATUSES, type PaymentStatus } from "@/db/schema/payments";
import type { GapKind } from "@/db/schema/reconciliation";
import type { Source } from "@/db/schema/sources";
import { derivePayment, type Derived } from "@/lib/books/payments/derive";
import { MINUTE_MS } from "@/lib/kernel/durations";
import { greatest, sumOf } from "@/lib/kernel/money/amount";
import type { Fact } from "@/lib/providers/contract/facts";
import type { OfficialRecord } from "@/lib/providers/contract/records";
import { repeatedEntries } from "./file-facts";
import { factsOf, overruling, statedRecords, withFacts } from "./records";
import { amountOf, oursOf, type Ours } from "./sides";

/** A notification may take this long to arrive without anything being wrong. */
export const ON_ITS_WAY_MS = 5 * MINUTE_MS;

export interface Verdict {
  /** The first field that differs. Applying the record mends the later ones with it. */
  gap?: Exclude<GapKind, "listed_twice">;
  /** Why a difference is no gap. */
  excuse?: "timing" | "unpaid";
  listedTwice: boolean;
  /** The kinds of gap that this official side can speak to. */
  checked: GapKind[];
  /** The official side: the payment as it states it, with the refunds and disputes it would have once applied. */
  theirs: Derived | undefined;
  /** Our side, were `records` applied. */
  after: Ours;
  records: OfficialRecord[];
  /** Fees that only the official side states. */
  feeRecords: OfficialRecord[];
}

const rank = (status: PaymentStatus | null) => (status ? PAYMENT_STATUSES.indexOf(status) : -1);

const recentFrom = ({ asOf }: Official): number => asOf - ON_ITS_WAY_MS;
/** What we learned after this, the official side need not know: a file may have been saved as its range ended. */
const horizonOf = (official: Official): number =>
  official.origin === "file" ? Math.min(official.to, recentFrom(official)) : recentFrom(official);

type Finding = Pick<Verdict, "gap" | "excuse">;
const TIMING: Finding = { excuse: "timing" };

function unlisted(official: Official, { status, createdAt, paidAt }: Derived): Finding {
  if (status !== "paid") return {};
  const straddles = official.origin === "file" && (createdAt ?? Infinity) < official.from;
  return straddles || (paidAt ?? 0) > recentFrom(official) ? TIMING : { gap: "missing_at_provider" };
}

function comparePayment(official: Official, stated: Derived, ours: Derived): Finding | undefined {
  const isRecent = (stated.paidAt ?? stated.createdAt ?? 0) > recentFrom(official);
  if (!ours.status) {
    const isUnpaid = stated.status && stated.status !== "paid" && stated.status !== "authorized";
    if (isUnpaid && (stated.status === "pending" || !official.announcesUnpaid)) return { excuse: "unpaid" };
    return isRecent ? TIMING : { gap: "missing_here" };
  }
  if (!stated.status) return ours.status === "paid" ? undefined : { gap: "status_differs" };
  if (rank(stated.status) > rank(ours.status)) return isRecent ? TIMING : { gap: "status_differs" };
  if (stated.status !== "paid") {
    if (ours.status !== "paid") return {};
    return (ours.paidAt ?? 0) >= horizonOf(official) ? TIMING : { gap: "status_differs" };
  }
  if (stated.currency !== ours.currency) return { gap: "currency_differs" };
  return amountOf(stated) === amountOf(ours) ? undefined : { gap: "amount_differs" };
}

function compareParts(
  kind: "refund" | "dispute",
  official: Official,
  theirs: Derived,
  ours: Derived,
): Finding | undefined {
  const field = kind === "refund" ? "refunded" : "disputed";
  const surplus = ours[field] - theirs[field];
  if (surplus === 0n) return undefined;
  const isRecent = theirs.parts.some((part) => part.kind === kind && part.createdAt > recentFrom(official));
  const learnedLater = ours.lines.filter((line) => line.kind === kind && line.at >= horizonOf(official));
  const isExplained = surplus > 0n && surplus <= sumOf(learnedLater.map(({ amount }) => amount));
  return isRecent || isExplained ? TIMING : { gap: `${kind}_differs` };
}

/** An authorisation that was let go shows among a file's refunds, though no money went back. */
function releasedIn(facts: Fact[]): Micros {
  const amounts = facts.map((fact) => (fact.kind === "status" ? toMicros(fact.released ?? "0") : 0n));
  return amounts.reduce(greatest, 0n);
}

export function judge(source: Source, externalId: string, official: Official, ours: Ours): Verdict {
  const statedAs = statedRecords(source, externalId, official, ours);
  const checked: GapKind[] = ["missing_at_provider"];
  if (statedAs.length === 0) {
    const { gap, excuse } = unlisted(official, ours.derived);
    return { gap, excuse, checked, listedTwice: false, theirs: undefined, after: ours, records: [], feeRecords: [] };
  }

  const facts = factsOf(statedAs);
  const has = (...kinds: Fact["kind"][]) => facts.some(({ kind }) => kinds.includes(kind));
  const stated = derivePayment(facts);
  const records = overruling(statedAs, official, ours);
  const news = factsOf(records);
  const after = news.length > 0 ? oursOf(ours.payment, [...ours.facts, ...news]) : ours;

  // Where the official side is complete it speaks for itself. Else it can only add to, or mend, the parts that we have.
  const isWhole = official.statesRefunds && stated.status !== null;
  const total = official.origin === "file" ? facts.find((fact) => fact.kind === "refund_total") : undefined;
  const beyondRelease = total ? toMicros(total.amount) - releasedIn(ours.facts) : 0n;
  const basis = isWhole ? stated : after.derived;
  const theirs: Derived = {
    ...stated,
    currency: stated.currency ?? ours.derived.currency ?? official.entries[0]?.currency ?? null,
    refunded: total ? greatest(beyondRelease, 0n) : basis.refunded,
    disputed: basis.disputed,
    fees: after.derived.fees,
  };

  const isKnownFee = (id: string) => ours.derived.parts.some((part) => part.kind === "fee" && part.id === id);
  const { gap, excuse }: Finding =
    comparePayment(official, stated, ours.derived) ??
    compareParts("refund", official, theirs, ours.derived) ??
    compareParts("dispute", official, theirs, ours.derived) ??
    (news.some((fact) => fact.kind === "fee" && isKnownFee(fact.id)) ? { gap: "fee_differs" } : {});

  checked.push("missing_here");
  if (stated.status) checked.push("status_differs", "currency_differs", "amount_differs");
  if (isWhole || has("refund", "refund_total")) checked.push("refund_differs");
  if (isWhole || has("dispute")) checked.push("dispute_differs");
  if (has("fee")) checked.push("fee_differs");
  if (official.origin === "file") checked.push("listed_twice");

  const isNewFee = (fact: Fact) => fact.kind === "fee" && !isKnownFee(fact.id) && toMicros(fact.amount) !== 0n;
  const feeRecords =
    ours.derived.status === "paid" && has("fee") ? withFacts(statedAs, (fact) => (isNewFee(fact) ? [fact] : [])) : [];
  const listedTwice = repeatedEntries(official.entries).length > 0;
  return { gap, excuse, checked, listedTwice, theirs, after, records, feeRecords };
}

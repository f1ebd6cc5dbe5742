// Decides what one payment's two sides amount to. It is pure: a reconciliation and a later recheck both call it.
import type { Claim } from "@/db/formats/claims";
import type { Fact, StatusFact } from "@/db/formats/facts";
import type { Official, OfficialRecord, PaymentEntry } from "@/db/formats/official";
import { toMicros, type Micros } from "@/db/micros";
import { PAYMENT_STATUSES, type PaymentStatus } from "@/db/schema/payments";
import type { GapKind } from "@/db/schema/reconciliation";
import type { Source } from "@/db/schema/sources";
import { casesDiffer } from "@/lib/books/payments/cases";
import { asClaimed, PART_FIELDS } from "@/lib/books/payments/claims";
import { derivePayment, type Derived } from "@/lib/books/payments/derive";
import { ENDED_UNPAID } from "@/lib/books/payments/taken-back";
import { greatest } from "@/lib/kernel/money/amount";
import { newsOfEntries } from "./file-facts";
import { horizonOf, recentFrom } from "./horizon";
import { matchParts, type Difference, type PartKind } from "./match-parts";
import { factsOf, overruling, recordOfRows, withFacts } from "./records";
import { countedRows, isTaking, lists, repeatedMoney, statesTotal, sumOfRows } from "./rows";
import { amountOf, oursOf, type Ours } from "./sides";
import { unlistedCaptures, unlistedParts, unlistedPayment, type Unlisted } from "./unlisted";
import { weighParts } from "./weigh-parts";

const PART_KINDS = ["refund", "dispute"] as const;

export interface Verdict {
  /** The first field that differs. Applying the record mends the later ones with it. */
  gap?: "missing_here" | `${"status" | "currency" | "amount" | PartKind | "fee"}_differs`;
  /** Why a difference is no gap. */
  excuse?: "timing" | "unpaid";
  listedTwice: boolean;
  unlisted: Unlisted[];
  /** The rows of refunds and disputes that the books do not bear out. */
  differences: Difference[];
  /** What it says of refunds and of disputes, where the books say otherwise. */
  claims: Claim[];
  /** The kinds of gap that this official side can speak to. */
  checked: GapKind[];
  /** The official side: the payment as it states it, with the refunds and disputes it would have once applied. */
  theirs: Derived | undefined;
  /** Our side, were `records` applied. */
  after: Ours;
  records: OfficialRecord[];
  /** What needs no person: fees that only the official side states, and news of a case that moves no money. */
  feeRecords: OfficialRecord[];
}

const rank = (status: PaymentStatus | null) => (status ? PAYMENT_STATUSES.indexOf(status) : -1);

type Finding = Pick<Verdict, "gap" | "excuse">;
const TIMING: Finding = { excuse: "timing" };

/** The row is true of its own day: the debit that it lists is still on its way, or has gone back since. */
function isOvertaken(facts: Fact[], { derived, facts: ourFacts }: Ours): boolean {
  const row = facts.find((fact) => fact.kind === "status");
  if (row?.status !== "paid" || derived.status === "paid") return false;
  if (row.early && derived.status === "pending" && derived.dueBy !== null) return true;
  return ourFacts.some(
    (fact) =>
      fact.at > row.at &&
      (fact.kind === "status"
        ? ENDED_UNPAID.includes(fact.status) && (fact.takesBack ?? row.early)
        : fact.kind === "capture" && !fact.moved),
  );
}

function comparePayment(official: Official, stated: Derived, ours: Derived): Finding | undefined {
  const isRecent = (stated.paidAt ?? stated.createdAt ?? 0) > recentFrom(official);
  if (!ours.status) {
    // A failed debit that cost a fee belongs in the books, although no money came.
    const isUnpaid =
      stated.status && stated.status !== "paid" && stated.status !== "authorized" && stated.fees.size === 0;
    if (isUnpaid && (stated.status === "pending" || !official.announcesUnpaid)) return { excuse: "unpaid" };
    return isRecent ? TIMING : { gap: "missing_here" };
  }
  if (!stated.status) return ours.status === "paid" || ours.wasTakenBack ? undefined : { gap: "status_differs" };
  if (rank(stated.status) > rank(ours.status)) return isRecent ? TIMING : { gap: "status_differs" };
  if (stated.status !== "paid") {
    if (ours.status !== "paid") return {};
    return (ours.paidAt ?? 0) >= horizonOf(official) ? TIMING : { gap: "status_differs" };
  }
  if (stated.currency !== ours.currency) return { gap: "currency_differs" };
  return amountOf(stated) === amountOf(ours) ? undefined : { gap: "amount_differs" };
}

/** A column of refunded amounts has the last word on the rows that other statements have for the time that it covers. */
function isOverruled({ fact, rows }: Difference, own: PaymentEntry[], official: Official): boolean {
  const isCovered = (row: PaymentEntry) => !own.includes(row) && row.when.from < horizonOf(official);
  return fact.kind === "refund" && own.some(statesTotal) && rows.every(isCovered);
}

/** An authorisation that was let go shows among a file's refunds, though no money went back. */
function releasedIn(facts: Fact[]): Micros {
  const amounts = facts.map((fact) => (fact.kind === "status" ? toMicros(fact.released ?? "0") : 0n));
  return amounts.reduce(greatest, 0n);
}

/** A failed debit's fees are booked only beside the word that it was taken back. */
function newFees(statedAs: OfficialRecord[], facts: Fact[], { derived }: Ours): OfficialRecord[] {
  const isNew = (fact: Fact) => fact.kind === "fee" && !isKnownFee(fact.id, derived) && toMicros(fact.amount) !== 0n;
  if (!facts.some(isNew)) return [];
  if (derived.status === "paid") return withFacts(statedAs, (fact) => (isNew(fact) ? [fact] : []));
  const takesBack = (fact: Fact) => fact.kind === "status" && fact.takesBack === true;
  const hasFailed = derived.status !== null && derived.status !== "pending" && facts.some(takesBack);
  return hasFailed ? withFacts(statedAs, (fact) => (isNew(fact) || takesBack(fact) ? [fact] : [])) : [];
}

/** A pulled word on a case that leaves the money as it is booked: an answer, a deadline, a refusal, a fraud warning. */
function newStandings(records: OfficialRecord[], ours: Ours): OfficialRecord[] {
  const told = withFacts(records, (fact) =>
    fact.kind === "fraud_warning" || ("state" in fact && fact.state) ? [fact] : [],
  );
  if (told.length === 0 || !ours.derived.status) return [];
  const after = derivePayment([...ours.facts, ...factsOf(told)]);
  const movesMoney = PART_KINDS.some((kind) => after[PART_FIELDS[kind]] !== ours.derived[PART_FIELDS[kind]]);
  return !movesMoney && casesDiffer(ours.derived.cases, after.cases) ? told : [];
}

const isKnownFee = (id: string, { parts }: Derived) => parts.some((part) => part.kind === "fee" && part.id === id);

const isOnlyTotal = (fact: Fact): fact is StatusFact =>
  fact.kind === "status" && fact.status === "paid" && fact.unproven === true;

const withoutCountedFees = (records: OfficialRecord[], { countedFees }: Official): OfficialRecord[] =>
  countedFees
    ? withFacts(records, (fact) => (fact.kind === "fee" && countedFees.includes(fact.id) ? [] : [fact]))
    : records;

/** No more than an order's total can have been captured, so a total proves that a larger amount is wrong. */
function withTotalsAsProof(records: OfficialRecord[], { derived }: Ours): OfficialRecord[] {
  const proves = (fact: Fact) => isOnlyTotal(fact) && toMicros(fact.amount) < derived.received;
  if (!factsOf(records).some(proves)) return records;
  return withFacts(records, (fact) => [proves(fact) ? { ...fact, unproven: undefined, weight: undefined } : fact]);
}

/** The ids of the booked fees to which a verdict's records give another amount. */
export const feesCorrectedBy = ({ records }: Verdict, { derived }: Ours): string[] =>
  factsOf(records).flatMap((fact) => (fact.kind === "fee" && isKnownFee(fact.id, derived) ? fact.id : []));

export function judge(source: Source, externalId: string, official: Official, ours: Ours): Verdict {
  const isFile = official.origin === "file";
  const rows = countedRows(official);
  // Refunds and disputes are compared with the books as the payment's other gaps would leave them.
  const mended = official.counted ? oursOf(ours.payment, official.counted.reduce(asClaimed, ours.facts)) : ours;
  const matchings = isFile
    ? PART_KINDS.map((kind) => matchParts(kind, rows, official, mended, horizonOf(official)))
    : [];
  const differences = matchings
    .flatMap((matching) => (rows.length > 0 ? matching.differences : []))
    .filter((difference) => !isOverruled(difference, rows, official));
  const parts = differences.map(({ fact }) => fact);
  const repeats = repeatedMoney(official);
  const listedTwice = repeats.length > 0 && official.entries.some((row) => isTaking(row) || repeats.includes(row));
  const statedAs = withoutCountedFees(
    rows.length > 0 || listedTwice
      ? [recordOfRows(newsOfEntries(source, externalId, rows, parts, official, ours), official.entries)]
      : withTotalsAsProof(official.records, ours),
    official,
  );
  const facts = factsOf(statedAs);
  const has = (...kinds: string[]) => [...facts, ...rows].some(({ kind }) => kinds.includes(kind));
  const total = isFile ? facts.find((fact) => fact.kind === "refund_total") : undefined;
  const isListed = isFile ? has("payment", "capture") || official.entries.some(isTaking) : statedAs.length > 0;

  const checked: GapKind[] = isListed ? ["missing_at_provider"] : [];
  const missing = isListed ? undefined : unlistedPayment(official, ours.derived);
  const unlisted = typeof missing === "object" ? [missing] : [];
  for (const [index, kind] of PART_KINDS.entries()) {
    const unmatched = matchings[index]?.unmatched;
    if (!unmatched || typeof missing === "object" || !lists(official, kind) || (kind === "refund" && total)) continue;
    checked.push(`${kind}_unlisted`);
    unlisted.push(...unlistedParts(kind, official, unmatched, mended));
  }
  if (lists(official, "capture") && typeof missing !== "object") {
    checked.push("capture_unlisted");
    unlisted.push(...unlistedCaptures(official, rows, ours.derived));
  }
  if (statedAs.length === 0) {
    const excuse = missing === "timing" ? missing : undefined;
    const nothing = { listedTwice: false, differences, claims: [], theirs: undefined, records: [], feeRecords: [] };
    return { excuse, checked, unlisted, after: ours, ...nothing };
  }

  const stated = derivePayment(facts);
  const { partsOnly } = official;
  const isPart = ({ kind }: Fact) => kind === "refund" || kind === "dispute" || kind === "refund_total";
  const records = overruling(
    partsOnly ? withFacts(statedAs, (fact) => (isPart(fact) ? [fact] : [])) : statedAs,
    official,
    ours,
  );
  const news = factsOf(records);
  const after = news.length > 0 ? oursOf(ours.payment, [...ours.facts, ...news]) : ours;

  // Where the official side is complete it speaks for itself. Else it can only add to, or mend, the parts that we have.
  const isWhole = official.statesRefunds && stated.status !== null;
  const basis = isWhole ? stated : partsOnly ? derivePayment([...after.facts, ...facts]) : after.derived;
  const inRows = sumOfRows(rows.filter(({ kind }) => kind === "refund"));
  const theirs: Derived = {
    ...stated,
    currency: stated.currency ?? ours.derived.currency ?? official.entries[0]?.currency ?? null,
    refunded: total ? greatest(toMicros(total.amount) - releasedIn(ours.facts), greatest(inRows, 0n)) : basis.refunded,
    disputed: basis.disputed,
    fees: after.derived.fees,
  };

  const weighed = PART_KINDS.map((kind) => {
    const own = differences.filter(({ fact }) => fact.kind === kind);
    const { claim, isTiming } = weighParts(
      kind,
      { official, isWhole: isWhole ?? false, facts, news },
      mended,
      own.length > 0,
    );
    // A row in another currency would change no total, and differs all the same.
    const isForeign = own.some(({ fact }) => fact.moved && fact.currency !== mended.derived.currency);
    return { kind, claim, isTiming, differs: !isTiming && (claim !== undefined || isForeign) };
  });
  const differing = weighed.find(({ differs }) => differs);
  // An order's total says nothing against a statement's smaller capture.
  const hasOnlyTotal = facts.some(isOnlyTotal);
  const ofPayment = partsOnly ? undefined : comparePayment(official, stated, ours.derived);
  const isCapturedInPart =
    hasOnlyTotal && ofPayment?.gap === "amount_differs" && ours.derived.received < stated.received;
  const { gap, excuse }: Finding =
    (isFile && isOvertaken(facts, ours) ? TIMING : undefined) ??
    (isCapturedInPart ? undefined : ofPayment) ??
    (differing && { gap: `${differing.kind}_differs` }) ??
    (weighed.some(({ isTiming }) => isTiming) ? TIMING : undefined) ??
    (news.some((fact) => fact.kind === "fee" && isKnownFee(fact.id, ours.derived)) ? { gap: "fee_differs" } : {});

  checked.push("missing_here");
  if (stated.status && !partsOnly) checked.push("status_differs", "currency_differs");
  if (stated.status && !partsOnly && !hasOnlyTotal) checked.push("amount_differs");
  if (isWhole || has("refund", "refund_total")) checked.push("refund_differs");
  if (isWhole || has("dispute")) checked.push("dispute_differs");
  if (isWhole) checked.push("refund_unlisted", "dispute_unlisted");
  if (has("fee") && !partsOnly) checked.push("fee_differs");
  if (isFile && (listedTwice || repeats.length === 0)) checked.push("listed_twice");

  const feeRecords = [...newFees(statedAs, facts, ours), ...newStandings(records, ours)];
  const claims = weighed.flatMap(({ claim }) => claim ?? []);
  return { gap, excuse, checked, listedTwice, unlisted, differences, claims, theirs, after, records, feeRecords };
}

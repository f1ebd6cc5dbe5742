import type { StatedShare } from "@/db/formats/facts";
import { toMicros, type Micros } from "@/db/micros";
import { PAYMENT_STATUSES, type PaymentStatus } from "@/db/schema/payments";
import { DAY_MS } from "@/lib/kernel/durations";
import { greatest, sumOf } from "@/lib/kernel/money/amount";
import type {
  DetailFact,
  Fact,
  FraudWarningFact,
  PartFact,
  Particulars,
  RefundTotalFact,
  StatusFact,
} from "@/lib/providers/contract/facts";
import { findCases, type Cases } from "./cases";
import { particularsOf } from "./particulars";
import { currentParts, movedAmount, realRefunds, type Part } from "./parts";
import { findProblems, type Problem } from "./problems";
import { best } from "./ranking";
import { splitAtTakeBack, type Takings } from "./taken-back";

/** No card scheme holds an authorisation for longer than a month. */
const AUTHORIZATION_MS = 31 * DAY_MS;

/** One dated share of what the ledger should hold for a payment. */
export interface Line {
  kind: "payment" | "refund" | "dispute" | "fee";
  id: string;
  currency: string;
  amount: Micros;
  at: number;
}

export interface Derived {
  /** Null, with the currency, while no fact is about the payment itself. */
  status: PaymentStatus | null;
  currency: string | null;
  amount: Micros;
  received: Micros;
  refunded: Micros;
  disputed: Micros;
  /** So much of what is refunded may be booked twice: once from a statement, and once as it was announced. */
  unclear: Micros;
  tax: Micros | null;
  fees: Map<string, Micros>;
  reference: string | null;
  email: string | null;
  particulars: Particulars | null;
  walletReference: string | null;
  topUpKey: string | null;
  shares: StatedShare[] | null;
  account: string | null;
  createdAt: number | null;
  paidAt: number | null;
  statusAt: number | null;
  /** While money is on its way or reserved: when news of the outcome is overdue. */
  dueBy: number | null;
  /** Money came and went back, whatever has happened since. */
  wasTakenBack: boolean;
  parts: Part[];
  cases: Cases;
  lines: Line[];
  /** It has refunds, disputes or fees that cannot be booked before the payment is. */
  incomplete: boolean;
  problems: Problem[];
}

function sortFacts(facts: readonly Fact[]) {
  const statuses: StatusFact[] = [];
  const parts: PartFact[] = [];
  const totals: RefundTotalFact[] = [];
  const details: DetailFact[] = [];
  const warnings: FraudWarningFact[] = [];
  for (const fact of facts) {
    if (fact.kind === "status") statuses.push(fact);
    else if (fact.kind === "refund_total") totals.push(fact);
    else if (fact.kind === "detail") details.push(fact);
    else if (fact.kind === "fraud_warning") warnings.push(fact);
    else parts.push(fact);
  }
  return { statuses, parts, totals, details, warnings };
}

const receivedBy = (fact: StatusFact): Micros => toMicros(fact.received ?? fact.amount);

const currentStatus = (statuses: StatusFact[]) =>
  best(statuses, (fact) => [
    PAYMENT_STATUSES.indexOf(fact.status),
    fact.weight ?? 1,
    fact.asOf ?? fact.at,
    receivedBy(fact),
    toMicros(fact.amount),
    fact.currency,
    fact.at,
  ]);

function detailOf(
  details: DetailFact[],
  field: "reference" | "email" | "wallet" | "topUpKey" | "account",
): string | null {
  const stated = details.filter((fact) => fact[field]);
  const rank = (fact: DetailFact) => (field === "reference" ? -(fact.referenceRank ?? 0) : 0);
  return best(stated, (fact) => [rank(fact), fact.at, fact[field] ?? ""])?.[field] ?? null;
}

const sharesOf = (details: DetailFact[]) =>
  best(
    details.filter(({ shares }) => shares),
    ({ at, shares }) => [at, JSON.stringify(shares)],
  )?.shares ?? null;

const earliest = (times: number[]): number | null => (times.length > 0 ? times.reduce((a, b) => Math.min(a, b)) : null);

const partLine = (kind: Line["kind"], part: Part, currency: string): Line => ({
  kind,
  id: part.id,
  currency: part.currency ?? currency,
  amount: movedAmount(part),
  at: part.at,
});

/** What was received: the payment's own word for it, else its captures. */
function receivedLines({ statuses, captures }: Takings, current = currentStatus(statuses)): Line[] {
  if (!current) return [];
  const { currency } = current;
  if (current.status !== "paid") return captures.map((capture) => partLine("payment", capture, currency));
  const paid = statuses.filter(({ status }) => status === "paid");
  // A later sight of a payment may know only when it began; an announcement knows when the money came.
  const dated = paid.filter(({ asOf, weight }) => asOf === undefined || weight === 2);
  const at = earliest((dated.length > 0 ? dated : paid).map((fact) => fact.at)) ?? current.at;
  return [{ kind: "payment", id: "", currency, amount: receivedBy(current), at }];
}

const totalOf = (lines: Line[]): Micros => sumOf(lines.map(({ amount }) => amount));

/** The money that came and its way back, each on its own day. */
function takenBackLines(undone: Takings & { at: number }, current: StatusFact): Line[] {
  const came = receivedLines(undone, currentStatus(undone.statuses) ?? { ...current, status: "failed" });
  const [first] = came.filter(({ amount }) => amount > 0n);
  if (!first) return [];
  return [...came, { ...first, id: "taken back", amount: -totalOf(came), at: Math.max(undone.at, first.at) }];
}

function dueTime({ statuses, captures }: Takings, { status }: StatusFact, createdAt: number): number | null {
  if ((status !== "pending" && status !== "authorized") || captures.length > 0) return null;
  const stated = statuses.flatMap((fact) => (fact.status === status ? (fact.dueBy ?? []) : []));
  return earliest(stated) ?? (status === "authorized" ? createdAt + AUTHORIZATION_MS : null);
}

/** A payment is this function of the set of its facts: their order and their repeats make no difference. */
export function derivePayment(facts: readonly Fact[]): Derived {
  const { statuses, details, totals, ...sorted } = sortFacts(facts);
  const currency = currentStatus(statuses)?.currency ?? "";
  const allParts = currentParts(sorted.parts);
  const foreign = allParts.filter((part) => part.kind !== "fee" && (part.currency ?? currency) !== currency);
  const partsOf = (kind: Part["kind"]) => allParts.filter((part) => part.kind === kind && !foreign.includes(part));
  const { standing, undone } = splitAtTakeBack({ statuses, captures: partsOf("capture") });
  const current = currentStatus(standing.statuses);

  const credits = receivedLines(standing, current);
  const takenBack = undone && current ? takenBackLines(undone, current) : [];
  const paid = current?.status === "paid" || credits.some(({ amount }) => amount > 0n);
  const hasMoved = paid || takenBack.length > 0;
  // A debit that failed before it counted as paid may have cost a fee all the same.
  const keepsFees = statuses.some(({ takesBack }) => takesBack);
  const isCalledOff = statuses.some(({ calledOff }) => calledOff);
  const released = statuses.reduce((most, fact) => greatest(most, toMicros(fact.released ?? "0")), 0n);
  const { refunds, unclear } = realRefunds(partsOf("refund"), totals, released, sorted.parts);
  const debits = [
    ...refunds.map((part) => partLine("refund", part, currency)),
    ...partsOf("dispute").map((part) => partLine("dispute", part, currency)),
    ...partsOf("fee").map((part) => partLine("fee", part, currency)),
  ];
  const lines = [
    ...takenBack,
    ...(takenBack.length > 0 ? credits.map((line) => ({ ...line, id: `again ${line.id}` })) : credits),
    ...debits.filter(({ kind }) => hasMoved || (kind === "fee" && keepsFees)),
  ];
  const sum = (kind: Line["kind"]) => totalOf(lines.filter((line) => line.kind === kind));
  const fees = new Map<string, Micros>();
  for (const line of lines)
    if (line.kind === "fee") fees.set(line.currency, (fees.get(line.currency) ?? 0n) + line.amount);
  const paidAt = paid ? earliest(credits.map(({ at }) => at)) : null;
  const [received, refunded, disputed] = [sum("payment"), sum("refund"), sum("dispute")];
  const createdAt = earliest(statuses.map((fact) => fact.createdAt ?? fact.at));
  const wallets = { named: details.flatMap(({ wallet }) => wallet || []), chosen: detailOf(details, "wallet") };

  return {
    status: paid ? "paid" : (current?.status ?? null),
    currency: current?.currency ?? null,
    amount: current ? toMicros(current.amount) : 0n,
    received,
    refunded,
    disputed,
    unclear,
    tax: statuses.reduce((most, fact) => greatest(most, toMicros(fact.tax ?? "0")), 0n) || null,
    fees,
    reference: detailOf(details, "reference"),
    email: detailOf(details, "email"),
    particulars: particularsOf(details, paid || current?.status === "authorized"),
    walletReference: wallets.chosen,
    topUpKey: detailOf(details, "topUpKey"),
    shares: sharesOf(details),
    createdAt,
    account: detailOf(details, "account"),
    paidAt,
    statusAt: paidAt ?? current?.at ?? null,
    dueBy: current && createdAt !== null ? dueTime(standing, current, createdAt) : null,
    wasTakenBack: takenBack.length > 0,
    parts: allParts,
    cases: findCases({
      // Where nothing was captured, a refund only let the authorisation go.
      refunds: hasMoved || !isCalledOff ? [...refunds, ...foreign.filter(({ kind }) => kind === "refund")] : [],
      disputes: allParts.filter(({ kind }) => kind === "dispute"),
      warnings: sorted.warnings,
      currency,
      received: hasMoved ? received : undefined,
    }),
    lines,
    incomplete: !current || (!hasMoved && !keepsFees && !isCalledOff && debits.some(({ amount }) => amount !== 0n)),
    problems:
      current && hasMoved
        ? findProblems({
            current,
            statuses: standing.statuses,
            foreign,
            doubted: allParts.filter(({ isPresumed, moved }) => isPresumed && !moved),
            received,
            refunded,
            disputed,
            unclear,
            wallets,
          })
        : [],
  };
}

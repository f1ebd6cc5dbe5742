// Matches the rows of refunds and disputes, in all of a payment's statements, one to one with those that are booked.
import type { PartFact } from "@/db/formats/facts";
import type { Official, PaymentEntry } from "@/db/formats/official";
import { toDecimal, toMicros, type Micros } from "@/db/micros";
import type { Line } from "@/lib/books/payments/derive";
import { movedAmount, type Part } from "@/lib/books/payments/parts";
import { DAY_MS, HOUR_MS } from "@/lib/kernel/durations";
import { greatest } from "@/lib/kernel/money/amount";
import { inOrder, undoes } from "./rows";
import type { Ours } from "./sides";

export type PartKind = "refund" | "dispute";

/** The rows about one refund or dispute, oldest first, and the booked one that they are about. */
interface Claim {
  first: PaymentEntry;
  rows: PaymentEntry[];
  part?: Part;
}

export interface Difference {
  fact: PartFact;
  rows: PaymentEntry[];
  /** What the rows say went back, less what is booked. */
  surplus: Micros;
}

export interface Matching {
  differences: Difference[];
  /** Booked, and in no statement so far. */
  unmatched: Line[];
}

const sizeOf = ({ amount }: PaymentEntry): Micros => toMicros(amount.replace("-", ""));

/** A report may name a dispute by another reference than its notifications do. */
const goesByAmount = ({ kind, partId }: PaymentEntry, official: Official): boolean =>
  !partId || kind === "dispute" || (official.hasOwnPartIds ?? false);

function claimsOf(rows: PaymentEntry[], official: Official): Claim[] {
  const claims: Claim[] = [];
  for (const row of inOrder(rows)) {
    const stands = ({ first, rows }: Claim) => sizeOf(first) === sizeOf(row) && !undoes(rows.at(-1) ?? first);
    const claim =
      claims.find(({ first }) => row.partId && first.partId === row.partId) ??
      (undoes(row) && goesByAmount(row, official) ? claims.findLast(stands) : undefined);
    if (claim) claim.rows.push(row);
    else claims.push({ first: row, rows: [row] });
  }
  return claims;
}

/** Gives each claim that has none a part that fits it, the closest in time first. */
function pair(claims: Claim[], parts: Part[], fits: (claim: Claim, part: Part) => boolean): void {
  const taken = new Set(claims.map(({ part }) => part));
  const pairs = claims
    .filter((claim) => !claim.part)
    .flatMap((claim) =>
      parts
        .filter((part) => !taken.has(part) && fits(claim, part))
        .map((part) => ({ claim, part, apart: Math.abs(part.createdAt - claim.first.when.from) })),
    );
  for (const { claim, part } of pairs.sort((a, b) => a.apart - b.apart)) {
    if (claim.part || taken.has(part)) continue;
    claim.part = part;
    taken.add(part);
  }
}

/** How much the rows leave as gone back. If the first undoes, the one that it undoes is in a statement that was not read. */
function stateOf({ first, rows }: Claim, said: PartFact[]): { amount: Micros; moved: boolean } {
  let size = undoes(first) ? said.reduce((most, fact) => greatest(most, toMicros(fact.amount)), sizeOf(first)) : 0n;
  let left = size;
  for (const row of rows) {
    left = undoes(row) || row.instalment ? left + toMicros(row.amount) : sizeOf(row);
    size = greatest(size, left);
  }
  return left > 0n ? { amount: left, moved: true } : { amount: size, moved: false };
}

/** The rows state it as it once was, and a notification has told of a change since. */
function isOutdated(state: { amount: Micros; moved: boolean }, at: number, part: Part, said: PartFact[]): boolean {
  const once = said.find(({ amount, moved }) => moved === state.moved && toMicros(amount) === state.amount);
  if (once) return said.some((fact) => fact.stage > once.stage && fact.at >= at);
  return part.moved !== state.moved && part.at > at + HOUR_MS;
}

/** A row in the balance's currency says only whether the money went back. A part that came back in part has both rows. */
function convertedState({ first, rows }: Claim, part: Part, said: PartFact[]): { amount: Micros; moved: boolean } {
  const isPartlyBack = part.moved && said.some((fact) => toMicros(fact.amount) > part.amount);
  return { amount: part.amount, moved: isPartlyBack || !undoes(rows.at(-1) ?? first) };
}

/**
 * The last time at which what a row lists may first be heard of. A provider that dates a refund only by its sending may
 * announce it for as long as it retries, and at any time if the payment has no room for a second of that size.
 */
function heardBy({ first }: Claim, { asOf, to, refundGraceMs }: Official, received: Micros): number {
  if (refundGraceMs === undefined) return Math.min(asOf, Math.max(to, first.when.to + DAY_MS));
  return received > 0n && 2n * sizeOf(first) > received ? Number.MAX_SAFE_INTEGER : asOf + refundGraceMs;
}

/** `horizon`: what was booked from then on, the file need not know. */
export function matchParts(
  kind: PartKind,
  ownRows: PaymentEntry[],
  official: Official,
  { derived, facts }: Ours,
  horizon: number,
): Matching {
  const lines = derived.lines.filter((line) => line.kind === kind && line.amount > 0n);
  const rows = [...ownRows, ...(official.elsewhere ?? [])].filter((row) => row.kind === kind);
  if (rows.length === 0) return { differences: [], unmatched: lines };

  const claims = claimsOf(rows, official);
  const parts = derived.parts.filter((part) => part.kind === kind);
  const isConverted = ({ first }: Claim) =>
    (official.listsConverted ?? false) && derived.currency !== null && first.currency !== derived.currency;
  const byAmount = (claim: Claim) => goesByAmount(claim.first, official);
  const isInTime = (claim: Claim, part: Part) => part.createdAt <= heardBy(claim, official, derived.received);
  const isEqual = (claim: Claim, part: Part) =>
    byAmount(claim) && part.amount === sizeOf(claim.first) && isInTime(claim, part);
  const isOfItsDays = ({ first }: Claim, { at }: Part) =>
    at < horizon && (ownRows.includes(first) ? at >= official.from : Math.abs(at - first.when.from) < DAY_MS);
  pair(claims, parts, ({ first }, part) => part.id === first.partId);
  pair(claims, parts, (claim, part) => isEqual(claim, part) && part.moved);
  pair(claims, parts, isEqual);
  // What is left of both sides in the same days is one refund with two amounts, and not two refunds.
  pair(claims, parts, (claim, part) => byAmount(claim) && part.moved && isOfItsDays(claim, part));

  // Of some refunds only their running total is known.
  const rest = parts.some(({ id }) => id === "") ? undefined : lines.find(({ id }) => id === "");
  const totalledAt = Math.max(...facts.map((fact) => (fact.kind === "refund_total" ? fact.at : 0)));
  const hasRelease = facts.some((fact) => fact.kind === "status" && fact.released);
  let untold = rest?.amount ?? 0n;
  const differences: Difference[] = [];
  for (const claim of claims) {
    const { first, part } = claim;
    const last = claim.rows.at(-1) ?? first;
    const said = facts.filter((fact): fact is PartFact => fact.kind === kind && fact.id === part?.id);
    const converted = isConverted(claim);
    const state = converted && part ? convertedState(claim, part, said) : stateOf(claim, said);
    const currency = (converted && part && (part.currency ?? derived.currency)) || first.currency;
    const fitsTotal = converted ? rest !== undefined : state.amount <= untold;
    if (!part && state.moved && fitsTotal && first.when.from < totalledAt + DAY_MS) {
      untold = converted ? 0n : untold - state.amount;
      continue;
    }
    if (converted && !part && (undoes(last) || (kind === "refund" && hasRelease))) continue;
    if (part && (part.currency ?? derived.currency ?? currency) === currency) {
      const isAsMuch = state.amount === part.amount || (first.instalment && state.amount < part.amount);
      if ((isAsMuch && state.moved === part.moved) || isOutdated(state, last.when.from, part, said)) continue;
    }
    const { moved } = state;
    const amount = toDecimal(state.amount);
    let id = part?.id ?? first.partId;
    for (let number = 1; id === undefined; number++) {
      const name = `${new Date(first.when.from).toISOString()} ${amount} #${number}`;
      if (!parts.some((other) => other.id === name) && !differences.some(({ fact }) => fact.id === name)) id = name;
    }
    const until = heardBy(claim, official, derived.received);
    const undated = official.refundGraceMs === undefined ? undefined : (true as const);
    const standsIn = !part && byAmount(claim) ? { until, besides: parts.map((other) => other.id), undated } : undefined;
    differences.push({
      fact: { kind, id, amount, currency, moved, stage: last.stage ?? 0, at: last.when.from, standsIn },
      rows: claim.rows,
      surplus: (moved ? state.amount : 0n) - (part ? movedAmount(part) : 0n),
    });
  }
  const isMatched = (line: Line) =>
    line === rest ? untold < rest.amount : claims.some(({ part }) => part?.id === line.id);
  return { differences, unmatched: lines.filter((line) => !isMatched(line)) };
}

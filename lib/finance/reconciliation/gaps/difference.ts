// By how much a gap says that its source's balance is wrong. It is the official figure less what is booked now, so it
// is true even while the gap itself waits to be compared again.
import { eq, gt, sql } from "drizzle-orm";
import { arrayOf, isAnyOf } from "@/db/bulk";
import type { Claims } from "@/db/formats/claims";
import type { Fact } from "@/db/formats/facts";
import type { Side } from "@/db/formats/gaps";
import { toMicros, type Micros } from "@/db/micros";
import { BALANCE_PARTS, decisions, type BalancePart } from "@/db/schema/decisions";
import { payments, type Payment } from "@/db/schema/payments";
import type { Gap } from "@/db/schema/reconciliation";
import { atRisk, weighClaims } from "@/lib/books/payments/claims";
import { isPaidInOtherCurrency, netOf } from "@/lib/books/payments/net";
import type { Context, Transaction } from "@/lib/kernel/context";
import { groupBy } from "@/lib/kernel/grouping";
import { sumOf } from "@/lib/kernel/money/amount";
import { followDifference } from "@/lib/registers/decisions/follow";
import { lockDecisions } from "@/lib/registers/decisions/record";
import type { Effects } from "@/lib/registers/effects/effects";
import { repriceExceptions } from "@/lib/registers/exceptions/reprice";
import { loadSources } from "@/lib/registers/sources/find";
import { loadOurs, paymentNamed } from "../compare/sides";

/** What some parts of a payment add to the balance, according to the official side. */
interface Figure {
  parts: BalancePart[];
  official: Micros;
}

export interface GapDifference extends Figure {
  claims: Claims | null;
  paymentId: string | null;
  amount: Micros;
  unclear: Micros;
}

/** What each part adds to the balance, or null where the side does not state it. */
function partsOf(side: Side | null, inCurrency: string): Record<BalancePart, Micros | null> {
  if (!side) return { payment: 0n, refund: 0n, dispute: 0n, fee: 0n };
  const { status, amount, refunded, disputed, fees } = side;
  const ownFees = fees?.filter(({ currency }) => currency === inCurrency);
  const received = status === "paid" ? amount : "0";
  return {
    payment: status === null || received === null ? null : toMicros(received),
    refund: refunded === null ? null : -toMicros(refunded),
    dispute: disputed === null ? null : -toMicros(disputed),
    fee: ownFees ? -sumOf(ownFees.map((fee) => toMicros(fee.amount))) : null,
  };
}

/** Absent where no one amount mends the gap. */
function figureOf({ kind, sides, amount, currency, claims }: Gap): Figure | undefined {
  // A movement is corrected by applying its record, which leaves nothing to adjust.
  if (kind === "currency_differs" || kind === "movement_differs" || kind === "movement_unlisted") return undefined;
  if (kind === "row_unplaced" || kind === "total_differs") {
    const [stated, summed] = [sides.official?.amount, sides.ours?.amount];
    return stated ? { parts: [], official: toMicros(stated) - toMicros(summed ?? "0") } : undefined;
  }
  if (kind === "listed_twice") return { parts: [], official: amount };
  if (kind === "missing_at_provider") return { parts: [...BALANCE_PARTS], official: 0n };
  const [ours, theirs] = [partsOf(sides.ours, currency), partsOf(sides.official, currency)];
  // The first fee of a booked payment is no gap: its reconciliation books it.
  const countsFees = kind === "fee_differs" || sides.ours?.status !== "paid" || ours.fee !== 0n;
  const isSummed = { payment: true, refund: !claims, dispute: !claims, fee: countsFees };
  const parts = BALANCE_PARTS.filter(
    (part) => isSummed[part] && theirs[part] !== null && theirs[part] !== (ours[part] ?? 0n),
  );
  return { parts, official: sumOf(parts.map((part) => theirs[part] ?? 0n)) };
}

async function paymentsOf(ctx: Context, rows: Gap[]): Promise<Map<string, Payment | undefined>> {
  const column = (field: "id" | "sourceId" | "externalId", type: string) =>
    arrayOf(
      rows.map((gap) => gap[field]),
      type,
    );
  const named = await ctx.db.execute<{ gapId: string; id: string }>(sql`
    select gap.id as "gapId", found.id
    from unnest(${column("id", "uuid")}, ${column("sourceId", "integer")}, ${column("externalId", "text")}) gap(id, source, name),
    lateral ${paymentNamed(sql`gap.source`, sql`gap.name`)} found`);
  const ids = named.map(({ id }) => id);
  const stored = await ctx.db.select().from(payments).where(isAnyOf(payments.id, ids));
  const byId = new Map(stored.map((payment) => [payment.id, payment]));
  return new Map(named.map(({ gapId, id }) => [gapId, byId.get(id)]));
}

/** The facts of these gaps' payments, by gap. */
async function factsOf(ctx: Context, rows: Gap[]): Promise<Map<string, Fact[]>> {
  const facts = new Map<string, Fact[]>();
  if (rows.length === 0) return facts;
  const sources = await loadSources(ctx, rows);
  for (const [sourceId, own] of groupBy(rows, (gap) => gap.sourceId)) {
    const ids = own.map(({ externalId }) => externalId);
    const oursFor = await loadOurs(ctx, sources(sourceId), ids);
    for (const { id, externalId } of own) facts.set(id, oursFor(externalId).facts);
  }
  return facts;
}

/** By the id of the gap's exception. A healed gap has none. */
export async function readGapDifferences(ctx: Context, rows: Gap[]): Promise<Map<string | null, GapDifference>> {
  const differences = new Map<string | null, GapDifference>();
  if (rows.length === 0) return differences;
  const paymentOf = await paymentsOf(ctx, rows);
  const claiming = rows.filter(({ healed, claims }) => !healed && claims?.own.length);
  const facts = await factsOf(ctx, claiming);
  for (const gap of rows) {
    const figure = gap.healed ? undefined : figureOf(gap);
    const payment = paymentOf.get(gap.id);
    if (!figure || isPaidInOtherCurrency(payment, figure.parts, gap.currency)) continue;
    const claims = facts.has(gap.id) ? gap.claims : null;
    const { difference, unclear } = weighClaims(claims, facts.get(gap.id) ?? [], gap.currency);
    const amount = figure.official - netOf(payment, figure.parts, gap.currency) + difference;
    differences.set(gap.exceptionId, { ...figure, claims, amount, unclear, paymentId: payment?.id ?? null });
  }
  return differences;
}

/** Makes the adjustments of gaps that were stated again, or healed, follow. `effects` raises and heals those gaps. */
export async function followGaps(tx: Transaction, rows: Gap[], effects: Effects): Promise<void> {
  if (rows.length === 0) return;
  const ofTheGaps = isAnyOf(
    decisions.exceptionId,
    rows.map(({ exceptionId }) => exceptionId),
  );
  const standing = await lockDecisions(tx, ofTheGaps, eq(decisions.follows, true), gt(decisions.standing, 0n));
  const adjustmentsOf = groupBy(standing, ({ exceptionId }) => exceptionId);
  const adjusted = rows.filter(({ exceptionId }) => adjustmentsOf.has(exceptionId));
  const differences = await readGapDifferences(tx, adjusted);
  const unexplained = new Map<string, Micros>();
  for (const { exceptionId, currency } of adjusted) {
    const adjustments = adjustmentsOf.get(exceptionId) ?? [];
    const isSameMoney = adjustments.every((decision) => decision.currency === currency);
    const difference = isSameMoney ? differences.get(exceptionId) : undefined;
    const rest = followDifference(adjustments, difference?.amount ?? 0n, effects, tx.now());
    if (!difference?.amount) continue;
    unexplained.set(exceptionId, atRisk(rest, difference.unclear));
    const { parts, official, claims } = difference;
    for (const decision of adjustments)
      effects.decisions.push({ decision: Object.assign(decision, { parts, official, claims }) });
  }
  await repriceExceptions(tx, unexplained, effects);
}

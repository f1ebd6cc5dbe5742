// The decisions about payments that are being booked.
import { and, isNull, or } from "drizzle-orm";
import { isAnyOf } from "@/db/bulk";
import type { Micros } from "@/db/micros";
import { decisions, type Decision } from "@/db/schema/decisions";
import { exceptions } from "@/db/schema/exceptions";
import type { Payment } from "@/db/schema/payments";
import { idsOf, type Dossiers } from "@/lib/books/payments/dossiers";
import { netOf } from "@/lib/books/payments/net";
import type { Transaction } from "@/lib/kernel/context";
import { groupBy } from "@/lib/kernel/grouping";
import { followDifference } from "@/lib/registers/decisions/follow";
import { lockDecisions } from "@/lib/registers/decisions/record";
import type { Effects } from "@/lib/registers/effects/effects";
import { repriceExceptions } from "@/lib/registers/exceptions/reprice";

/** Locks the decisions about filed payments. It gives each payment those of its twins, and those that came before it. */
export async function gatherDecisions(
  tx: Transaction,
  dossiers: Dossiers,
  externalIds: string[],
  effects: Effects,
): Promise<Decision[]> {
  const storedIds = dossiers.all().flatMap(({ stored }) => stored?.id ?? []);
  const beforeTheirPayment = and(isNull(decisions.paymentId), isAnyOf(decisions.externalId, externalIds));
  const gathered = await lockDecisions(tx, or(isAnyOf(decisions.paymentId, storedIds), beforeTheirPayment));
  if (gathered.length === 0) return gathered;

  const byName = new Map(
    dossiers.all().flatMap((dossier) => [...idsOf(dossier)].map((id) => [`${dossier.source.id}:${id}`, dossier])),
  );
  for (const decision of gathered) {
    const dossier = decision.paymentId
      ? dossiers.survivorOf(decision.paymentId)
      : byName.get(`${decision.sourceId}:${decision.externalId}`);
    if (!dossier || dossier.payment.id === decision.paymentId) continue;
    decision.paymentId = dossier.payment.id;
    effects.decisions.push({ decision });
  }
  return gathered;
}

/** A payment's own problem is raised with its whole amount whenever that changes, and healed when it ends. */
async function differencesOfProblems(tx: Transaction, exceptionIds: string[], effects: Effects) {
  const differences = new Map<string | null, Micros>();
  if (exceptionIds.length === 0) return differences;
  const { id, key } = exceptions;
  const rows = await tx.db.select({ id, key }).from(exceptions).where(isAnyOf(id, exceptionIds));
  for (const row of rows) {
    const raised = effects.raised.find((draft) => draft.key === row.key);
    if (raised) differences.set(row.id, -(raised.amount ?? 0n));
    else if (effects.healed.some((healing) => healing.key === row.key)) differences.set(row.id, 0n);
  }
  return differences;
}

/** Makes the adjustments of the payments' gaps and problems follow what is now booked. */
export async function followAdjustments(
  tx: Transaction,
  payments: Payment[],
  about: Decision[],
  effects: Effects,
): Promise<void> {
  const standing = about.filter((decision) => decision.follows && decision.standing > 0n);
  if (standing.length === 0) return;
  const ofProblems = standing.flatMap(({ parts, exceptionId }) => (parts ? [] : (exceptionId ?? [])));
  const differences = await differencesOfProblems(tx, ofProblems, effects);
  const byId = new Map<string | null, Payment>(payments.map((payment) => [payment.id, payment]));
  for (const { exceptionId, paymentId, official, parts, currency } of standing) {
    const payment = byId.get(paymentId);
    if (payment && parts) differences.set(exceptionId, (official ?? 0n) - netOf(payment, parts, currency));
  }

  const unexplained = new Map<string, Micros>();
  for (const [exceptionId, adjustments] of groupBy(standing, (decision) => decision.exceptionId)) {
    const difference = differences.get(exceptionId);
    if (!exceptionId || difference === undefined) continue;
    const rest = followDifference(adjustments, difference, effects, tx.now());
    // With no difference left, it is for the next comparison to say that both sides agree.
    if (difference !== 0n) unexplained.set(exceptionId, rest);
  }
  await repriceExceptions(tx, unexplained, effects);
}

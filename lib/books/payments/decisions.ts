// The decisions about payments that are being booked.
import { and, inArray, isNull, or } from "drizzle-orm";
import { isAnyOf } from "@/db/bulk";
import type { Micros } from "@/db/micros";
import { decisions, type Decision } from "@/db/schema/decisions";
import { exceptions } from "@/db/schema/exceptions";
import type { PaymentChange } from "./change";
import { atRisk, weighClaims } from "./claims";
import { idsOf, type Dossier, type Dossiers } from "./dossiers";
import { isPaidInOtherCurrency, netOf } from "./net";
import type { Transaction } from "@/lib/kernel/context";
import { groupBy } from "@/lib/kernel/grouping";
import { followDifference } from "@/lib/registers/decisions/follow";
import { lockDecisions } from "@/lib/registers/decisions/record";
import type { Effects } from "@/lib/registers/effects/effects";
import { repriceExceptions } from "@/lib/registers/exceptions/reprice";

/** The payment to which all the money of another went, when its notifications were read again under another id. */
function successorOf(dossier: Dossier | undefined, readAs: Map<string, Set<Dossier>>): Dossier | undefined {
  if (!dossier || dossier.payment.received > 0n) return undefined;
  const paid = [...(readAs.get(dossier.payment.id) ?? [])].filter(({ payment }) => payment.received > 0n);
  return paid.length === 1 ? paid[0] : undefined;
}

/** An adjustment is about an id or a problem, and ends with it. These are about the money, wherever that is filed. */
const goesWithTheMoney = ({ kind, exceptionKind }: Decision): boolean =>
  kind === "match" || kind === "credit" || (kind === "acceptance" && exceptionKind === "wallet_not_credited");

/**
 * Locks the decisions about filed payments. It gives each payment those of its twins, those that came before it, and
 * those of a payment whose place it took. `readAs` says where each payment's notifications are filed now.
 */
export async function gatherDecisions(
  tx: Transaction,
  dossiers: Dossiers,
  externalIds: string[],
  readAs: Map<string, Set<Dossier>>,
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
    const own = decision.paymentId
      ? dossiers.survivorOf(decision.paymentId)
      : byName.get(`${decision.sourceId}:${decision.externalId}`);
    const dossier = (goesWithTheMoney(decision) && successorOf(own, readAs)) || own;
    if (!dossier || dossier.payment.id === decision.paymentId) continue;
    decision.paymentId = dossier.payment.id;
    effects.decisions.push({ decision });
  }
  return gathered;
}

/** A payment's own problem is raised with its whole amount whenever that changes, and healed when it ends. */
async function differencesOfProblems(tx: Transaction, adjustments: Decision[], effects: Effects) {
  const currencyOf = new Map(adjustments.map(({ exceptionId, currency }) => [exceptionId, currency]));
  const exceptionIds = [...currencyOf.keys()];
  const differences = new Map<string | null, Micros>();
  if (exceptionIds.length === 0) return differences;
  const { id, key } = exceptions;
  const rows = await tx.db.select({ id, key }).from(exceptions).where(isAnyOf(id, exceptionIds));
  for (const row of rows) {
    const raised = effects.raised.find((draft) => draft.key === row.key);
    if (raised) differences.set(row.id, raised.currency === currencyOf.get(row.id) ? -(raised.amount ?? 0n) : 0n);
    else if (effects.healed.some((healing) => healing.key === row.key)) differences.set(row.id, 0n);
  }
  return differences;
}

/** Makes the adjustments of the payments' gaps and problems follow what is now booked. */
export async function followAdjustments(
  tx: Transaction,
  changes: PaymentChange[],
  about: Decision[],
  effects: Effects,
): Promise<void> {
  const standing = about.filter((decision) => decision.follows && decision.standing > 0n);
  if (standing.length === 0) return;
  const ofProblems = standing.filter(({ parts }) => !parts);
  const differences = await differencesOfProblems(tx, ofProblems, effects);
  const byId = new Map<string | null, PaymentChange>(changes.map((change) => [change.after.id, change]));
  const inOtherCurrency = new Set<string | null>();
  const unclear = new Map<string | null, Micros>();
  for (const { exceptionId, paymentId, official, parts, claims, currency } of standing) {
    const { after: payment, news } = byId.get(paymentId) ?? {};
    if (!payment || !parts || (claims && !news)) continue;
    const facts = [...(news?.values() ?? [])].flatMap((said) => said.facts);
    const claimed = weighClaims(claims, facts, currency);
    differences.set(exceptionId, (official ?? 0n) - netOf(payment, parts, currency) + claimed.difference);
    unclear.set(exceptionId, claimed.unclear);
    if (isPaidInOtherCurrency(payment, parts, currency)) inOtherCurrency.add(exceptionId);
  }

  const unexplained = new Map<string, Micros>();
  for (const [exceptionId, adjustments] of groupBy(standing, (decision) => decision.exceptionId)) {
    const difference = differences.get(exceptionId);
    if (!exceptionId || difference === undefined) continue;
    const isExplainable = !inOtherCurrency.has(exceptionId);
    const rest = followDifference(adjustments, isExplainable ? difference : 0n, effects, tx.now());
    // With no difference left, it is for the next comparison to say that both sides agree.
    if (difference !== 0n)
      unexplained.set(exceptionId, isExplainable ? atRisk(rest, unclear.get(exceptionId)) : difference);
  }
  await repriceExceptions(tx, unexplained, effects);
}

/** The same for exceptions that no payment's facts decide, which `effects` raises or heals under these keys. */
export async function followExceptions(tx: Transaction, keys: string[], effects: Effects): Promise<void> {
  if (keys.length === 0) return;
  const named = tx.db.select({ id: exceptions.id }).from(exceptions).where(isAnyOf(exceptions.key, keys));
  await followAdjustments(tx, [], await lockDecisions(tx, inArray(decisions.exceptionId, named)), effects);
}

// Brings the gaps of some references up to date with the lists and the payments as they are now.
import { and, eq, sql } from "drizzle-orm";
import { arrayOf, insertMany, isAnyOf, selectMany, updateMany } from "@/db/bulk";
import { payments } from "@/db/schema/payments";
import { shadowGaps, shadowOrders, type ShadowComparison, type ShadowGap, type ShadowOrder } from "@/db/schema/shadow";
import type { Context, Transaction } from "@/lib/kernel/context";
import { newId } from "@/lib/kernel/ids";
import { healExceptions, raiseExceptions } from "@/lib/registers/exceptions/raise";
import { judge, type Finding, type Paid } from "./judge";
import { inScope, scopeName, standingLists, type Scope } from "./lists";

const BATCH = 5000;

const FAULTS: Record<ShadowGap["kind"], string> = {
  paid_not_fulfilled: "Paid, and not fulfilled by the app.",
  fulfilled_not_paid: "Fulfilled by the app, and not paid.",
  amount_differs: "Fulfilled for another amount than was paid.",
};

const exceptionKey = (scope: Scope, reference: string) => `shadow:${scopeName(scope)}:${reference}`;

/** Of lists that name the same order, the latest counts. */
async function readOrders(ctx: Context, lists: ShadowComparison[], references: string[]) {
  const listIds = lists.map(({ id }) => id);
  const named = sql`where ${isAnyOf(shadowOrders.reference, references)} and ${isAnyOf(shadowOrders.comparisonId, listIds)}`;
  const rows = await selectMany(ctx.db, shadowOrders, sql`${named} order by comparison_id`);
  return new Map<string, ShadowOrder>(rows.map((order) => [order.reference, order]));
}

async function readPayments(ctx: Context, scope: Scope, references: string[]) {
  const given = arrayOf(references, "text");
  const { id, sourceId, externalId, reference, received, refunded, paidAt, walletId, topUpKey } = payments;
  const currency = sql<string>`${payments.currency}`;
  const isNamed = sql`(${reference} = any(${given}) or ${externalId} = any(${given}))`;
  return ctx.db
    .select({ id, sourceId, externalId, reference, currency, received, refunded, paidAt, walletId, topUpKey })
    .from(payments)
    .where(sql`${isNamed} and ${received} > 0 and ${payments.mergedInto} is null and ${inScope(scope)}`)
    .orderBy(id);
}

/**
 * A payment belongs to the order that names the provider's id for it, else to its reference. `others` are references
 * outside those asked about that these payments belong to, as when one has got its reference late.
 */
async function examine(ctx: Context, scope: Scope, lists: ShadowComparison[], references: string[]) {
  const found = await readPayments(ctx, scope, references);
  const orders = await readOrders(ctx, lists, [...references, ...found.map(({ externalId }) => externalId)]);
  const paid = new Map<string, Paid[]>();
  for (const payment of found) {
    const name = orders.has(payment.externalId) ? payment.externalId : (payment.reference ?? payment.externalId);
    paid.set(name, [...(paid.get(name) ?? []), payment]);
  }
  const findings = references.flatMap((name) => judge(name, orders.get(name), paid.get(name) ?? [], lists) ?? []);
  return { findings, others: [...paid.keys(), ...found.flatMap(({ reference }) => reference ?? [])] };
}

const isChanged = (gap: ShadowGap, known: ShadowGap) =>
  (Object.keys(known) as (keyof ShadowGap)[]).some((column) => gap[column] !== known[column]);

async function record(tx: Transaction, { scope, lists, because }: Pass, references: string[], findings: Finding[]) {
  const stored = await tx.db
    .select()
    .from(shadowGaps)
    .where(and(isAnyOf(shadowGaps.reference, references), eq(shadowGaps.scope, scopeName(scope))));
  const known = new Map(stored.map((gap) => [gap.reference, gap]));
  const gaps = findings.map((finding) => ({
    ...finding,
    scope: scopeName(scope),
    id: known.get(finding.reference)?.id ?? newId(tx.now()),
  }));
  await raiseExceptions(
    tx,
    gaps.map(({ id, reference, kind, cause, atRisk, payment, comparisonId }) => ({
      id,
      key: exceptionKey(scope, reference),
      kind: "shadow_gap",
      fault: FAULTS[kind],
      cause,
      ownerId: lists.find((list) => list.id === comparisonId)?.ownerId,
      amount: atRisk.amount,
      currency: atRisk.currency,
      sourceId: payment?.sourceId ?? scope.sourceId,
      mode: scope.mode,
      paymentId: payment?.id,
      link: `/reconciliations/shadow/${comparisonId}`,
    })),
  );
  const changed = gaps.filter((gap) => isChanged(gap, known.get(gap.reference) ?? gap));
  await updateMany(tx.db, shadowGaps, changed);
  await insertMany(
    tx.db,
    shadowGaps,
    gaps.filter(({ reference }) => !known.has(reference)),
  );

  const standing = new Set(findings.map(({ reference }) => reference));
  const ended = stored.filter(({ reference }) => !standing.has(reference));
  await healExceptions(
    tx,
    ended.map(({ reference }) => ({ key: exceptionKey(scope, reference), because })),
  );
}

interface Pass {
  scope: Scope;
  lists: ShadowComparison[];
  because: string;
}

export interface Comparing {
  /** What explains the gaps that end, as a sentence. */
  because: string;
  /** Sees the number of gaps so far before they are raised, and may refuse. */
  onCount?: (gaps: number) => void;
}

/** The caller holds the scope's lock. */
export async function compare(
  tx: Transaction,
  scope: Scope,
  references: Iterable<string>,
  { because, onCount }: Comparing,
) {
  const pass = { scope, lists: await standingLists(tx, scope), because };
  const seen = new Set(references);
  const waiting = [...seen];
  for (let count = 0; waiting.length > 0;) {
    const batch = waiting.splice(0, BATCH);
    const { findings, others } = await examine(tx, scope, pass.lists, batch);
    count += findings.length;
    onCount?.(count);
    await record(tx, pass, batch, findings);
    for (const name of others) {
      if (!seen.has(name)) waiting.push(name);
      seen.add(name);
    }
  }
}

import { and, eq, gte, lt, ne, not, sql, type SQL } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import { insertMany, isAnyOf } from "@/db/bulk";
import { corrections, notifications, receipts } from "@/db/schema/inbox";
import { rejections } from "@/db/schema/rejections";
import { bodiesToDrop, retentionPolicies } from "@/db/schema/retention";
import { sources, type Source } from "@/db/schema/sources";
import { isAwaitingPerson } from "@/lib/intake/rejections/claims";
import { transaction, type Context, type Transaction } from "@/lib/kernel/context";
import { DAY_MS, later } from "@/lib/kernel/durations";
import { idFloor } from "@/lib/kernel/ids";
import { renewTerms } from "@/lib/oversight/search/keep-terms";
import { expireMessages } from "@/lib/registers/outbox/expire";
import { BATCH_SIZE, dropBodies, needsNoBody } from "./drop-bodies";
import { minimumDays } from "./policy";

/** Expires one batch of each source's bodies, and says whether more are due. */
export async function expireBodies(ctx: Context): Promise<boolean> {
  const all = await ctx.db
    .select({ source: sources, days: retentionPolicies.days })
    .from(sources)
    .leftJoin(retentionPolicies, eq(retentionPolicies.sourceId, sources.id));
  let more = false;
  for (const { source, days } of all) if (days && (await transaction(ctx, (tx) => sweep(tx, source)))) more = true;

  // Quittance's own messages belong to no one source, so the longest period holds for them.
  const longest = Math.max(...all.map(({ days }) => days ?? Infinity));
  return (Number.isFinite(longest) && (await expireMessages(ctx, later(ctx.now(), -longest * DAY_MS)))) || more;
}

async function sweep(tx: Transaction, source: Source): Promise<boolean> {
  const ofSource = eq(retentionPolicies.sourceId, source.id);
  const [policy] = await tx.db.select().from(retentionPolicies).where(ofSource).for("update", { skipLocked: true });
  if (!policy) return false;
  // The provider's horizon may have grown since the period was set.
  const cutoff = idFloor(later(tx.now(), -Math.max(policy.days, minimumDays(source)) * DAY_MS));
  if (cutoff <= policy.sweptBefore) return false;

  // Steps through every source's ids, so that a batch is bounded however few of them are this one's.
  const [next] = await tx.db
    .select({ id: notifications.id })
    .from(notifications)
    .where(and(gte(notifications.id, policy.sweptBefore), lt(notifications.id, cutoff)))
    .orderBy(notifications.id)
    .offset(BATCH_SIZE)
    .limit(1);
  const sweptBefore = next?.id ?? cutoff;
  const inStep = (id: PgColumn) => and(gte(id, policy.sweptBefore), lt(id, sweptBefore));

  await expire(tx, await storedIn(tx, source, inStep));
  await tx.db
    .delete(rejections)
    .where(and(eq(rejections.sourceId, source.id), lt(rejections.id, sweptBefore), not(isAwaitingPerson)));
  await tx.db.update(retentionPolicies).set({ sweptBefore }).where(ofSource);
  return next !== undefined;
}

/** The notifications for which something was stored in this step: a repeat or a correction may come much later. */
async function storedIn(tx: Transaction, source: Source, inStep: (id: PgColumn) => SQL | undefined): Promise<string[]> {
  const ofSource = eq(notifications.sourceId, source.id);
  const rows = await tx.db
    .select({ id: notifications.id })
    .from(notifications)
    .where(and(ofSource, inStep(notifications.id)))
    .union(
      tx.db
        .select({ id: receipts.notificationId })
        .from(receipts)
        .where(and(eq(receipts.sourceId, source.id), ne(receipts.kind, "first"), inStep(receipts.id))),
    )
    .union(
      tx.db
        .select({ id: corrections.notificationId })
        .from(corrections)
        .innerJoin(notifications, eq(notifications.id, corrections.notificationId))
        .where(and(ofSource, inStep(corrections.id))),
    );
  return rows.map(({ id }) => id);
}

async function expire(tx: Transaction, ids: string[]): Promise<void> {
  const rows = await tx.db
    .select({ id: notifications.id })
    .from(notifications)
    .where(and(isAnyOf(notifications.id, ids), needsNoBody(tx)))
    .for("no key update", { skipLocked: true });
  const free = new Set(
    await dropBodies(
      tx,
      rows.map(({ id }) => id),
    ),
  );
  await renewTerms(tx, "notification", [...free]);
  const held = ids.filter((id) => !free.has(id)).map((notificationId) => ({ notificationId }));
  await insertMany(tx.db, bodiesToDrop, held, sql`on conflict do nothing`);
}

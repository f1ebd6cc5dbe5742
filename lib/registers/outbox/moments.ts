// Keeps the messages that tell of a moment, such as a wallet's balance then, so that a backfill can tell them again.
import { and, gt, gte, inArray, lt, lte, type SQL } from "drizzle-orm";
import { insertMany, isAnyOf } from "@/db/bulk";
import { moments, type Backfill } from "@/db/schema/outbox";
import type { Context, Transaction } from "@/lib/kernel/context";

/** A payment's and an invoice's own messages are made again from their records. */
const KEPT_TYPES = /^(?:wallet|top_up|refund|dispute|fraud_warning|double_payment)\./;

export type Moment = typeof moments.$inferSelect;
export type MomentRange = Pick<Backfill, "since" | "requestedAt" | "momentsThrough">;

type Draft = Pick<typeof moments.$inferInsert, "type" | "mode" | "sourceId" | "subjectId" | "revision"> & {
  data(): object;
};

/** The caller holds each subject's lock, so one subject's are numbered in order. */
export async function keepMoments(tx: Transaction, drafts: Draft[]): Promise<void> {
  const at = tx.now();
  const rows = drafts
    .filter(({ type }) => KEPT_TYPES.test(type))
    .map((draft) => {
      const { type, mode, sourceId, subjectId, revision } = draft;
      return { at, type, mode, sourceId, subjectId, revision, data: JSON.stringify(draft.data()) };
    });
  await insertMany(tx.db, moments, rows);
}

const unread = ({ since, requestedAt, momentsThrough }: MomentRange): SQL | undefined =>
  and(gt(moments.seq, momentsThrough), gte(moments.at, since), lte(moments.at, requestedAt));

const inOrder = (ctx: Context, which: SQL | undefined) =>
  ctx.db.select().from(moments).where(which).orderBy(moments.seq);

export const nextMoments = (ctx: Context, range: MomentRange, count: number): Promise<Moment[]> =>
  inOrder(ctx, unread(range)).limit(count);

/** Those that a backfill has yet to reach, or with no `range` all. */
export const momentsAbout = (ctx: Context, subjectIds: string[], range?: MomentRange): Promise<Moment[]> =>
  inOrder(ctx, and(isAnyOf(moments.subjectId, subjectIds), range && unread(range)));

/** Gives how many it dropped. */
export async function dropMoments(ctx: Context, before: Date, most: number): Promise<number> {
  const old = ctx.db
    .select({ seq: moments.seq })
    .from(moments)
    .where(lt(moments.at, before))
    .orderBy(moments.at)
    .limit(most);
  return (await ctx.db.delete(moments).where(inArray(moments.seq, old)).returning({ seq: moments.seq })).length;
}

// Keeps the search's terms up to date, in sets and off the path that books money.
import { desc, sql } from "drizzle-orm";
import { insertMany, isAnyOf } from "@/db/bulk";
import { lockNames } from "@/db/locks";
import { searchQueue, searchTerms, type SearchedKind } from "@/db/schema/search";
import { perProcess, transaction, type Context, type Transaction } from "@/lib/kernel/context";
import { SECOND_MS } from "@/lib/kernel/durations";
import type { Duty } from "@/lib/kernel/duty";
import { describeRecords, type Named } from "./describe";

const BATCH_RECORDS = 250;
/** With more due notifications than this, the inbox is behind. */
const BUSY_NOTIFICATIONS = 100;
/** Booking comes first. While it is behind, the search gets one batch in this time. */
const PAUSE_WHILE_BEHIND_MS = 10 * SECOND_MS;

const lastBatch = perProcess(() => ({ at: -Infinity }));

/** One writer at a time, or terms that were read before an erasure could be written after it. */
const lockTerms = (tx: Transaction) => lockNames(tx.db, ["search terms"]);

export const newestQueued = ({ db }: Context, limit: number) =>
  db.select().from(searchQueue).orderBy(desc(searchQueue.seq)).limit(limit);

async function replaceTerms(tx: Transaction, records: Named[]): Promise<void> {
  const terms = await describeRecords(tx, records);
  const ids = records.map(({ recordId }) => recordId);
  await tx.db.delete(searchTerms).where(isAnyOf(searchTerms.recordId, ids));
  await insertMany(tx.db, searchTerms, terms);
}

/** For a change that must not wait for the duty, as when a customer is erased. */
export async function renewTerms(tx: Transaction, kind: SearchedKind, ids: string[]): Promise<void> {
  if (ids.length === 0) return;
  await lockTerms(tx);
  await replaceTerms(
    tx,
    ids.map((recordId) => ({ kind, recordId })),
  );
}

export async function isInboxBehind(ctx: Context): Promise<boolean> {
  const rows = await ctx.db.execute(sql`
    select from notifications where not background and due_at <= ${ctx.now()}
    order by background, due_at offset ${BUSY_NOTIFICATIONS} limit 1`);
  return rows.length > 0;
}

/** The newest come first, so that an upgrade's or an import's millions do not hold up today's payments. */
async function indexQueued(ctx: Context): Promise<boolean> {
  if ((await newestQueued(ctx, 1)).length === 0) return false;
  const last = lastBatch(ctx);
  if (performance.now() - last.at < PAUSE_WHILE_BEHIND_MS && (await isInboxBehind(ctx))) return false;
  last.at = performance.now();
  return transaction(ctx, async (tx) => {
    await lockTerms(tx);
    const queued = await newestQueued(tx, BATCH_RECORDS);
    await replaceTerms(tx, queued);
    const done = queued.map(({ seq }) => seq);
    await tx.db.delete(searchQueue).where(isAnyOf(searchQueue.seq, done));
    return queued.length === BATCH_RECORDS;
  });
}

export const searchDuties: Duty[] = [
  {
    name: "search-terms",
    everyMs: SECOND_MS,
    rests: { unless: (ctx) => sql`exists (select from (${newestQueued(ctx, 1)}) newest)` },
    run: indexQueued,
  },
];

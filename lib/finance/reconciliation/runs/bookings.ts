// Official records that are no gap and still belong in the books: fees, payouts, conversions and a source's history.
import { and, eq, inArray, sql } from "drizzle-orm";
import { z } from "zod";
import { insertMany } from "@/db/bulk";
import { bookings, reconciliations, statementBookings } from "@/db/schema/reconciliation";
import { sources } from "@/db/schema/sources";
import { submitRecords } from "@/lib/intake/inbox/submit";
import { transaction, type Context, type Transaction } from "@/lib/kernel/context";
import { wake } from "@/lib/kernel/duty";
import { newId } from "@/lib/kernel/ids";
import { found, Refusal } from "@/lib/kernel/refusal";
import type { OfficialRecord } from "@/lib/providers/contract/records";
import { proposalKind } from "@/lib/registers/proposals/kind";
import { showSums } from "../sums";
import { heldEffect } from "./held-effect";

export const SUBMIT_BOOKINGS = "book official fees and payouts";
const BATCH_ROWS = 500;

export const bookingsSubject = (reconciliationId: string): string => `bookings:${reconciliationId}`;

export async function holdBookings(ctx: Context, reconciliationId: string, records: OfficialRecord[]): Promise<void> {
  const now = ctx.now();
  await insertMany(
    ctx.db,
    bookings,
    records.map((record) => ({ id: newId(now), reconciliationId, record })),
  );
}

async function readWithSource(ctx: Context, id: string) {
  const [row] = await ctx.db
    .select({ run: reconciliations, source: sources })
    .from(reconciliations)
    .innerJoin(sources, eq(sources.id, reconciliations.sourceId))
    .where(eq(reconciliations.id, id));
  return found(row, "reconciliation");
}

/** Puts the next batch of released records through the inbox, and says whether there may be more. */
export async function submitBookings(ctx: Context, reconciliationId?: string): Promise<boolean> {
  const released = sql`${bookings.released}`;
  const id =
    reconciliationId ??
    (await ctx.db.select().from(bookings).where(released).orderBy(bookings.id).limit(1))[0]?.reconciliationId;
  if (!id) return false;
  return transaction(ctx, async (tx) => {
    const next = tx.db
      .select({ id: bookings.id })
      .from(bookings)
      .where(and(released, eq(bookings.reconciliationId, id)))
      .orderBy(bookings.id)
      .limit(BATCH_ROWS)
      .for("update", { skipLocked: true });
    const rows = await tx.db.delete(bookings).where(inArray(bookings.id, next)).returning();
    if (rows.length === 0) return false;
    const { run, source } = await readWithSource(tx, id);
    const records = rows.map(({ record }) => record);
    const stored = await submitRecords(tx, source, run.fileId ? "file" : "pull", records, { background: true });
    const booked = run.fileId
      ? stored.flatMap(({ notificationId }) => (notificationId ? { notificationId, reconciliationId: id } : []))
      : [];
    await insertMany(tx.db, statementBookings, booked, sql`on conflict do nothing`);
    return true;
  });
}

/** Gives whether any were held. */
export async function releaseBookings(tx: Transaction, reconciliationId: string): Promise<boolean> {
  await tx.db.execute(sql`set local statement_timeout = '10min'`);
  await tx.db.update(bookings).set({ released: true }).where(eq(bookings.reconciliationId, reconciliationId));
  wake(tx, SUBMIT_BOOKINGS);
  return submitBookings(tx, reconciliationId);
}

export const bookingProposal = proposalKind({
  name: "book_statement_fees",
  schema: z.object({ reconciliationId: z.string() }),
  async describe(ctx, { reconciliationId }) {
    const { source } = await readWithSource(ctx, reconciliationId);
    return {
      summary: `Book the fees and payouts that a statement of ${source.name} lists`,
      links: [`/reconciliations/${reconciliationId}`],
      subjects: [bookingsSubject(reconciliationId)],
    };
  },
  async carryOut(tx, { reconciliationId }) {
    const { run, source } = await readWithSource(tx, reconciliationId);
    const sums = await heldEffect(tx, source, run);
    if (run.status !== "done" || !(await releaseBookings(tx, reconciliationId)))
      throw new Refusal(409, "This reconciliation has nothing left to book.");
    return showSums(sums, source.mode, run.to);
  },
});

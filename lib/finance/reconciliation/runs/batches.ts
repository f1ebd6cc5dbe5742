// Files the rows of a statement by their batches: what a payout carried, and what a later batch must not settle again.
// It reads the file a second time, after its reconciliation, so that comparing is no slower for it.
import { and, eq, lt, sql } from "drizzle-orm";
import { insertMany } from "@/db/bulk";
import type { PaymentEntry } from "@/db/formats/official";
import { toMicros } from "@/db/micros";
import { batchReadings, batchRows, type BatchReading } from "@/db/schema/batches";
import { reconciliations, type Reconciliation } from "@/db/schema/reconciliation";
import { placedLines } from "@/db/schema/reconciliation-rows";
import { withStatement } from "@/lib/finance/statements/read";
import { transaction, type Context, type Transaction } from "@/lib/kernel/context";
import { wake } from "@/lib/kernel/duty";
import { sumOf } from "@/lib/kernel/money/amount";
import { newId } from "@/lib/kernel/ids";
import { Refusal } from "@/lib/kernel/refusal";
import { Unreadable } from "@/lib/kernel/tables/unreadable";
import type { Entry, MovementEntry } from "@/lib/providers/contract/entries";
import { readFile } from "@/lib/registers/files/read";
import { loadSources } from "@/lib/registers/sources/find";
import { signedOf, undoes } from "../compare/rows";
import { readOptionsFor } from "../settings";

export const READ_BATCHES = "file statements' rows by batch";
const ROWS_PER_STEP = 5000;

type Row = Omit<typeof batchRows.$inferInsert, "readingId">;

export async function queueBatchReading(tx: Transaction, run: Reconciliation, batches: string[]): Promise<void> {
  const reading = { id: newId(tx.now()), reconciliationId: run.id, sourceId: run.sourceId };
  await tx.db.insert(batchReadings).values({ ...reading, batches, due: true, lastLine: 0 });
  wake(tx, READ_BATCHES);
}

export async function dropBatchReading(tx: Transaction, reconciliationId: string): Promise<void> {
  await tx.db
    .update(batchReadings)
    .set({ reconciliationId: null, due: true })
    .where(eq(batchReadings.reconciliationId, reconciliationId));
}

function ofPayment(entry: PaymentEntry, keepsCapture: boolean): Row {
  const { line, batch, kind, externalId: payment, partId = "", feeId, fee = "0" } = entry;
  const converted = entry.movements?.[1];
  const { amount, currency } = converted ?? signedOf(entry);
  const isPlainCapture = kind === "capture" && !undoes(entry) && !entry.instalment;
  return {
    line,
    batch,
    externalId: feeId ?? partId,
    kind: kind === "capture" ? "payment" : kind,
    payment,
    currency,
    amount: converted ? -toMicros(amount) : toMicros(amount),
    fee: toMicros(fee),
    capture: keepsCapture && isPlainCapture ? { ...entry, movements: undefined, reference: undefined } : undefined,
  };
}

function ofMovement({ line, batch, movements: [own, ...others] }: MovementEntry): Row[] {
  // The payout's own row is what the others add up to. One that came back is carried again.
  if (!own || !batch || (own.kind === "payout" && !own.payout?.returned)) return [];
  const { id: externalId, kind, currency, amount } = own;
  const fee = sumOf(others.map((other) => toMicros(other.amount)));
  return [
    { line, batch, externalId, kind: kind === "fee" ? "fee" : "other", currency, amount: -toMicros(amount), fee },
  ];
}

function rowsOf(entry: Entry, run: Reconciliation, listsCaptures: boolean): Row[] {
  if (entry.kind === "unknown") return [];
  if (entry.kind === "movement") return ofMovement(entry);
  if (entry.kind === "aside") {
    const { line, batch, signed } = entry;
    if (!batch || !signed) return [];
    const money = { currency: signed.currency, amount: toMicros(signed.amount), fee: 0n };
    return [{ line, batch, externalId: `${entry.rule} ${signed.amount} ${signed.currency}`, kind: "other", ...money }];
  }
  const keepsCapture = listsCaptures && entry.when.to >= run.from.getTime() && entry.when.from < run.to.getTime();
  return entry.batch || keepsCapture ? [ofPayment(entry, keepsCapture)] : [];
}

/** Says whether the reading is still wanted. Two workers may do the same step. */
const store = (ctx: Context, { id }: BatchReading, rows: Row[]): Promise<boolean> =>
  transaction(ctx, async (tx) => {
    const lastLine = sql`greatest(last_line, ${rows.at(-1)?.line ?? 0})`;
    const isWanted = and(eq(batchReadings.id, id), sql`reconciliation_id is not null`);
    const [reading] = await tx.db.update(batchReadings).set({ lastLine }).where(isWanted).returning();
    const own = rows.map((row) => ({ readingId: id, ...row }));
    if (reading) await insertMany(tx.db, batchRows, own, sql`on conflict do nothing`);
    return reading !== undefined;
  });

/** Says whether it reached the file's end. */
async function readRows(ctx: Context, reading: BatchReading, reconciliationId: string, signal: AbortSignal) {
  const [found] = await ctx.db
    .select({ run: reconciliations, mapping: placedLines.mapping })
    .from(reconciliations)
    .innerJoin(placedLines, eq(placedLines.reconciliationId, reconciliations.id))
    .where(eq(reconciliations.id, reconciliationId));
  const fileId = found?.run.fileId;
  if (!found || !fileId) return true;
  const source = (await loadSources(ctx, [found.run]))(found.run.sourceId);
  const options = { ...(await readOptionsFor(ctx, source, found.mapping)), remembered: new Map() };
  return withStatement(
    () => readFile(ctx, fileId),
    options,
    async ({ table, entries }) => {
      const listsCaptures = table.layout.lists?.includes("capture") ?? false;
      const rows: Row[] = [];
      for await (const some of entries) {
        for (const entry of some)
          if (entry.line > reading.lastLine) rows.push(...rowsOf(entry, found.run, listsCaptures));
        if (rows.length >= ROWS_PER_STEP && (!(await store(ctx, reading, rows.splice(0))) || signal.aborted))
          return false;
      }
      return store(ctx, reading, rows);
    },
  );
}

async function removeRows(ctx: Context, { id }: BatchReading): Promise<void> {
  const own = eq(batchRows.readingId, id);
  const [next] = await ctx.db
    .select()
    .from(batchRows)
    .where(own)
    .orderBy(batchRows.line)
    .offset(ROWS_PER_STEP)
    .limit(1);
  await ctx.db.delete(batchRows).where(and(own, next && lt(batchRows.line, next.line)));
  if (!next) await ctx.db.delete(batchReadings).where(eq(batchReadings.id, id));
}

/** Works on the oldest reading that is due, and says whether there was one. */
export async function readBatches(ctx: Context, signal: AbortSignal, sourceId?: number): Promise<boolean> {
  const ofSource = sourceId === undefined ? undefined : eq(batchReadings.sourceId, sourceId);
  const [reading] = await ctx.db
    .select()
    .from(batchReadings)
    .where(and(sql`due`, ofSource))
    .orderBy(batchReadings.id)
    .limit(1);
  if (!reading) return false;
  const { id, reconciliationId } = reading;
  if (!reconciliationId) return removeRows(ctx, reading).then(() => true);
  const isDone = await readRows(ctx, reading, reconciliationId, signal).catch((err: unknown) => {
    // Its file was erased, or the source's settings have changed, and trying again would not mend that.
    if (!(err instanceof Unreadable || err instanceof Refusal)) throw err;
    ctx.log.warn({ err, reconciliation: reconciliationId }, "a statement could not be read again");
    return true;
  });
  const isThisOne = and(eq(batchReadings.id, id), eq(batchReadings.reconciliationId, reconciliationId));
  if (isDone) await ctx.db.update(batchReadings).set({ due: false }).where(isThisOne);
  return true;
}

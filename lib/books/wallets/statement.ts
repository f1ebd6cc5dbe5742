// Entries never go back in time, so a range of time is a range of sequence numbers, found in two index lookups.
import { and, asc, count, desc, eq, gt, inArray, lt, lte, or, sql, sum, type SQL } from "drizzle-orm";
import { z } from "zod";
import { toMicros } from "@/db/micros";
import { ENTRY_KINDS, walletEntries, type Entry } from "@/db/schema/wallets";
import { id, instant } from "@/lib/kernel/api/fields";
import { paging, readCursor, toPage } from "@/lib/kernel/api/paging";
import type { Context } from "@/lib/kernel/context";
import { formatAmount } from "@/lib/kernel/money/amount";
import { availableOf } from "./locked/locked-wallet";
import { readWallet } from "./read";
import { showEntry } from "./view";

export const entryRange = z.object({ id, from: instant.optional(), to: instant.optional().describe("Excluded.") });
export const statementRange = entryRange.extend({
  through: z.int().min(0).optional().describe("Leaves out the entries after this sequence number."),
});
type EntryRange = z.infer<typeof statementRange>;

const { walletId, sequence } = walletEntries;

async function lastBefore(
  ctx: Context,
  wallet: string,
  at: Date | undefined,
  through?: number,
): Promise<Entry | undefined> {
  const [entry] = await ctx.db
    .select()
    .from(walletEntries)
    .where(
      and(
        eq(walletId, wallet),
        at && lt(walletEntries.at, at),
        through === undefined ? undefined : lte(sequence, through),
      ),
    )
    .orderBy(desc(walletEntries.at), desc(sequence))
    .limit(1);
  return entry;
}

async function spanOf(ctx: Context, { id, from, to, through: limit }: EntryRange) {
  const { currency } = await readWallet(ctx, id);
  const before = from && (await lastBefore(ctx, id, from, limit));
  const last = await lastBefore(ctx, id, to, limit);
  const [after, through] = [before?.sequence ?? 0, last?.sequence ?? 0];
  return {
    currency,
    before,
    last,
    after,
    through,
    within: and(eq(walletId, id), gt(sequence, after), lte(sequence, through)),
  };
}

const CREDITS = gt(walletEntries.amount, 0n);
const CROSSINGS = eq(walletEntries.crossedFloor, true);

export const entryFilter = entryRange.extend({
  q: z.string().trim().max(255).optional().describe("An idempotency key or a usage reference, in full."),
  only: z.enum(["crossings", "credits"]).optional().describe("Entries that crossed the floor, or that added money."),
  order: z.enum(["newest", "oldest"]).default("newest"),
  ...paging,
});

export async function listEntries(ctx: Context, filter: z.infer<typeof entryFilter>) {
  const { q, only, order, cursor, limit } = filter;
  const { currency, within } = await spanOf(ctx, filter);
  const [beyond, direction] = order === "oldest" ? [gt, asc] : [lt, desc];
  const rows = await ctx.db
    .select()
    .from(walletEntries)
    .where(
      and(
        within,
        cursor ? beyond(sequence, readCursor(cursor, z.coerce.number().int().min(0))) : undefined,
        only && (only === "credits" ? CREDITS : CROSSINGS),
        q ? or(eq(walletEntries.idempotencyKey, q), eq(walletEntries.usageReference, q)) : undefined,
      ),
    )
    .orderBy(direction(sequence))
    .limit(limit + 1);
  return toPage(
    rows.map((entry) => showEntry(entry, currency)),
    limit,
    (entry) => String(entry.sequence),
  );
}

export const statementView = z.object({
  currency: z.string(),
  openingBalance: z.string(),
  closingBalance: z.string(),
  totals: z.array(z.object({ kind: z.enum(ENTRY_KINDS), count: z.int(), amount: z.string() })),
});

/** Debits are not read: they are the rest of the span's entries, and of its change in balance. */
export async function readStatement(ctx: Context, range: EntryRange): Promise<z.infer<typeof statementView>> {
  const { currency, before, last, after, through, within } = await spanOf(ctx, range);
  const others = await ctx.db
    .select({ kind: walletEntries.kind, count: count(), amount: sum(walletEntries.amount).mapWith(toMicros) })
    .from(walletEntries)
    .where(and(within, sql`${walletEntries.kind} <> 'debit'`))
    .groupBy(walletEntries.kind);
  const debits = {
    kind: "debit" as const,
    count: others.reduce((left, { count }) => left - count, through - after),
    amount: others.reduce((left, { amount }) => left - amount, (last?.balance ?? 0n) - (before?.balance ?? 0n)),
  };
  const totals = [...others, ...(debits.count > 0 ? [debits] : [])].sort((a, b) => a.kind.localeCompare(b.kind));
  return {
    currency,
    openingBalance: formatAmount(before?.balance ?? 0n, currency),
    closingBalance: formatAmount(last?.balance ?? 0n, currency),
    totals: totals.map((total) => ({ ...total, amount: formatAmount(total.amount, currency) })),
  };
}

const SAMPLES = 200;

export const historyView = z.object({
  points: z.array(z.object({ at: z.date(), balance: z.string(), available: z.string() })),
  complete: z.boolean().describe("False if the points are a sample, which keeps the latest crossings and credits."),
});

export async function readHistory(ctx: Context, range: EntryRange): Promise<z.infer<typeof historyView>> {
  const { currency, after, through, within } = await spanOf(ctx, range);
  const latest = (condition: SQL) =>
    ctx.db
      .select({ sequence })
      .from(walletEntries)
      .where(and(within, condition))
      .orderBy(desc(sequence))
      .limit(SAMPLES);
  const turns = [...(await latest(CROSSINGS)), ...(await latest(CREDITS))];
  const wanted = new Set([
    ...Array.from({ length: SAMPLES + 1 }, (_, step) => after + Math.ceil(((through - after) * step) / SAMPLES)),
    ...turns.flatMap((turn) => [turn.sequence - 1, turn.sequence]),
  ]);
  const entries = await ctx.db
    .select()
    .from(walletEntries)
    .where(and(eq(walletId, range.id), inArray(sequence, [...wanted])))
    .orderBy(sequence);
  const points = entries.map((entry) => ({
    at: range.from && entry.at < range.from ? range.from : entry.at,
    balance: formatAmount(entry.balance, currency),
    available: formatAmount(availableOf(entry), currency),
  }));
  return { points, complete: through - after <= SAMPLES };
}

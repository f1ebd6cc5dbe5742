// The provider's own balance at a month's end: pulled from its API, or stated by finance from a statement.
import { and, eq, lte, sql } from "drizzle-orm";
import { z } from "zod";
import { toMicros } from "@/db/micros";
import { ledgerTotals } from "@/db/schema/ledger";
import { providerFigures } from "@/db/schema/months";
import type { Source } from "@/db/schema/sources";
import { amount, currency, month, sourceSlug } from "@/lib/kernel/api/fields";
import { spellTime } from "@/lib/kernel/calendar/days";
import { periodOf, type Period } from "@/lib/kernel/calendar/months";
import { readCompany } from "@/lib/kernel/company/read";
import { transaction, type Context, type Transaction } from "@/lib/kernel/context";
import { newId } from "@/lib/kernel/ids";
import { Refusal } from "@/lib/kernel/refusal";
import { requireFile } from "@/lib/registers/files/read";
import { evidenceFields } from "@/lib/registers/proposals/propose";
import { apiAccessOf, recordsOf } from "@/lib/registers/sources/api-access";
import { findSource } from "@/lib/registers/sources/find";

type Figure = Omit<typeof providerFigures.$inferInsert, "id" | "day">;

async function requireOpen(ctx: Context, month: string): Promise<Period> {
  const { timeZone, closedUntil } = await readCompany(ctx);
  const period = periodOf(month, timeZone);
  if (period.to > ctx.now()) throw new Refusal(409, `${month} has not ended in ${timeZone}.`);
  if (closedUntil && period.to <= closedUntil)
    throw new Refusal(409, `${month} is closed, so its figures stay as they are.`);
  return period;
}

const storeFigures = (ctx: Context, month: string, figures: Figure[]) =>
  transaction(ctx, async (tx) => {
    // Shares the books' lock, so that a close cannot come between the check and the write.
    await tx.db.execute(sql`select books_open_from()`);
    const { lastDay } = await requireOpen(tx, month);
    const rows = figures.map((figure) => ({ ...figure, id: newId(tx.now()), day: lastDay }));
    if (rows.length > 0) await tx.db.insert(providerFigures).values(rows);
  });

export const statedFigure = z.object({ month, source: sourceSlug, currency, amount, ...evidenceFields });

export async function stateFigure(tx: Transaction, input: z.infer<typeof statedFigure>): Promise<void> {
  const { currency, evidence, fileId } = input;
  if (!evidence && !fileId) throw new Refusal(400, "evidence: name or attach the statement that the figure is from");
  if (fileId) await requireFile(tx, fileId);
  const { id: sourceId } = await findSource(tx, input.source);
  const figure = { sourceId, currency, amount: toMicros(input.amount), evidence, fileId };
  await storeFigures(tx, input.month, [{ ...figure, origin: "stated" }]);
}

export const canPullFigures = (source: Source): boolean =>
  recordsOf(source)?.balance !== undefined && source.sealedApiKey !== null;

/** Throws `ApiFailure` if the provider does not answer. */
export async function pullFigures(ctx: Context, source: Source, month: string, signal?: AbortSignal): Promise<void> {
  const { to, lastDay } = await requireOpen(ctx, month);
  const access = apiAccessOf(ctx, source, signal);
  const balances = access && (await recordsOf(source)?.balance?.(access, to));
  if (!balances)
    throw new Refusal(422, `source: ${source.name} has no API that gives its balance. State it from a statement`);
  const booked = await ctx.db
    .selectDistinct({ currency: ledgerTotals.currency })
    .from(ledgerTotals)
    .where(and(eq(ledgerTotals.sourceId, source.id), lte(ledgerTotals.day, lastDay)));
  // The provider leaves out a currency that it holds none of, and the books must then hold none either.
  const none = Object.fromEntries(booked.map(({ currency }) => [currency, "0"]));
  const figures = Object.entries({ ...none, ...balances }).map(([currency, balance]) => ({
    sourceId: source.id,
    currency,
    amount: toMicros(balance),
    origin: "pulled" as const,
    evidence: `Read from the provider's API at ${spellTime(ctx.now())}`,
  }));
  await storeFigures(ctx, month, figures);
}

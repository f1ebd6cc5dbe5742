import { and, desc, eq, gte, lte, or, sql } from "drizzle-orm";
import { z } from "zod";
import { insertMany } from "@/db/bulk";
import { exchangeRates, RATE_ORIGINS, RATE_WAYS, type ExchangeRate } from "@/db/schema/general-ledger";
import { currency, day } from "@/lib/kernel/api/fields";
import { paging, readCursor, toPage, type Page } from "@/lib/kernel/api/paging";
import type { Context, Transaction } from "@/lib/kernel/context";
import { found, Refusal } from "@/lib/kernel/refusal";
import { shiftDay } from "./publishers";

export type Quote = Omit<ExchangeRate, "way">;

export const isRate = (text: string): boolean => /^\d{1,12}(\.\d{1,12})?$/.test(text) && /[1-9]/.test(text);

export const storedView = z.object({
  rates: z.int().describe("How many were read."),
  changed: z.int().describe("How many of them were new or different."),
  firstDay: z.string().nullable(),
  lastDay: z.string().nullable(),
});
export type Stored = z.infer<typeof storedView>;

/** A rate replaces the one of the same day, origin and pair. The company's own has one direction at a time. */
export async function storeRates(tx: Transaction, quotes: Quote[], way: ExchangeRate["way"]): Promise<Stored> {
  const pairOf = ({ day, origin, base, quote }: Quote) => [day, origin, ...[base, quote].sort()].join(" ");
  const rows = [...new Map(quotes.map((quote) => [pairOf(quote), { ...quote, way }])).values()];
  const changed = await insertMany(
    tx.db,
    exchangeRates,
    rows,
    sql`on conflict on constraint exchange_rates_pk do update
      set (rate, table_number, way) = (excluded.rate, excluded.table_number, excluded.way)
      where exchange_rates.rate <> excluded.rate returning 1`,
  );
  const own = rows.filter(({ origin }) => origin === "own").map(({ day, base, quote }) => `${day} ${quote} ${base}`);
  if (own.length > 0)
    await tx.db.execute(sql`
      delete from exchange_rates where origin = 'own'
        and concat_ws(' ', to_char(day, 'YYYY-MM-DD'), base, quote) = any(string_to_array(${own.join()}, ','))`);
  const days = rows.map(({ day }) => day).sort();
  return { rates: rows.length, changed: changed.length, firstDay: days[0] ?? null, lastDay: days.at(-1) ?? null };
}

const MAX_TYPED_DAYS = 366;

export const typedRate = z.object({
  day,
  lastDay: day.optional().describe("To give the same rate to each day until this one."),
  base: currency,
  quote: currency,
  rate: z
    .string({ error: 'must be a decimal in a string, such as "4.2138"' })
    .refine(isRate, "must be a decimal above zero, with a point and at most 12 decimals")
    .describe("What one `base` costs in `quote`. One of the two must be the home currency."),
});

export function typeRate(tx: Transaction, home: string, input: z.infer<typeof typedRate>): Promise<Stored> {
  const { day: firstDay, lastDay = firstDay, base, quote, rate } = input;
  if (base === quote) throw new Refusal(400, "quote: must be another currency");
  if (base !== home && quote !== home)
    throw new Refusal(400, `quote: one of the two currencies must be the home currency, ${home}`);
  if (lastDay < firstDay || lastDay >= shiftDay(firstDay, MAX_TYPED_DAYS))
    throw new Refusal(400, `lastDay: must lie within ${MAX_TYPED_DAYS} days from the first`);
  const quotes: Quote[] = [];
  for (let day = firstDay; day <= lastDay; day = shiftDay(day, 1))
    quotes.push({ day, origin: "own", base, quote, rate, tableNumber: null });
  return storeRates(tx, quotes, "typed");
}

const ID = /^(\d{4}-\d\d-\d\d)_(ecb|nbp|own)_([A-Z]{3})_([A-Z]{3})$/;
export const rateId = z
  .string()
  .refine((id) => ID.test(id) && day.safeParse(id.slice(0, 10)).success, "must be the id of a rate");

const KEY = sql`(${exchangeRates.day}, ${exchangeRates.origin}, ${exchangeRates.base}, ${exchangeRates.quote})`;
function keyIn(id: string) {
  const [day, origin, base, quote] = id.split("_");
  return sql`(${day}::date, ${origin}, ${base}, ${quote})`;
}

export const rateView = z.object({
  id: z.string(),
  day: z.string(),
  origin: z.enum(RATE_ORIGINS).describe("The company's `own` rate comes before the publisher's of the same day."),
  base: z.string(),
  quote: z.string(),
  rate: z.string().describe("What one `base` costs in `quote`."),
  tableNumber: z.string().nullable(),
  way: z.enum(RATE_WAYS),
});
type RateView = z.infer<typeof rateView>;

const show = (row: ExchangeRate): RateView => ({ ...row, id: [row.day, row.origin, row.base, row.quote].join("_") });

export const rateQuery = z.object({
  currency: currency.optional(),
  origin: z.enum(RATE_ORIGINS).optional(),
  first: day.optional(),
  last: day.optional(),
  ...paging,
});

export async function listRates(ctx: Context, query: z.infer<typeof rateQuery>): Promise<Page<RateView>> {
  const { day, origin, base, quote } = exchangeRates;
  const rows = await ctx.db
    .select()
    .from(exchangeRates)
    .where(
      and(
        query.currency ? or(eq(base, query.currency), eq(quote, query.currency)) : undefined,
        query.origin && eq(origin, query.origin),
        query.first ? gte(day, query.first) : undefined,
        query.last ? lte(day, query.last) : undefined,
        query.cursor ? sql`${KEY} < ${keyIn(readCursor(query.cursor, rateId))}` : undefined,
      ),
    )
    .orderBy(desc(day), desc(origin), desc(base), desc(quote))
    .limit(query.limit + 1);
  return toPage(rows.map(show), query.limit, ({ id }) => id);
}

export async function removeRate(tx: Transaction, id: string): Promise<RateView> {
  const [removed] = await tx.db
    .delete(exchangeRates)
    .where(sql`${KEY} = ${keyIn(id)}`)
    .returning();
  return show(found(removed, "rate"));
}

// The two ways in which many rates come at once: from the publisher, and from a file.
import { isNull, lt, or, sql } from "drizzle-orm";
import type { FileFormat } from "@/db/formats/file-format";
import type { JournalSettings } from "@/db/formats/general-ledger";
import { journalSetup } from "@/db/schema/general-ledger";
import type { Actor } from "@/lib/kernel/access";
import { dayOf } from "@/lib/kernel/calendar/days";
import { readCompany } from "@/lib/kernel/company/read";
import { transaction, type Context } from "@/lib/kernel/context";
import { HOUR_MS, later, MINUTE_MS } from "@/lib/kernel/durations";
import type { Duty } from "@/lib/kernel/duty";
import { Refusal } from "@/lib/kernel/refusal";
import { Unreadable } from "@/lib/kernel/tables/unreadable";
import { excerpt, storableText } from "@/lib/kernel/text";
import { recordAudit } from "@/lib/registers/audit/record";
import { fetchRates } from "./rates/fetch";
import { PUBLISHER_FACTS, publishesOn, shiftDay } from "./rates/publishers";
import { LOOK_BACK_DAYS } from "./rates/rate-book";
import { MAX_RATES_BYTES, readRatesFile, TOO_LARGE } from "./rates/read-file";
import { storeRates, type Stored } from "./rates/store";
import { readSettings, requireHomeCurrency } from "./settings";

export const FETCH_RATES = "fetch exchange rates";
const ASK_AGAIN_AFTER_MS = 3 * HOUR_MS;

/** The first day before today, since the books first held foreign money, whose published rates are not here. */
async function firstDayWithoutRates(ctx: Context, settings: JournalSettings, home: string, today: string) {
  const { rateSource, firstMonth } = settings;
  const [books] = await ctx.db.execute<{ first: string | null }>(sql`
    select least(
      (select greatest(min(day), ${firstMonth && `${firstMonth}-01`}::date) from ledger_totals
        where mode = 'live' and currency <> ${home} having count(*) > 0),
      (select min(belongs_at)::date from transfers where belongs_at is not null and mode = 'live' and currency <> ${home})
    )::text as first`);
  if (!books?.first) return undefined;
  const first = shiftDay(books.first, -LOOK_BACK_DAYS);
  const rows = await ctx.db.execute<{ day: string }>(
    sql`select distinct day::text from exchange_rates where origin = ${rateSource} and day >= ${first}`,
  );
  const held = new Set(rows.map(({ day }) => day));
  for (let day = first; day < today; day = shiftDay(day, 1))
    if (!held.has(day) && publishesOn(rateSource, day)) return day;
}

/** Gives how many rates were new. Nobody is called while none is lacking. */
export async function fetchLackingRates(ctx: Context, signal?: AbortSignal): Promise<number> {
  const settings = await readSettings(ctx);
  if (!settings.fetchRates) throw new Refusal(409, "Fetching rates is switched off.");
  const home = await requireHomeCurrency(ctx);
  const today = dayOf(ctx.now(), (await readCompany(ctx)).timeZone);
  const firstDay = await firstDayWithoutRates(ctx, settings, home, today);
  if (!firstDay) return 0;
  const { rateSource: publisher, ratesUrl: mirror } = settings;
  let changed = 0;
  let fetchError: string | null = null;
  try {
    for await (const quotes of fetchRates(ctx, { publisher, mirror, firstDay, today }, signal))
      changed += (await transaction(ctx, (tx) => storeRates(tx, quotes, "fetched"))).changed;
  } catch (error) {
    const cause = storableText(excerpt(error instanceof Error ? error.message : String(error), 300));
    fetchError = `The rates could not be fetched from ${PUBLISHER_FACTS[publisher].title}. ${cause}`;
  }
  await ctx.db.update(journalSetup).set({ fetchedAt: ctx.now(), fetchError });
  if (fetchError) throw new Refusal(502, fetchError);
  return changed;
}

async function fetchWhenDue(ctx: Context, signal: AbortSignal): Promise<boolean> {
  const { fetchRates, fetchedAt } = await readSettings(ctx);
  const longAgo = later(ctx.now(), -ASK_AGAIN_AFTER_MS);
  if (!fetchRates || (fetchedAt && fetchedAt >= longAgo) || !(await readCompany(ctx)).homeCurrency) return false;
  const claimed = await ctx.db
    .update(journalSetup)
    .set({ fetchedAt: ctx.now(), fetchError: null })
    .where(or(isNull(journalSetup.fetchedAt), lt(journalSetup.fetchedAt, longAgo)))
    .returning({ id: journalSetup.id });
  if (claimed.length === 0) return false;
  await fetchLackingRates(ctx, signal).catch((error: unknown) => {
    if (!(error instanceof Refusal)) throw error;
    ctx.log.warn({ cause: error.message }, "exchange rates could not be fetched");
  });
  return false;
}

export const rateDuties: Duty[] = [{ name: FETCH_RATES, everyMs: 10 * MINUTE_MS, run: fetchWhenDue }];

export async function uploadRates(ctx: Context, actor: Actor, file: File, format: FileFormat): Promise<Stored> {
  if (file.size > MAX_RATES_BYTES) throw new Refusal(413, `file: ${TOO_LARGE}`);
  const home = await requireHomeCurrency(ctx);
  const quotes = await readRatesFile(Buffer.from(await file.arrayBuffer()), format, home).catch((error: unknown) => {
    throw error instanceof Unreadable ? new Refusal(422, `file: ${error.message}`) : error;
  });
  if (quotes.length === 0) throw new Refusal(422, "file: It holds no rates.");
  return transaction(ctx, async (tx) => {
    const stored = await storeRates(tx, quotes, "uploaded");
    await recordAudit(tx, actor, { action: "rates.upload", details: { name: storableText(file.name), ...stored } });
    return stored;
  });
}

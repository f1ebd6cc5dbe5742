import { eq, sql } from "drizzle-orm";
import { z } from "zod";
import { signOffView } from "@/db/formats/closing";
import { closings } from "@/db/schema/months";
import { sources } from "@/db/schema/sources";
import { dayOf } from "@/lib/kernel/calendar/days";
import { addMonths, monthOf, periodOf, type Period } from "@/lib/kernel/calendar/months";
import { readCompany } from "@/lib/kernel/company/read";
import type { Context } from "@/lib/kernel/context";
import { standingBlocker } from "./blockers";
import { canPullFigures } from "./provider-figures";
import { readStanding } from "./standing";

export const monthView = z.object({
  month: z.string(),
  status: z
    .enum(["running", "open", "closed", "locked"])
    .describe("`running` has not ended. `locked` lies before the first closed month, and has no sign-off of its own."),
  closedAt: z.date().nullable(),
  signOff: signOffView.nullable(),
});
type Month = z.infer<typeof monthView>;

export const monthDetail = monthView.extend({
  firstDay: z.string(),
  lastDay: z.string(),
  from: z.date(),
  to: z.date().describe("Excluded."),
  timeZone: z.string(),
  closeFirst: z.string().nullable().describe("An earlier month that must be closed before this one."),
  locksEarlierMonths: z.boolean().describe("No month is closed yet, so closing this one locks all before it."),
  pullable: z.array(z.string()).describe("The sources whose own balance can be pulled."),
  blockers: z.array(standingBlocker).describe("Empty unless the month is open and next in line."),
  balances: z
    .array(z.object({ name: z.string(), closing: z.string(), currency: z.string() }))
    .describe("Likewise. The closing balances of the live sources and wallets."),
  digest: z.string().nullable().describe("Names the blockers and the live reports, for the close."),
});

const SIGNED = { month: closings.month, closedAt: closings.closedAt, signOff: closings.signOff };

function showMonth(
  ctx: Context,
  { month, to }: Period,
  closedUntil: Date | null,
  closing?: Omit<Month, "status">,
): Month {
  if (closing) return { ...closing, status: "closed" };
  const status = to > ctx.now() ? "running" : closedUntil && to <= closedUntil ? "locked" : "open";
  return { month, status, closedAt: null, signOff: null };
}

/** The first month in which anything was booked or connected; the present one if there is none. */
async function firstMonth(ctx: Context, timeZone: string): Promise<string> {
  const [books] = await ctx.db.execute<{ first: string | null }>(sql`
    select least(
      (select min(day) from ledger_totals), (select (min(created_at) at time zone ${timeZone})::date from sources)
    )::text as first`);
  return monthOf(books?.first ?? dayOf(ctx.now(), timeZone));
}

/** The month to close next. Those before the books begin are passed over, so a mistyped year does no lasting harm. */
async function nextToClose(ctx: Context, closedUntil: Date, timeZone: string): Promise<string> {
  const [firstOpen, first] = [monthOf(dayOf(closedUntil, timeZone)), await firstMonth(ctx, timeZone)];
  return firstOpen > first ? firstOpen : first;
}

/** Lists months from the present one back to the first of the books, and any earlier one that was closed. */
export async function listMonths(ctx: Context): Promise<Month[]> {
  const { timeZone, closedUntil } = await readCompany(ctx);
  const signed = await ctx.db.select(SIGNED).from(closings);
  const first = await firstMonth(ctx, timeZone);
  const present = monthOf(dayOf(ctx.now(), timeZone));
  const months = [present];
  for (let month = addMonths(present, -1); month >= first; month = addMonths(month, -1)) months.push(month);
  const earlier = signed.map(({ month }) => month).filter((month) => month < first);
  return [...months, ...earlier.sort().reverse()].map((month) =>
    showMonth(
      ctx,
      periodOf(month, timeZone),
      closedUntil,
      signed.find((closing) => closing.month === month),
    ),
  );
}

/** Where the month stands in the order of closing. */
export async function placeMonth(ctx: Context, month: string) {
  const { timeZone, closedUntil } = await readCompany(ctx);
  const period = periodOf(month, timeZone);
  const [closing] = await ctx.db.select(SIGNED).from(closings).where(eq(closings.month, month));
  const next = closedUntil && (await nextToClose(ctx, closedUntil, timeZone));
  const closeFirst = next && next < month ? next : null;
  return { period, ...showMonth(ctx, period, closedUntil, closing), closeFirst, locksEarlierMonths: !closedUntil };
}

export async function readMonth(ctx: Context, month: string): Promise<z.infer<typeof monthDetail>> {
  const { period, ...placed } = await placeMonth(ctx, month);
  const pullable = (await ctx.db.select().from(sources)).filter(canPullFigures).map(({ slug }) => slug);
  const detail = { ...period, ...placed, pullable };
  if (placed.status !== "open" || placed.closeFirst) return { ...detail, blockers: [], balances: [], digest: null };
  const { blockers, digest, reports } = await readStanding(ctx, period);
  const wallets = reports.walletRollForward.map((row) => ({ ...row, name: "Wallets" }));
  return { ...detail, blockers, digest, balances: [...reports.providerBalances, ...wallets] };
}

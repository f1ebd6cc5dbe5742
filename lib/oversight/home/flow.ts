import { and, eq, gte, lt, sql } from "drizzle-orm";
import { z } from "zod";
import { proposals } from "@/db/schema/approvals";
import type { NotificationState } from "@/db/schema/inbox";
import { ledgerTotals } from "@/db/schema/ledger";
import { WALLET_STATES, wallets } from "@/db/schema/wallets";
import { readCompany } from "@/lib/kernel/company/read";
import type { Context } from "@/lib/kernel/context";
import { formatAmount } from "@/lib/kernel/money/amount";
import { found } from "@/lib/kernel/refusal";
import { readBacklog } from "@/lib/oversight/alerts/backlog-silence";
import { netOf } from "@/lib/registers/ledger/totals";

/** Counts stop here, so that the page costs the same beside any backlog. */
const COUNT_LIMIT = 1000;
const VOLUME_DAYS = 7;

const count = z.int().describe("Counted up to `countLimit`.");

export const inboxView = z.object({
  queued: count,
  retrying: count,
  waiting: count,
  countLimit: z.int(),
  dueSince: z.date().nullable().describe("Since when the head of the queue has waited."),
  behind: z.boolean(),
});

// The state is a range and is sorted by, which leaves the planner only the index on it.
const countInState = (state: NotificationState) => sql`(
  select count(*)::int from (
    select from sources, lateral (
      select from notifications where source_id = sources.id and state between ${state} and ${state}
      order by state, id limit ${COUNT_LIMIT}
    ) few limit ${COUNT_LIMIT}
  ) counted)`;

export async function readInbox(ctx: Context): Promise<z.infer<typeof inboxView>> {
  const [counts] = await ctx.db.execute<Record<"queued" | "retrying" | "waiting", number>>(
    sql`select ${countInState("queued")} as queued, ${countInState("retrying")} as retrying, ${countInState("waiting")} as waiting`,
  );
  const { dueSince, ofLimit } = await readBacklog(ctx);
  return { ...found(counts, "count"), countLimit: COUNT_LIMIT, dueSince, behind: ofLimit >= 1 };
}

export const countPendingApprovals = (ctx: Context): Promise<number> =>
  ctx.db.$count(proposals, eq(proposals.status, "pending"));

/** Suspended, in grace, overdrawn or with paused top-ups: the states before `topping_up`. */
export async function countTroubledWallets(ctx: Context): Promise<number> {
  const troubled = ctx.db
    .select({ id: wallets.id })
    .from(wallets)
    .where(lt(wallets.attention, WALLET_STATES.indexOf("topping_up")))
    .orderBy(wallets.attention)
    .limit(COUNT_LIMIT);
  return ctx.db.$count(troubled.as("troubled"));
}

export const volumeView = z
  .array(z.object({ currency: z.string(), received: z.string(), refunded: z.string(), disputed: z.string() }))
  .describe(`Live money of the last ${VOLUME_DAYS} days, today included, in the company's time zone.`);

export async function readVolume(ctx: Context): Promise<z.infer<typeof volumeView>> {
  const { timeZone } = await readCompany(ctx);
  const firstDay = sql`(${ctx.now()}::timestamptz at time zone ${timeZone})::date - ${VOLUME_DAYS - 1}::int`;
  const { currency, mode, day } = ledgerTotals;
  const rows = await ctx.db
    .select({ currency, received: netOf("payment"), refunded: netOf("refund"), disputed: netOf("dispute") })
    .from(ledgerTotals)
    .where(and(eq(mode, "live"), gte(day, firstDay)))
    .groupBy(currency)
    .orderBy(currency);
  return rows
    .filter(({ received, refunded, disputed }) => received || refunded || disputed)
    .map((row) => ({
      currency: row.currency,
      received: formatAmount(row.received, row.currency),
      refunded: formatAmount(row.refunded, row.currency),
      disputed: formatAmount(row.disputed, row.currency),
    }));
}

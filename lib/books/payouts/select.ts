import { eq, sql } from "drizzle-orm";
import type { PayoutStatus } from "@/db/formats/words";
import { payouts, type Payout } from "@/db/schema/payouts";
import { sources, type Source } from "@/db/schema/sources";
import { dayOf } from "@/lib/kernel/calendar/days";
import type { Context } from "@/lib/kernel/context";
import { expectedDay, statusOn, WATCH } from "./standing";

export interface SelectedPayout {
  payout: Payout;
  source: Pick<Source, "slug" | "name" | "booksStartAt">;
  status: PayoutStatus;
  expectedOn: string;
}

export const statusNow = (ctx: Context, timeZone: string) => statusOn(dayOf(ctx.now(), timeZone), timeZone);

export const selectPayouts = (ctx: Context, timeZone: string) =>
  ctx.db
    .select({
      payout: payouts,
      source: { slug: sources.slug, name: sources.name, booksStartAt: sources.booksStartAt },
      status: statusNow(ctx, timeZone),
      expectedOn: sql<string>`to_char(${expectedDay(timeZone)}, 'YYYY-MM-DD')`,
    })
    .from(payouts)
    .innerJoin(sources, eq(sources.id, payouts.sourceId))
    .leftJoin(WATCH.table, WATCH.on);

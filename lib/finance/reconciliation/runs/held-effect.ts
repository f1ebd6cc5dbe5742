import { and, eq, gt, sql } from "drizzle-orm";
import type { Sum } from "@/db/formats/reconciliation";
import { bookings, replacedBookings, type Reconciliation } from "@/db/schema/reconciliation";
import type { Source } from "@/db/schema/sources";
import { identify } from "@/lib/books/movements/twins";
import { derivePayment } from "@/lib/books/payments/derive";
import type { Context } from "@/lib/kernel/context";
import type { OfficialRecord } from "@/lib/providers/contract/records";
import { factsOf } from "../compare/records";
import { loadOurs } from "../compare/sides";
import { changeBetween, summed, sumsOfCorrection } from "../sums";

const BATCH_ROWS = 500;
/** More take too long to work out for each preview, and are shown as the reconciliation summed them. */
const MAX_WORKED_OUT = 10_000;

async function effectOf(ctx: Context, source: Source, records: OfficialRecord[]): Promise<Sum[]> {
  const oursFor = await loadOurs(
    ctx,
    source,
    records.flatMap(({ reading }) => reading.payment?.id ?? []),
  );
  const fees = records.flatMap((record) => {
    const ours = record.reading.payment && oursFor(record.reading.payment.id);
    return ours ? changeBetween(ours.derived, derivePayment([...ours.facts, ...factsOf([record])])) : [];
  });
  const stated = records.flatMap(({ reading }) => reading.movements ?? []);
  const identified = await identify(ctx, source.id, stated);
  const moved = stated.flatMap((one) => {
    const booked = identified.get(one.id)?.booked;
    return booked && one.way && booked.externalId !== one.id ? [] : sumsOfCorrection(booked, one);
  });
  return [...fees, ...moved];
}

/** What the records that a reconciliation still holds would add to the books as they are now. */
export async function heldEffect(ctx: Context, source: Source, { id, summary }: Reconciliation): Promise<Sum[]> {
  const isWhole = (await ctx.db.$count(replacedBookings, eq(replacedBookings.reconciliationId, id))) === 0;
  if (isWhole && summary && summary.booked.count > MAX_WORKED_OUT) return summary.booked.sums;
  let sums: Sum[] = [];
  for (let after: string | undefined; ;) {
    const rows = await ctx.db
      .select()
      .from(bookings)
      .where(
        and(
          eq(bookings.reconciliationId, id),
          sql`not ${bookings.released}`,
          after ? gt(bookings.id, after) : undefined,
        ),
      )
      .orderBy(bookings.id)
      .limit(BATCH_ROWS);
    if (rows.length === 0) return sums;
    sums = summed([
      ...sums,
      ...(await effectOf(
        ctx,
        source,
        rows.map(({ record }) => record),
      )),
    ]);
    after = rows.at(-1)?.id;
  }
}

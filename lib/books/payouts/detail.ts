// One payout, with its bank lines, its ledger entries and what it carried.
import { and, eq, inArray, or, sql } from "drizzle-orm";
import { z } from "zod";
import { PAYOUT_ITEM_KINDS } from "@/db/formats/payouts";
import { toMicros } from "@/db/micros";
import { bankAccounts, bankLines } from "@/db/schema/bank";
import { transfers } from "@/db/schema/ledger";
import { movements } from "@/db/schema/movements";
import { payoutArrivals, payouts, type Payout } from "@/db/schema/payouts";
import { movementKey } from "@/lib/books/movements/load";
import { toPage } from "@/lib/kernel/api/paging";
import { readCompany } from "@/lib/kernel/company/read";
import type { Context } from "@/lib/kernel/context";
import { formatAmount, sumOf } from "@/lib/kernel/money/amount";
import { found } from "@/lib/kernel/refusal";
import { dashboardUrlOf } from "@/lib/registers/sources/dashboard";
import { loadSources } from "@/lib/registers/sources/find";
import { itemsOf } from "./carried";
import { selectPayouts } from "./select";
import { payoutView, showPayout } from "./view";

const itemKind = z.enum(PAYOUT_ITEM_KINDS);

export const payoutDetail = payoutView.extend({
  providerUrl: z.string().nullable().describe("Its page in the provider's dashboard."),
  lines: z
    .array(
      z.object({ id: z.string(), account: z.string(), bookedOn: z.string(), amount: z.string(), text: z.string() }),
    )
    .describe("The bank lines that are matched to it, each with its share."),
  entries: z
    .array(
      z.object({ id: z.string(), amount: z.string(), effectiveAt: z.date(), notificationId: z.string().nullable() }),
    )
    .describe("Its transfers in the ledger. A negative one returns or corrects it."),
  contents: z
    .object({
      kinds: z.array(z.object({ kind: itemKind, count: z.int(), amount: z.string(), fee: z.string() })),
      net: z.string().describe("All the amounts, less all the fees."),
      difference: z.string().describe("The payout's amount less `net`. Not zero if some items are not known yet."),
    })
    .nullable()
    .describe("Null unless the provider has told what it carried."),
});

export const payoutItemView = z.object({
  id: z.string().describe("The provider's id for it, or one made from its row."),
  kind: itemKind,
  payment: z.string().nullable().describe("The provider's id for the payment that it is about."),
  paymentId: z.string().nullable().describe("Null if that payment is not known here."),
  amount: z.string().describe("Positive if it added to the payout."),
  fees: z.string(),
  currency: z.string(),
});

async function readLines(ctx: Context, { id, currency }: Payout) {
  const { lineId, accountId, payoutId, bookedOn, amount } = payoutArrivals;
  const account = sql<string>`coalesce(${bankAccounts.name}, ${bankAccounts.number})`;
  const rows = await ctx.db
    .select({ id: lineId, account, bookedOn, amount, text: bankLines.text })
    .from(payoutArrivals)
    .innerJoin(bankAccounts, eq(bankAccounts.id, accountId))
    .innerJoin(bankLines, eq(bankLines.id, lineId))
    .where(eq(payoutId, id))
    .orderBy(bookedOn, lineId);
  return rows.map((row) => ({ ...row, amount: formatAmount(row.amount, currency) }));
}

/** A movement's transfers are under each id that it has had. */
async function readEntries(ctx: Context, { sourceId, movementId, returnId }: Payout) {
  const ids = [movementId, returnId].filter((id) => id !== null);
  if (ids.length === 0) return [];
  const twins = await ctx.db
    .select({ id: movements.externalId })
    .from(movements)
    .where(and(inArray(movements.sameAs, ids), eq(movements.sourceId, sourceId)));
  const keyed = [...ids, ...twins.map(({ id }) => id)].map((id) => {
    const key = movementKey(sourceId, id);
    const first = id.startsWith("recorded:") ? id.replace(":", `:${sourceId}:`) : key;
    return sql`key = ${first} or (key > ${`corrected:${key}:`} and key < ${`corrected:${key};`})`;
  });
  const rows = await ctx.db
    .select()
    .from(transfers)
    .where(and(or(...keyed), eq(transfers.kind, "payout")))
    .orderBy(transfers.effectiveAt, transfers.id);
  return rows.map(({ id, reversal, amount, currency, effectiveAt, notificationId }) => {
    return { id, amount: formatAmount(reversal ? -amount : amount, currency), effectiveAt, notificationId };
  });
}

async function readContents(ctx: Context, payout: Payout): Promise<z.infer<typeof payoutDetail>["contents"]> {
  const rows = await ctx.db.execute<{ kind: z.infer<typeof itemKind>; count: number; amount: string; fee: string }>(
    sql`select kind, count(*)::integer, sum(amount) as amount, sum(fee) as fee from ${itemsOf(payout)} group by kind`,
  );
  if (rows.length === 0) return null;
  const show = (amount: bigint) => formatAmount(amount, payout.currency);
  const net = sumOf(rows.map(({ amount, fee }) => toMicros(amount) - toMicros(fee)));
  const kinds = PAYOUT_ITEM_KINDS.flatMap((kind) => rows.filter((row) => row.kind === kind)).map((row) => {
    return { ...row, amount: show(toMicros(row.amount)), fee: show(toMicros(row.fee)) };
  });
  return { kinds, net: show(net), difference: show(payout.amount - net) };
}

async function requirePayout(ctx: Context, id: string) {
  const [selected] = await selectPayouts(ctx, (await readCompany(ctx)).timeZone).where(eq(payouts.id, id));
  return found(selected, "payout");
}

export async function readPayout(ctx: Context, id: string): Promise<z.infer<typeof payoutDetail>> {
  const selected = await requirePayout(ctx, id);
  const { payout } = selected;
  const source = (await loadSources(ctx, [payout]))(payout.sourceId);
  return {
    ...showPayout(selected),
    providerUrl: dashboardUrlOf(source, { kind: "payout", externalId: payout.externalId }),
    lines: await readLines(ctx, payout),
    entries: await readEntries(ctx, payout),
    contents: await readContents(ctx, payout),
  };
}

export async function listItems(
  ctx: Context,
  { id, cursor = "", limit }: { id: string; cursor?: string; limit: number },
) {
  const { payout } = await requirePayout(ctx, id);
  const { sourceId, currency } = payout;
  const rows = await ctx.db.execute<z.infer<typeof payoutItemView>>(sql`
    select external_id as id, kind, payment, amount, fee as fees, currency, (
      select id from payments where external_id = payment and source_id + 0 = ${sourceId} and merged_into is null
      union all
      select payment_id from payment_aliases where alias = payment and source_id = ${sourceId} and not shared
      limit 1) as "paymentId"
    from (select * from ${itemsOf(payout)} where external_id > ${cursor} order by external_id limit ${limit + 1}) page
    order by external_id`);
  const show = (amount: string) => formatAmount(toMicros(amount), currency);
  const items = rows.map((row) => ({ ...row, amount: show(row.amount), fees: show(row.fees) }));
  return toPage(items, limit, (item) => item.id);
}

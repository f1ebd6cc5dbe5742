// The lists of refunds and disputes. They run by the provider's date, since one may be heard of long after its day.
import { and, desc, eq, gte, lt, or, sql, type SQL } from "drizzle-orm";
import { z } from "zod";
import { DISPUTE_STATES, REFUND_STATES } from "@/db/formats/words";
import { ofSources } from "@/db/newest-ids";
import { payments } from "@/db/schema/payments";
import { disputes, refunds, type Dispute, type Refund } from "@/db/schema/refunds-and-disputes";
import { sources } from "@/db/schema/sources";
import { currency, id, instant, mode, sourceSlug } from "@/lib/kernel/api/fields";
import { byStart, namingMatch } from "@/lib/kernel/api/matching";
import { paging, readCursor, toPage } from "@/lib/kernel/api/paging";
import { searchText, startsWith } from "@/lib/kernel/api/searching";
import type { Context } from "@/lib/kernel/context";
import { parseAmount } from "@/lib/kernel/money/amount";
import { findSource } from "@/lib/registers/sources/find";
import { showDispute, showRefund } from "./part-views";

const partQuery = z.object({
  source: sourceSlug.optional(),
  mode: mode.optional(),
  payment: id.optional().describe("Only those of this payment."),
  currency: currency.optional(),
  from: instant.optional().describe("Created at or after this."),
  to: instant.optional().describe("Created before this."),
  q: searchText
    .optional()
    .describe("The start of its id, its payment's id or reference, or a refund's bank reference; or a whole amount."),
  ...paging,
});

export const refundQuery = partQuery.extend({ status: z.enum(REFUND_STATES).optional() });
export const disputeQuery = partQuery.extend({ status: z.enum(DISPUTE_STATES).optional() });

type Table = typeof refunds | typeof disputes;

const cursorShape = z.tuple([z.iso.datetime().refine((at) => at >= "1970"), id]);
const cursorOf = ({ part }: { part: Refund | Dispute }) => `${part.createdAt.toISOString()}_${part.id}`;

function beyond(table: Table, cursor: string): SQL {
  const [at, lastId] = readCursor(cursor.split("_"), cursorShape);
  return sql`(${table.createdAt}, ${table.id}) < (${at}::timestamptz, ${lastId}::uuid)`;
}

async function matching(ctx: Context, table: Table, q: string): Promise<SQL | undefined> {
  const amount = parseAmount(q);
  const named = [byStart(payments.externalId, q), byStart(payments.reference, q)];
  return or(
    startsWith(table.externalId, q),
    "bankReference" in table ? startsWith(table.bankReference, q) : undefined,
    amount === undefined ? undefined : eq(table.amount, amount),
    await namingMatch(ctx, table.paymentId, payments, named),
  );
}

async function wanted(ctx: Context, table: Table, query: z.infer<typeof partQuery> & { status?: string }) {
  const { source, mode, status, payment, currency, from, to, q, cursor } = query;
  return and(
    source === undefined ? undefined : eq(table.sourceId, (await findSource(ctx, source)).id),
    mode && (await ofSources(ctx.db, table.sourceId, { mode })),
    status ? sql`${table.status} = ${status}` : undefined,
    payment ? eq(table.paymentId, payment) : undefined,
    currency ? eq(table.currency, currency) : undefined,
    from && gte(table.createdAt, from),
    to && lt(table.createdAt, to),
    q ? await matching(ctx, table, q) : undefined,
    cursor ? beyond(table, cursor) : undefined,
  );
}

const PARENT = {
  payment: { id: payments.id, externalId: payments.externalId, reference: payments.reference },
  source: { slug: sources.slug, mode: sources.mode },
};

export async function listRefunds(ctx: Context, query: z.infer<typeof refundQuery>) {
  const rows = await ctx.db
    .select({ part: refunds, ...PARENT })
    .from(refunds)
    .innerJoin(payments, eq(payments.id, refunds.paymentId))
    .innerJoin(sources, eq(sources.id, refunds.sourceId))
    .where(await wanted(ctx, refunds, query))
    .orderBy(desc(refunds.createdAt), desc(refunds.id))
    .limit(query.limit + 1);
  const { data, nextCursor } = toPage(rows, query.limit, cursorOf);
  return { data: data.map((row) => showRefund(row.part, row)), nextCursor };
}

export async function listDisputes(ctx: Context, query: z.infer<typeof disputeQuery>) {
  const rows = await ctx.db
    .select({ part: disputes, ...PARENT })
    .from(disputes)
    .innerJoin(payments, eq(payments.id, disputes.paymentId))
    .innerJoin(sources, eq(sources.id, disputes.sourceId))
    .where(await wanted(ctx, disputes, query))
    .orderBy(desc(disputes.createdAt), desc(disputes.id))
    .limit(query.limit + 1);
  const { data, nextCursor } = toPage(rows, query.limit, cursorOf);
  return { data: data.map((row) => showDispute(row.part, row)), nextCursor };
}

import { and, eq, or, sql, type SQL } from "drizzle-orm";
import { z } from "zod";
import { arrayOf } from "@/db/bulk";
import { invoices } from "@/db/schema/invoices";
import { payments } from "@/db/schema/payments";
import { wallets } from "@/db/schema/wallets";
import { id, instant, mode, sourceSlug } from "@/lib/kernel/api/fields";
import { paging, readCursor, toPage, type Page } from "@/lib/kernel/api/paging";
import type { Context } from "@/lib/kernel/context";
import { HOUR_MS, later } from "@/lib/kernel/durations";
import { findSource } from "@/lib/registers/sources/find";
import { inIndexOrder, pinned } from "../backlog";
import { MESSAGE_STATES, showMessages, type MessageView } from "./view";

const MAX_PAYMENTS_SEARCHED = 50;
/** A source with more payments than this is common enough for a walk from the newest message to fill a page. */
const MAX_PAYMENTS_OF_SOURCE = 2000;

export const messageFilter = z.object({
  endpoint: id.optional(),
  state: z.enum(MESSAGE_STATES).optional(),
  source: sourceSlug.optional().describe("About a payment of this source."),
  mode: mode.optional(),
  from: instant.optional().describe("Written at or after this."),
  to: instant.optional().describe("Written before this."),
  q: z
    .string()
    .trim()
    .max(255)
    .optional()
    .describe(
      "A message's id; the id or the reference of its payment, invoice or wallet; or a payment's provider's id.",
    ),
  ...paging,
});

type Filter = z.infer<typeof messageFilter>;

async function subjectsNamed(ctx: Context, q: string): Promise<string[]> {
  const matches = await ctx.db
    .select({ id: payments.id })
    .from(payments)
    .where(or(eq(payments.externalId, q), eq(payments.reference, q)))
    .limit(MAX_PAYMENTS_SEARCHED);
  const billed = await ctx.db.select({ id: invoices.id }).from(invoices).where(eq(invoices.reference, q));
  const held = await ctx.db.select({ id: wallets.id }).from(wallets).where(eq(wallets.reference, q));
  return [...[...matches, ...billed, ...held].map((record) => record.id), ...(id.safeParse(q).success ? [q] : [])];
}

/** The ids of the source's payments, if it has few. */
async function fewPaymentsOf(ctx: Context, slug: string): Promise<string[] | undefined> {
  const rows = await ctx.db
    .select({ id: payments.id })
    .from(payments)
    .where(eq(payments.sourceId, (await findSource(ctx, slug)).id))
    .orderBy(payments.status, payments.id)
    .limit(MAX_PAYMENTS_OF_SOURCE + 1);
  return rows.length > MAX_PAYMENTS_OF_SOURCE ? undefined : rows.map((row) => row.id);
}

/** The condition that a row's message, which `seq` names, meets the filter's source and times and the cursor. */
type Within = (seq: SQL) => SQL;

/** A message written well outside the range bounds the walk, since `seq` follows time but for open transactions. */
async function within(ctx: Context, { source, from, to, cursor }: Filter): Promise<Within> {
  const before = cursor ? readCursor(Number(cursor), z.int()) : Number.MAX_SAFE_INTEGER;
  const sourceId = source === undefined ? undefined : (await findSource(ctx, source)).id;
  const own = and(
    from && sql`own.created_at >= ${from}`,
    to && sql`own.created_at < ${to}`,
    sourceId === undefined ? undefined : sql`(select source_id from payments where id = own.subject_id) = ${sourceId}`,
  );
  const kept = sql`select seq from messages where body is not null`;
  const first = from && sql`${kept} and created_at < ${later(from, -HOUR_MS)} order by created_at desc limit 1`;
  const last = to && sql`${kept} and created_at > ${later(to, HOUR_MS)} order by created_at limit 1`;
  return (seq) =>
    sql`${and(
      sql`${seq} < least(${before}::bigint, (${last ?? sql`null`}))`,
      first && sql`${seq} > coalesce((${first}), 0)`,
      own && sql`(select ${own} from messages own where own.endpoint_id = endpoints.id and own.seq = ${seq})`,
    )}`;
}

function keysAbout(subjectIds: string[], { state, q }: Filter, wanted: SQL, isWithin: Within): SQL {
  const subjects = arrayOf(subjectIds, "uuid");
  const stateOf = sql`coalesce((select state from backlog where seq = matched.seq), 'delivered')`;
  return sql`
    select matched.* from (
      select endpoint_id, seq from messages where id = ${q ?? null}
      union select endpoint_id, seq from messages where subject_id = any(${subjects}) offset 0) matched
    join endpoints on endpoints.id = matched.endpoint_id
    where ${wanted} and ${isWithin(sql`matched.seq`)} and ${state ? sql`${stateOf} = ${state}` : sql`true`}`;
}

/** Each state has an index that runs by endpoint, so a page is the newest few of each endpoint, merged. */
function newestKeys({ state, limit }: Filter, wanted: SQL, isWithin: Within): SQL {
  const shown = sql`endpoint_id = endpoints.id and ${isWithin(sql`walked.seq`)}`;
  const newest = () => {
    if (!state) return sql`select seq from messages walked where ${shown} order by seq desc`;
    if (state === "delivered")
      return sql`
        select distinct seq from message_attempts walked
        where ${shown} and failure is null and (select state from backlog where seq = walked.seq) is null
        order by seq desc`;
    return sql`
      select seq from backlog walked where removed_at is null and ${shown} and ${pinned("state", state)}
      order by state desc, seq desc`;
  };
  return sql`select endpoints.id as endpoint_id, seq from endpoints, lateral (${newest()} limit ${limit + 1}) newest where ${wanted}`;
}

export async function listMessages(ctx: Context, filter: Filter): Promise<Page<MessageView>> {
  const { endpoint, source, mode, q, limit } = filter;
  const chosen = endpoint ? sql`endpoints.id = ${endpoint}` : sql`endpoints.kind = 'webhook'`;
  const wanted = mode ? sql`${chosen} and endpoints.mode = ${mode}` : chosen;
  const isWithin = await within(ctx, filter);
  const subjects = q
    ? await subjectsNamed(ctx, q)
    : source === undefined
      ? undefined
      : await fewPaymentsOf(ctx, source);
  const keys = subjects ? keysAbout(subjects, filter, wanted, isWithin) : newestKeys(filter, wanted, isWithin);
  const rows = await inIndexOrder(ctx, (tx) => showMessages(tx, sql`${keys} order by seq desc limit ${limit + 1}`));
  return toPage(rows, limit, ({ seq }) => String(seq));
}

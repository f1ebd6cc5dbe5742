import { eq, or, sql, type SQL } from "drizzle-orm";
import { z } from "zod";
import { arrayOf } from "@/db/bulk";
import { payments } from "@/db/schema/payments";
import { id } from "@/lib/kernel/api/fields";
import { paging, readCursor, toPage, type Page } from "@/lib/kernel/api/paging";
import type { Context } from "@/lib/kernel/context";
import { inIndexOrder, pinned } from "../backlog";
import { MESSAGE_STATES, showMessages, type MessageView } from "./view";

const MAX_PAYMENTS_SEARCHED = 50;

export const messageFilter = z.object({
  endpoint: id.optional(),
  state: z.enum(MESSAGE_STATES).optional(),
  q: z
    .string()
    .trim()
    .max(255)
    .optional()
    .describe("A message's id; the id of the record that it is about; or a payment's reference or provider's id."),
  ...paging,
});

type Filter = z.infer<typeof messageFilter>;

async function subjectsNamed(ctx: Context, q: string): Promise<string[]> {
  const matches = await ctx.db
    .select({ id: payments.id })
    .from(payments)
    .where(or(eq(payments.externalId, q), eq(payments.reference, q)))
    .limit(MAX_PAYMENTS_SEARCHED);
  return [...matches.map((payment) => payment.id), ...(id.safeParse(q).success ? [q] : [])];
}

async function searchedKeys(ctx: Context, q: string, { state }: Filter, wanted: SQL, before: number): Promise<SQL> {
  const subjects = arrayOf(await subjectsNamed(ctx, q), "uuid");
  const stateOf = sql`coalesce((select state from backlog where seq = matched.seq), 'delivered')`;
  return sql`
    select matched.* from (
      select endpoint_id, seq from messages where id = ${q}
      union select endpoint_id, seq from messages where subject_id = any(${subjects}) offset 0) matched
    join endpoints on endpoints.id = matched.endpoint_id
    where ${wanted} and seq < ${before} and ${state ? sql`${stateOf} = ${state}` : sql`true`}`;
}

/** Each state has an index that runs by endpoint, so a page is the newest few of each endpoint, merged. */
function newestKeys({ state, limit }: Filter, wanted: SQL, before: number): SQL {
  const newest = () => {
    if (!state)
      return sql`select seq from messages where endpoint_id = endpoints.id and seq < ${before} order by seq desc`;
    if (state === "delivered")
      return sql`
        select distinct seq from message_attempts attempt
        where endpoint_id = endpoints.id and seq < ${before} and failure is null
          and (select state from backlog where seq = attempt.seq) is null
        order by seq desc`;
    return sql`
      select seq from backlog
      where removed_at is null and endpoint_id = endpoints.id and ${pinned("state", state)} and seq < ${before}
      order by state desc, seq desc`;
  };
  return sql`select endpoints.id as endpoint_id, seq from endpoints, lateral (${newest()} limit ${limit + 1}) newest where ${wanted}`;
}

export async function listMessages(ctx: Context, filter: Filter): Promise<Page<MessageView>> {
  const { endpoint, q, cursor, limit } = filter;
  const before = cursor ? readCursor(Number(cursor), z.int()) : Number.MAX_SAFE_INTEGER;
  const wanted = endpoint ? sql`endpoints.id = ${endpoint}` : sql`endpoints.kind = 'webhook'`;
  const keys = q ? await searchedKeys(ctx, q, filter, wanted, before) : newestKeys(filter, wanted, before);
  const rows = await inIndexOrder(ctx, (tx) => showMessages(tx, sql`${keys} order by seq desc limit ${limit + 1}`));
  return toPage(rows, limit, ({ seq }) => String(seq));
}

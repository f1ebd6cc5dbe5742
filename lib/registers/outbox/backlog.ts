// The queries on the backlog that the sender and the pages share.
import { sql, type SQL, type SQLWrapper } from "drizzle-orm";
import { transaction, type Context, type Transaction } from "@/lib/kernel/context";
import { COUNT_LIMIT } from "./limits";

/**
 * Equality, written as a range. Ordering by the column then names one index, so the planner cannot choose to walk
 * another endpoint's million rows on the strength of old statistics.
 */
export const pinned = (column: string, value: SQLWrapper | string): SQL =>
  sql`${sql.raw(column)} between ${value} and ${value}`;

/** The `seq` of the oldest waiting message about a subject. */
export const headOfSubject = (endpointId: SQLWrapper | string, subjectId: SQLWrapper | string): SQL => sql`(
  select line.seq from backlog line
  where line.endpoint_id = ${endpointId} and ${pinned("line.subject_id", subjectId)} and line.state <> 'undelivered'
  order by line.subject_id, line.seq limit 1)`;

/** The `seq` of an endpoint's oldest waiting message. */
export function headOfEndpoint(endpointId: SQLWrapper | string): SQL {
  const oldest = (state: string) => sql`(
    select line.seq from backlog line where line.endpoint_id = ${endpointId} and ${pinned("line.state", state)}
    order by line.state, line.seq limit 1)`;
  return sql`least(${oldest("queued")}, ${oldest("retrying")})`;
}

export const countInState = (endpointId: SQLWrapper | string, state: string): SQL<number> => sql`(
  select count(*)::int from (
    select from backlog line where line.endpoint_id = ${endpointId} and ${pinned("line.state", state)}
    order by line.state, line.seq limit ${COUNT_LIMIT}) counted)`;

/** A backlog grows faster than its statistics. Believing it small, the planner would sort all of it to find a few. */
export const inIndexOrder = <T>(ctx: Context, read: (tx: Transaction) => Promise<T>): Promise<T> =>
  transaction(ctx, async (tx) => {
    await tx.db.execute(sql`set local enable_sort = off; set local jit = off`);
    return read(tx);
  });

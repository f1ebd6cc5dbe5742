import { sql } from "drizzle-orm";
import type { Transaction } from "@/lib/kernel/context";

/** The most that is kept of the rejections of each source. */
export const CAP = { requests: 10_000, bytes: 64 * 1024 * 1024, days: 30 };
/** A full source is trimmed to this share of the cap, so that trimming is rare even in a flood. */
const TRIM_TO = 0.9;

/**
 * Brings a source back within its cap, and gives how many went. Each fault has an equal claim, so unsigned junk
 * cannot push out requests signed with another secret. Within a fault the oldest and the newest stay, so a flood
 * erases neither what came before it nor what comes after. Large requests go before small ones.
 */
export async function keepWithinCap(tx: Transaction, sourceId: number, cap = CAP): Promise<number> {
  const gone = await tx.db.execute(sql`
    with ranked as (
      select id, size, greatest(size, ${Math.floor(cap.bytes / cap.requests)}) * least(
        row_number() over (partition by fault order by id), row_number() over (partition by fault order by id desc)
      ) as cost
      from rejections
      where source_id = ${sourceId} and (
        select count(*) > ${cap.requests} or sum(size) > ${cap.bytes} from rejections where source_id = ${sourceId}
      )
    ), summed as (
      select id, count(*) over cheaper as requests, sum(size) over cheaper as bytes
      from ranked window cheaper as (order by cost, id)
    )
    delete from rejections where id = any(array(
      select id from summed
      where requests > ${Math.floor(cap.requests * TRIM_TO)} or bytes > ${Math.floor(cap.bytes * TRIM_TO)}
    )) returning 1`);
  return gone.length;
}

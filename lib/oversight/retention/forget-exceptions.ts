// What people wrote on the exceptions of a customer's payments. Why one was closed is evidence for the books, and stays.
import { sql } from "drizzle-orm";
import { isAnyOf } from "@/db/bulk";
import { exceptions } from "@/db/schema/exceptions";
import type { Transaction } from "@/lib/kernel/context";

/** The only change that the database allows in an exception's history. */
const ERASED = "(erased)";
const CAUSE_IN_JSON = String.raw`"cause":"([^"\\]|\\.)*"`;

export async function forgetInExceptions(tx: Transaction, paymentIds: string[]): Promise<void> {
  await tx.db.execute(sql`
    with theirs as (
      select id, kind from exceptions where ${isAnyOf(exceptions.paymentId, paymentIds)} order by id for no key update
    ), by_hand as (
      update exceptions set cause = ${ERASED} where id = any(array(select id from theirs where kind = 'by_hand')) returning id
    ), untold as (
      update messages set body = regexp_replace(body, ${CAUSE_IN_JSON}, ${`"cause":"${ERASED}"`})
      where subject_id = any(array(select id from by_hand)) and type like 'exception.%' and body is not null
    )
    update exception_events set note = ${ERASED}
    where exception_id = any(array(select id from theirs)) and note is not null
      and (type = 'commented' or type = 'raised' and exception_id in (select id from by_hand))`);
}

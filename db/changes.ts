// Tells cheaply whether anything has changed, in any process. It needs no LISTEN, which a pooler would not pass on.
import { sql } from "drizzle-orm";
import { arrayOf } from "./bulk";
import type { Database, DatabaseTransaction } from "./client";
import { isOwn } from "./home";

/** These are written while nothing happens. What a person changes in them is counted by its audit entry. */
const UNCOUNTED_TABLES = [
  "api_keys",
  "clock",
  "event_lists",
  "intake_heartbeat",
  "migrations",
  "own_relations",
  "password_tries",
  "record_locks",
  "request_replies",
  "search_queue",
  "sessions",
  "shadow_watch",
  "sign_in_challenges",
  "source_watches",
  "used_codes",
  "watch",
];

/** Gives each of Quittance's tables that lacks it the counting trigger, so that no migration can forget it. */
export async function countChanges(db: DatabaseTransaction): Promise<void> {
  const tables = await db.execute<{ name: string }>(sql`
    select relname as name from pg_class
    where ${isOwn}
      and relkind in ('r', 'p') and not relispartition and pg_get_userbyid(relowner) = current_user
      and relname <> all(${arrayOf(UNCOUNTED_TABLES, "text")})
      and not exists (select from pg_trigger where tgrelid = pg_class.oid and tgname = 'count_change')`);
  for (const { name } of tables)
    // A poll for work that finds none has written nothing, and so has no transaction id.
    await db.execute(sql`
      create trigger count_change after insert or update or delete on ${sql.identifier(name)} for each statement
      when (pg_current_xact_id_if_assigned() is not null
        and current_setting('quittance.uncounted', true) is distinct from 'on')
      execute function count_change()`);
}

/** For a transaction or a savepoint that will be rolled back. */
export async function stopCounting(db: DatabaseTransaction): Promise<void> {
  await db.execute(sql`set local quittance.uncounted = on`);
}

export const CHANGE_COUNT = sql`(select (last_value + is_called::int)::text from change_count)`;

/** The count rises before the commit. So it must be read first, and then these: the transactions that are still at work. */
export const WRITERS = sql`array(
  select backend_xid::text from pg_stat_activity where datname = current_database() and backend_xid is not null order by 1)`;

/** Text that differs from an earlier mark if anything was committed since. Never read it inside a snapshot. */
export async function readChangeMark(db: Database): Promise<string> {
  const [row] = await db.execute<{ mark: string }>(sql`
    select array_to_string(count || ${WRITERS}, '.') as mark from (select ${CHANGE_COUNT} as count offset 0) first`);
  return row?.mark ?? "";
}

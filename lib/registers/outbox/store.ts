import { sql } from "drizzle-orm";
import { arrayOf } from "@/db/bulk";
import type { MessageOrigin } from "@/db/schema/outbox";
import type { Transaction } from "@/lib/kernel/context";
import { wake } from "@/lib/kernel/duty";

export const OUTBOX_DUTY = "outbox";

export interface NewMessage {
  id: string;
  /** Takes the place of `id` if an earlier message has that. */
  repeatId?: string;
  endpointId: string;
  subjectId: string;
  type: string;
  body: string;
  origin?: MessageOrigin;
  notificationId?: string;
  newsKey?: string;
}

/** The statement sees only what was stored before it, so repeats within its own rows are settled here. */
function withRepeatsApart(rows: NewMessage[]): NewMessage[] {
  const taken = new Set<string>();
  return rows.map((row) => {
    if (row.repeatId && taken.has(row.id)) return { ...row, id: row.repeatId };
    taken.add(row.id);
    return row;
  });
}

/**
 * Writes messages in the order given, skipping news that is there and ids that exist and have no `repeatId`, and counts
 * them. Each starts out ready: only the endpoint's sender decides that one must wait for another, so writing one cannot
 * race with the delivery of the last.
 */
export async function storeMessages(tx: Transaction, given: NewMessage[], background = false): Promise<number> {
  if (given.length === 0) return 0;
  const rows = withRepeatsApart(given);
  const column = (name: keyof NewMessage, type: string) =>
    arrayOf(
      rows.map((row) => row[name] ?? null),
      type,
    );
  const [stored] = await tx.db.execute<{ count: number }>(sql`
    with stored as (
      insert into messages (id, endpoint_id, subject_id, type, body, created_at, origin, notification_id, news_key)
      select coalesce((select given.repeat_id from messages where id = given.id), given.id),
        endpoint_id, subject_id, type, body, ${tx.now()}::timestamptz, origin, notification_id, news_key
      from unnest(
        ${column("id", "text")}, ${column("repeatId", "text")}, ${column("endpointId", "uuid")},
        ${column("subjectId", "uuid")}, ${column("type", "text")}, ${column("body", "text")},
        ${column("origin", "text")}, ${column("notificationId", "uuid")}, ${column("newsKey", "text")}
      ) as given(id, repeat_id, endpoint_id, subject_id, type, body, origin, notification_id, news_key)
      on conflict do nothing
      returning seq, endpoint_id, subject_id
    ), lined as (
      insert into backlog (seq, endpoint_id, subject_id, background) select *, ${background}::boolean from stored
    )
    select count(*)::int from stored`);
  wake(tx, OUTBOX_DUTY);
  return stored?.count ?? 0;
}

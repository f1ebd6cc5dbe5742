import { sql } from "drizzle-orm";
import { arrayOf } from "@/db/bulk";
import type { Context } from "@/lib/context";
import { wake } from "@/lib/worker/duty";

export const OUTBOX_DUTY = "outbox";

export interface NewMessage {
  id: string;
  endpointId: string;
  subjectId: string;
  type: string;
  body: string;
}

/**
 * Writes messages in the order given, skipping ids that exist. Each starts out ready: only the endpoint's sender
 * decides that one must wait for another, so writing one cannot race with the delivery of the one before it.
 */
export async function storeMessages(tx: Context, rows: NewMessage[]): Promise<void> {
  if (rows.length === 0) return;
  const column = (name: keyof NewMessage, type: string) =>
    arrayOf(
      rows.map((row) => row[name]),
      type,
    );
  await tx.db.execute(sql`
    with stored as (
      insert into messages (id, endpoint_id, subject_id, type, body, created_at)
      select *, ${tx.now()}::timestamptz from unnest(
        ${column("id", "text")}, ${column("endpointId", "uuid")}, ${column("subjectId", "uuid")},
        ${column("type", "text")}, ${column("body", "text")})
      on conflict (id) do nothing
      returning seq, endpoint_id, subject_id)
    insert into backlog (seq, endpoint_id, subject_id) select * from stored`);
  wake(tx, OUTBOX_DUTY);
}

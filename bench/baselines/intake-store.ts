// The two ways to store notifications for a job queue. Either is one statement, in which a trigger adds the job.
import postgres from "postgres";
import { storeBatch, type Incoming, type Stored } from "@/lib/intake/inbox/store";
import { withReservedPool, type Context } from "@/lib/kernel/context";
import { groupCommit } from "@/lib/kernel/group-commit";
import { CONCURRENCY, GROUP_LIMITS } from "./intake-design";

type Store = (item: Incoming) => Promise<unknown>;

/** Prepared statements, with a commit for each notification. */
export function storeSingly({ settings }: Context): Store {
  const sql = postgres(settings.databaseUrl, { max: CONCURRENCY });
  return async ({ id, sourceId, externalId, type, fingerprint, receivedAt, sentAt = null, headers = null, body }) => {
    const first = await sql`
      with created as (
        insert into notifications (id, source_id, external_id, type, origin, fingerprint, body_bytes, received_at, sent_at, state, due_at)
        values (${id}, ${sourceId}, ${externalId}, ${type}, 'webhook', ${fingerprint}, ${body.length}, ${receivedAt}, ${sentAt}, 'queued', ${receivedAt})
        on conflict do nothing returning id
      )
      insert into receipts (notification_id, id, source_id, kind, received_at, sent_at, headers, body)
      select id, id, ${sourceId}, 'first', ${receivedAt}, ${sentAt}, ${headers}, ${body} from created`;
    if (first.count > 0) return;
    const repeat = await sql`
      insert into receipts (notification_id, id, source_id, kind, received_at, sent_at, headers)
      select id, ${id}, source_id, 'repeat', ${receivedAt}, ${sentAt}, ${headers}
      from notifications where external_id = ${externalId} and source_id + 0 = ${sourceId} and fingerprint = ${fingerprint}`;
    if (repeat.count === 0) throw new Error("The benchmark sends no id again with other content.");
  };
}

/** Quittance's own group commit. `onStored` gets the new ones of each group, once they are committed. */
export const storeInGroups = (ctx: Context, onStored: (items: Incoming[]) => void): Store =>
  groupCommit<Incoming, Stored>({
    ...GROUP_LIMITS,
    gathers: true,
    async write(items, lockWaitMs) {
      const results = await storeBatch(withReservedPool(ctx), items, lockWaitMs);
      const isFirst = (result: unknown) => (result as Partial<Stored>).receipt === "first";
      onStored(items.filter((_, index) => isFirst(results[index])));
      return results;
    },
  });

import { sql } from "drizzle-orm";
import { isAnyOf } from "@/db/bulk";
import { notifications, type Origin } from "@/db/schema/inbox";
import type { Transaction } from "@/lib/kernel/context";
import { newId } from "@/lib/kernel/ids";
import { shortHash, storableId } from "@/lib/kernel/text";
import type { OfficialRecord } from "@/lib/providers/contract/records";
import { storeAll, type Stored } from "./store";

/** Leaves a reading's times out of its fingerprint: they may be those of the fetch, and so differ at each pull. */
const withoutFetchTime = (name: string, value: unknown) => (name === "asOf" || name === "at" ? undefined : value);

/** Makes notifications due just ahead of the queue's head. They go no earlier, since alerts watch its age. */
async function putFirst(tx: Transaction, stored: Stored[]): Promise<void> {
  const ids = stored.flatMap(({ receipt, notificationId }) => (receipt === "first" ? notificationId : []));
  const head = sql`select due_at from notifications where not background and due_at is not null order by background, due_at limit 1`;
  await tx.db
    .update(notifications)
    .set({ dueAt: sql`(${head}) - interval '1 ms'` })
    .where(isAnyOf(notifications.id, ids));
}

/** Puts official records through the inbox, under the same rules as notifications. Gives their results in order. */
export async function submitRecords(
  tx: Transaction,
  source: { id: number },
  origin: Exclude<Origin, "webhook" | "listed">,
  records: OfficialRecord[],
  { background = false } = {},
): Promise<Stored[]> {
  const receivedAt = tx.now();
  const items = records.map(({ recordId, type, record, reading }) => {
    const body = JSON.stringify(record);
    const fingerprint = shortHash(body + JSON.stringify(reading, withoutFetchTime));
    return {
      id: newId(receivedAt),
      sourceId: source.id,
      externalId: storableId(`${recordId}:${fingerprint}`),
      type,
      origin,
      fingerprint,
      receivedAt,
      sentAt: undefined,
      body: Buffer.from(body),
      facts: JSON.stringify(reading),
      background,
    };
  });
  const stored = await storeAll(tx, items);
  // A wallet waits for what a lookup found, and would run dry behind a backlog.
  if (origin === "lookup") await putFirst(tx, stored);
  return stored;
}

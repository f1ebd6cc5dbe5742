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
export function withRepeatsApart<Row extends NewMessage>(rows: Row[]): Row[] {
  const taken = new Set<string>();
  return rows.map((row) => {
    if (row.repeatId && taken.has(row.id)) return { ...row, id: row.repeatId };
    taken.add(row.id);
    return row;
  });
}

/** What the endpoints' copies of a message share. It travels once. */
type Content = Pick<NewMessage, "subjectId" | "type" | "body" | "origin" | "notificationId">;

const isSame = (a: Content, b: Content) =>
  a.body === b.body &&
  a.subjectId === b.subjectId &&
  a.type === b.type &&
  a.origin === b.origin &&
  a.notificationId === b.notificationId;

function runsOf(rows: NewMessage[]) {
  const runs: { content: Content; copies: NewMessage[] }[] = [];
  for (const row of rows) {
    const run = runs.at(-1);
    if (run && isSame(run.content, row)) run.copies.push(row);
    else runs.push({ content: row, copies: [row] });
  }
  return runs;
}

/**
 * Writes messages in the order given, skipping news that is there and ids that exist and have no `repeatId`, and counts
 * them. Each starts out ready: only the endpoint's sender decides that one must wait for another, so writing one cannot
 * race with the delivery of the last.
 */
export async function storeMessages(tx: Transaction, given: NewMessage[], background = false): Promise<number> {
  if (given.length === 0) return 0;
  const rows = withRepeatsApart(given);
  const runs = runsOf(rows);
  const shared = (name: keyof Content, type: string) =>
    arrayOf(
      runs.map(({ content }) => content[name]),
      type,
    );
  // What differs among the copies holds no space, so it travels as one text for each run.
  const own = (name: "id" | "repeatId" | "endpointId" | "newsKey") =>
    arrayOf(
      runs.map(({ copies }) => copies.map((row) => row[name] ?? "").join(" ")),
      "text",
    );
  const arbiter = sql.raw(rows.some(({ newsKey }) => newsKey) ? "" : "(id)");
  const [stored] = await tx.db.execute<{ count: number }>(sql`
    with stored as (
      insert into messages (id, endpoint_id, subject_id, type, body, created_at, origin, notification_id, news_key)
      select case when copy.repeat_id is not null and (select true from messages where id = copy.id) then copy.repeat_id else copy.id end,
        endpoint_id::uuid, subject_id, type, body, ${tx.now()}::timestamptz, origin, notification_id, news_key
      from unnest(
        ${shared("subjectId", "uuid")}, ${shared("type", "text")}, ${shared("body", "text")},
        ${shared("origin", "text")}, ${shared("notificationId", "uuid")},
        ${own("id")}, ${own("repeatId")}, ${own("endpointId")}, ${own("newsKey")}
      ) as run(subject_id, type, body, origin, notification_id, ids, repeat_ids, endpoint_ids, news_keys),
        lateral (select string_to_table(ids, ' ') as id, string_to_table(repeat_ids, ' ', '') as repeat_id,
          string_to_table(endpoint_ids, ' ') as endpoint_id, string_to_table(news_keys, ' ', '') as news_key) copy
      on conflict ${arbiter} do nothing
      returning seq, endpoint_id, subject_id
    ), lined as (
      insert into backlog (seq, endpoint_id, subject_id, background) select *, ${background}::boolean from stored
    )
    select count(*)::int from stored`);
  wake(tx, OUTBOX_DUTY);
  return stored?.count ?? 0;
}

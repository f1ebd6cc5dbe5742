import { sql, type SQL } from "drizzle-orm";
import { z } from "zod";
import type { Mode } from "@/db/columns";
import { MESSAGE_ORIGINS, type BACKLOG_STATES } from "@/db/schema/outbox";
import { mode } from "@/lib/kernel/api/fields";
import type { Context } from "@/lib/kernel/context";
import { headOfEndpoint, headOfSubject } from "../backlog";
import { ORIGINAL_TYPE } from "../envelope";
import { lastAttemptAt } from "../schedule";
import { FAILURES_BEFORE_PROBING } from "../sending/pace";

export const MESSAGE_STATES = ["queued", "retrying", "delivered", "undelivered"] as const;

export const messageLink = z.object({ id: z.string(), type: z.string() });

export const messageView = z.object({
  id: z.string().describe("Also its header `webhook-id`, or with the format `provider` `quittance-message-id`."),
  type: z.string(),
  origin: z
    .enum(MESSAGE_ORIGINS)
    .nullable()
    .describe("With the format `provider`: it was received, or was lost and then fetched or composed. Otherwise null."),
  notificationId: z.string().nullable().describe("Likewise: the notification or official record that it comes from."),
  state: z.enum(MESSAGE_STATES),
  endpoint: z.object({ id: z.string(), name: z.string(), mode, removed: z.boolean() }),
  subjectId: z.string().describe("The payment, invoice, wallet, exception or notification that it is about."),
  about: z.string().nullable().describe("That record's reference, or its provider's id. Of an exception, its title."),
  attempts: z.int(),
  lastAttemptAt: z.date().nullable(),
  lastFailure: z.string().nullable(),
  nextAttemptAt: z.date().nullable(),
  givesUpAt: z.date().nullable().describe("The earliest time of its last attempt."),
  behind: messageLink.nullable().describe("The earlier message that must leave first."),
  heldBy: z.enum(["endpoint_paused", "outbox_paused", "endpoint_down", "endpoint_removed"]).nullable(),
  expired: z.boolean().describe("Its body has outlived retention, so it cannot be replayed."),
  createdAt: z.date(),
});

export type MessageView = z.infer<typeof messageView>;

type Row = {
  seq: string;
  id: string;
  type: string;
  origin: MessageView["origin"];
  notification_id: string | null;
  subject_id: string;
  opening: string | null;
  created_at: string;
  endpoint_id: string;
  name: string;
  mode: Mode;
  held_by: MessageView["heldBy"];
  state: (typeof BACKLOG_STATES)[number] | null;
  due_at: string | null;
  rest_until: string | null;
  number: number | null;
  attempted_at: string | null;
  failure: string | null;
  behind: MessageView["behind"];
};

/** The fields that name a record come early in every body, and an original's body may be a megabyte. */
const OPENING_CHARS = 1500;

function nameIn({ opening, type, origin }: Row): string | null {
  const field = (name: string) => new RegExp(`"${name}":("(?:[^"\\\\]|\\\\.)+")`).exec(opening ?? "")?.[1];
  const quoted =
    origin || type === ORIGINAL_TYPE
      ? field("externalId")
      : (field("reference") ?? field("externalId") ?? field("subject") ?? field("title"));
  return quoted ? (JSON.parse(quoted) as string) : null;
}

function show(row: Row, now: Date): MessageView {
  const heldBy =
    row.state === null || (row.state === "undelivered" && row.held_by !== "endpoint_removed") ? null : row.held_by;
  const state = heldBy === "endpoint_removed" ? "undelivered" : (row.state ?? "delivered");
  const waits = state === "queued" || state === "retrying";
  const attempts = row.number ?? 0;
  const behind = waits ? row.behind : null;
  const scheduled = waits && !behind && heldBy !== "endpoint_paused" && heldBy !== "outbox_paused";
  const earliest = Math.max(now.getTime(), ...[row.due_at, row.rest_until].map((at) => (at ? Date.parse(at) : 0)));
  const nextAttemptAt = scheduled ? new Date(earliest) : null;
  return {
    id: row.id,
    type: row.type,
    origin: row.origin,
    notificationId: row.notification_id,
    state,
    endpoint: { id: row.endpoint_id, name: row.name, mode: row.mode, removed: row.held_by === "endpoint_removed" },
    subjectId: row.subject_id,
    about: nameIn(row),
    attempts,
    lastAttemptAt: row.attempted_at ? new Date(row.attempted_at) : null,
    lastFailure: row.failure,
    nextAttemptAt,
    givesUpAt: nextAttemptAt && lastAttemptAt(attempts, nextAttemptAt),
    behind,
    heldBy,
    expired: row.opening === null,
    createdAt: new Date(row.created_at),
  };
}

/** The messages that `keys` selects by `endpoint_id` and `seq`, newest first. */
export async function showMessages(ctx: Context, keys: SQL): Promise<(MessageView & { seq: number })[]> {
  const endpointId = sql`chosen.endpoint_id`;
  const rows = await ctx.db.execute<Row>(sql`
    select chosen.seq, chosen.endpoint_id, message.*, name, mode, rest_until, waiting.*, attempt.*,
      case when removed_at is not null then 'endpoint_removed'
        when paused then 'endpoint_paused'
        when kind = 'webhook' and (select outbox_paused from company) then 'outbox_paused'
        when failures >= ${FAILURES_BEFORE_PROBING} then 'endpoint_down' end as held_by,
      case when waiting.state is not null then (
        select json_build_object('id', head.id, 'type', head.type) from messages head
        where head.endpoint_id = ${endpointId} and head.seq <> chosen.seq and head.seq = (select case
          when strict_order then ${headOfEndpoint(endpointId)}
          else ${headOfSubject(endpointId, sql`message.subject_id`)} end)) end as behind
    from (${keys}) chosen
    join endpoints on endpoints.id = chosen.endpoint_id
    cross join lateral (
      select id, type, origin, notification_id, subject_id, created_at, left(body, ${OPENING_CHARS}) as opening from messages
      where endpoint_id = ${endpointId} and seq = chosen.seq limit 1) message
    left join lateral (select state, due_at from backlog where seq = chosen.seq limit 1) waiting on true
    left join lateral (
      select number, at as attempted_at, failure from message_attempts
      where endpoint_id = ${endpointId} and seq = chosen.seq order by number desc limit 1) attempt on true
    order by chosen.seq desc`);
  const now = ctx.now();
  return rows.map((row) => ({ ...show(row, now), seq: Number(row.seq) }));
}

// Tells a help desk or a pager of exceptions. Their events are queued in the commit that caused them.
import { sql } from "drizzle-orm";
import { z } from "zod";
import { isAnyOf } from "@/db/bulk";
import { lockNames } from "@/db/locks";
import { exceptions, type EVENT_TYPES } from "@/db/schema/exceptions";
import { exceptionNews } from "@/db/schema/teamwork";
import { transaction, type Context, type Transaction } from "@/lib/kernel/context";
import { exceptionView, selectExceptions, showException } from "@/lib/registers/exceptions/view";
import { enqueueMessages, type MessageDraft } from "@/lib/registers/outbox/enqueue";

const EVENTS_AT_A_TIME = 500;

const schema = exceptionView.extend({ url: z.string().describe("Its page in the dashboard.") });
const ON_REQUEST = "Sent only to endpoints that choose it.";

export const EXCEPTION_MESSAGES = {
  "exception.opened": { summary: `An exception was raised or reopened. ${ON_REQUEST}`, schema },
  "exception.updated": { summary: `It recurred, or got another owner, severity or due time. ${ON_REQUEST}`, schema },
  "exception.closed": { summary: `A person closed it, or its cause went away. ${ON_REQUEST}`, schema },
};

type EventType = (typeof EVENT_TYPES)[number];

const MESSAGE_OF_EVENT: Partial<Record<EventType, keyof typeof EXCEPTION_MESSAGES>> = {
  raised: "exception.opened",
  reopened: "exception.opened",
  recurred: "exception.updated",
  assigned: "exception.updated",
  rescheduled: "exception.updated",
  closed: "exception.closed",
};

/** An exception about one of these messages is not announced, or an endpoint that is down would feed itself for ever. */
const isAboutSuchMessage = sql`${exceptions.kind} = 'message_undelivered' and exists (
  select from messages where id = substring(${exceptions.link} from '^/messages/(.*)') and type like 'exception.%')`;

async function announce(tx: Transaction): Promise<boolean> {
  await lockNames(tx.db, ["exception news"]);
  const events = await tx.db.execute<{ exceptionId: string; type: EventType; revision: number }>(sql`
    with taken as (
      delete from exception_news where (event_id, exception_id) in (
        select event_id, exception_id from exception_news order by 1, 2 limit ${EVENTS_AT_A_TIME})
      returning *
    )
    select exception_id as "exceptionId", history.* from taken, lateral (
      select max(type) filter (where id = event_id) as type, count(*)::integer as revision
      from exception_events where exception_id = taken.exception_id and id <= event_id
    ) history order by event_id`);
  const named = isAnyOf(
    exceptions.id,
    events.map(({ exceptionId }) => exceptionId),
  );
  const rows = await selectExceptions(tx).where(sql`${named} and not (${isAboutSuchMessage})`);
  const byId = new Map(rows.map((selected) => [selected.row.id, selected]));
  const drafts = events.flatMap(({ exceptionId, type: event, revision }): MessageDraft[] => {
    const [type, selected] = [MESSAGE_OF_EVENT[event], byId.get(exceptionId)];
    if (!type || !selected) return [];
    const url = `${tx.settings.publicUrl}/exceptions/${exceptionId}`;
    const data = () => schema.parse({ ...showException(selected, tx.now()), url });
    const { mode, row } = selected;
    return [{ type, mode: mode ?? "live", sourceId: row.sourceId, subjectId: row.id, revision, onRequest: true, data }];
  });
  await enqueueMessages(tx, drafts, []);
  return events.length === EVENTS_AT_A_TIME;
}

export async function announceExceptions(ctx: Context): Promise<boolean> {
  const [waiting] = await ctx.db.select().from(exceptionNews).limit(1);
  return waiting ? transaction(ctx, announce) : false;
}

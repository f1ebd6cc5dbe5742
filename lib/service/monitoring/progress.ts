// Notices due work that stands still, whatever the reason, and whether or not a worker says that it is alive.
import { sql, type SQL } from "drizzle-orm";
import { perProcess, withReservedPool, type Context } from "@/lib/kernel/context";
import { later, MINUTE_MS, SECOND_MS } from "@/lib/kernel/durations";
import { readWatch } from "@/lib/oversight/alerts/silence";
import { awaitsSender } from "@/lib/registers/outbox/sending/lease";

/** Longer than any recovery takes, and short enough to be known within a minute. */
export const STANDSTILL_MS = 45 * SECOND_MS;

const headOfInbox = (now: Date, background: SQL) => sql`(
  select id || ' ' || due_at from notifications where background = ${background} and due_at <= ${now} order by due_at limit 1)`;

/** For each queue, marks that exist only while it has due work, and that change when the work moves. */
const marksAt = (now: Date) => sql`
  select 'the inbox' as queue, coalesce(${headOfInbox(now, sql`false`)}, ${headOfInbox(now, sql`true`)}) as mark
  union all
  select 'the outbox', concat_ws(' ', id, lease_id, lease_until) from endpoints where ${awaitsSender(now)}
  union all
  select 'top-ups', coalesce((select id::text from top_up_steps where kind <> 'opened' order by id desc limit 1), '')
  where (select min(next_try_at) from top_ups) <= ${now}`;

export const hasDueWork = (ctx: Context): SQL =>
  sql`exists (select from (${marksAt(ctx.now())}) marks where mark is not null)`;

const stateOf = perProcess(() => ({ firstSeen: new Map<string, Date>(), stalled: [] as string[] }));

/** Where a scheduler drives the work, it stands still between calls by design. */
async function limitMs(ctx: Context): Promise<number> {
  const { schedulerSeenAt, workerMinutes } = await readWatch(ctx);
  const betweenCallsMs = workerMinutes * MINUTE_MS;
  return schedulerSeenAt && later(schedulerSeenAt, betweenCallsMs) > ctx.now() ? betweenCallsMs : STANDSTILL_MS;
}

/** The queues that this process has seen standing still for too long. It logs when one stops, and when it goes on. */
export async function findStalls(root: Context): Promise<string[]> {
  const ctx = withReservedPool(root);
  const now = ctx.now();
  const marks = await ctx.db.execute<{ queue: string; mark: string | null }>(marksAt(now));
  const longAgo = later(now, -(await limitMs(ctx)));
  const state = stateOf(ctx);
  const seen = marks.flatMap(({ queue, mark }) =>
    mark === null ? [] : { queue, key: `${queue} ${mark}`, since: state.firstSeen.get(`${queue} ${mark}`) ?? now },
  );
  const stalled = [...new Set(seen.filter(({ since }) => since <= longAgo).map(({ queue }) => queue))];
  for (const queue of stalled)
    if (!state.stalled.includes(queue)) ctx.log.error({ queue }, "due work is standing still");
  for (const queue of state.stalled) if (!stalled.includes(queue)) ctx.log.warn({ queue }, "due work is moving again");
  Object.assign(state, { firstSeen: new Map(seen.map(({ key, since }) => [key, since])), stalled });
  return stalled;
}

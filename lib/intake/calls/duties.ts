import { and, isNull, lt, sql } from "drizzle-orm";
import { calls } from "@/db/schema/calls";
import { CALL_PROVIDERS } from "@/lib/intake/inbox/answers";
import { transaction, type Context } from "@/lib/kernel/context";
import { later, MINUTE_MS, SECOND_MS } from "@/lib/kernel/durations";
import type { Duty } from "@/lib/kernel/duty";
import { noEffects, writeEffects } from "@/lib/registers/effects/effects";
import { makeCalls, POLL_MS } from "./run";

const FAILING_AFTER_MS = 5 * MINUTE_MS;
const HAS_OPEN_CALLS = sql`(select min(due_at) from calls where due_at is not null) is not null`;

type Failing = { id: number; slug: string; count: number; note: string | null };

/** Tells a source's owner while its calls keep failing, since what waits for them is not in the books. */
async function watchCalls(ctx: Context): Promise<boolean> {
  const rows = await ctx.db.execute<Failing>(sql`
    select id, slug, count, note from sources, lateral (
      select count(*)::int, (array_agg(setbacks -> -1 ->> 'note' order by asked_at))[1] as note from calls
      where source_id = sources.id and due_at is not null and asked_at <= ${later(ctx.now(), -FAILING_AFTER_MS)}
        and (setbacks -> -1 ->> 'outcome' <> 'unknown' or case json_array_length(setbacks) when 0 then tries > 2 else subject is not null end)
    ) failing
    where count > 0 or exists (select from exceptions where key = 'calls:' || sources.id and not cause_gone)`);
  if (rows.length === 0) return false;
  const effects = noEffects();
  const fault = "Calls to the provider are failing.";
  for (const { id, slug, count, note } of rows) {
    const key = `calls:${id}`;
    const cause = `${fault} Until they are answered, what they would bring is not booked. Calls that wait: ${count}. ${note ?? "The worker stops while it makes them."}`;
    if (count === 0) effects.healed.push({ key, because: "The provider answers again." });
    else effects.raised.push({ key, kind: "calls_failing", sourceId: id, link: `/sources/${slug}`, fault, cause });
  }
  await transaction(ctx, (tx) => writeEffects(tx, effects));
  return false;
}

async function forgetSubjects(ctx: Context): Promise<boolean> {
  await ctx.db.delete(calls).where(and(isNull(calls.dueAt), lt(calls.forgetAt, ctx.now())));
  return false;
}

export const callDuties: Duty[] = [
  { name: CALL_PROVIDERS, everyMs: POLL_MS, rests: { unless: () => HAS_OPEN_CALLS }, run: makeCalls },
  { name: "watch calls", everyMs: 30 * SECOND_MS, rests: { unless: () => HAS_OPEN_CALLS }, run: watchCalls },
  { name: "forget subjects of calls", everyMs: 10 * MINUTE_MS, run: forgetSubjects },
];

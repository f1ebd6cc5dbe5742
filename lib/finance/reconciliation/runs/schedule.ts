import { and, desc, eq, isNotNull, isNull } from "drizzle-orm";
import { lockNames } from "@/db/locks";
import { reconciliations, type Reconciliation } from "@/db/schema/reconciliation";
import { sources, type Source } from "@/db/schema/sources";
import { addDays, dayOf, startOfDay } from "@/lib/kernel/calendar/days";
import { readCompany } from "@/lib/kernel/company/read";
import { transaction, type Context, type Transaction } from "@/lib/kernel/context";
import { HOUR_MS, later } from "@/lib/kernel/durations";
import { providerOf } from "@/lib/providers/registry";
import { canPull, readSettings } from "../settings";
import { askAgainIfDue } from "./asking";
import { queueRun, requeueRun } from "./start";

/** A day is pulled this long after it ends, when its last notifications have had time to arrive. */
const DELAY_MS = HOUR_MS;
const RETRY_AFTER_MS = HOUR_MS;
/** A source that got its key late is not pulled back to its first day unasked. */
const MAX_DAYS_BEFORE_FIRST = 7;

/** Nobody asked for this reconciliation, so nobody would run it again. */
export async function retryIfDue(tx: Transaction, run: Reconciliation): Promise<void> {
  if (run.status === "failed" && run.finishedAt && later(run.finishedAt, RETRY_AFTER_MS) <= tx.now())
    await requeueRun(tx, run);
}

async function scheduleSource(tx: Transaction, source: Source, timeZone: string): Promise<void> {
  await lockNames(tx.db, [`schedule:${source.id}`]);
  if (!(await readSettings(tx, source.id)).daily) return;
  const [last] = await tx.db
    .select()
    .from(reconciliations)
    .where(and(eq(reconciliations.sourceId, source.id), eq(reconciliations.occasion, "scheduled")))
    .orderBy(desc(reconciliations.to))
    .limit(1);
  // One that waits holds the next days back: with a wrong key each would ask the same.
  if (last?.status === "waiting") return askAgainIfDue(tx, last);
  if (last && last.status !== "done" && last.status !== "discarded") return retryIfDue(tx, last);

  const lagMs = providerOf(source).records?.lagMs ?? 0;
  const today = dayOf(later(tx.now(), -DELAY_MS - lagMs), timeZone);
  const firstDay = [dayOf(source.createdAt, timeZone), addDays(today, -MAX_DAYS_BEFORE_FIRST)].reduce((a, b) =>
    a > b ? a : b,
  );
  const from = last?.to ?? startOfDay(firstDay, timeZone);
  const to = startOfDay(addDays(dayOf(from, timeZone), 1), timeZone);
  if (to <= startOfDay(today, timeZone)) await queueRun(tx, { sourceId: source.id, occasion: "scheduled", from, to });
}

/** Queues each source's next whole day, one at a time, so that days which were missed are caught up in order. */
export async function scheduleDailyRuns(ctx: Context): Promise<boolean> {
  const keyed = (
    await ctx.db
      .select()
      .from(sources)
      .where(and(isNotNull(sources.sealedApiKey), isNull(sources.archivedAt)))
  ).filter(canPull);
  if (keyed.length === 0) return false;
  const { timeZone } = await readCompany(ctx);
  for (const source of keyed) await transaction(ctx, (tx) => scheduleSource(tx, source, timeZone));
  return false;
}

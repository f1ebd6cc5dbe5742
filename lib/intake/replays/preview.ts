import { count, desc, sql } from "drizzle-orm";
import { z } from "zod";
import { isOutage } from "@/db/errors";
import { ATTEMPT_OUTCOMES, notifications, type AttemptOutcome } from "@/db/schema/inbox";
import { readUnclaimed, type Claimed } from "@/lib/intake/inbox/claim";
import { previewReplay } from "@/lib/intake/inbox/replay";
import { translate } from "@/lib/intake/inbox/translate";
import type { Actor } from "@/lib/kernel/access";
import type { Context } from "@/lib/kernel/context";
import { SECOND_MS } from "@/lib/kernel/durations";
import type { TransferDraft } from "@/lib/registers/ledger/post";
import { postingView, showPosting } from "@/lib/registers/ledger/view";
import { sumTransfers } from "@/lib/registers/proposals/sum-transfers";
import { loadSources, type SourcesById } from "@/lib/registers/sources/find";
import { checkCount, chosenNotifications, MAX_NOTIFICATIONS, type ReplayChoice } from "./choice";

const MAX_REHEARSED = 20_000;
/** Picks unbooked notifications. A booked one moves money only if its source now reads it differently. */
const isUnbooked = sql<boolean>`${notifications.state} not in ('applied', 'unchanged', 'ignored')`;
const TIME_LIMIT_MS = 15 * SECOND_MS;
/** Each rehearsal locks its payments, so it is kept as short as a batch of live work. */
const BATCH = { rows: 250, bytes: 8 * 1024 * 1024 };

export const bulkPreviewView = z.object({
  count: z.int(),
  rehearsed: z
    .int()
    .describe(`How many the outcomes and the effect cover: at most ${MAX_REHEARSED}, in a bounded time.`),
  unbookedLeft: z.int().describe("Of those not rehearsed, how many are not booked yet. These are rehearsed first."),
  outcomes: z.partialRecord(z.enum(ATTEMPT_OUTCOMES), z.int()),
  effect: z.array(postingView.omit({ effectiveAt: true })).describe("Summed by kind and currency."),
  asOf: z.date(),
});

interface Item {
  id: string;
  bytes: number;
  /** Notifications with the same subject are rehearsed in one batch. */
  subject: string;
}

function inBatches(items: Item[]): string[][] {
  const batches: string[][] = [];
  let bytes = 0;
  items.forEach((item, index) => {
    const last = batches.at(-1);
    const hasRoom = last && last.length < BATCH.rows && bytes < BATCH.bytes;
    if (last && (hasRoom || items[index - 1]?.subject === item.subject)) last.push(item.id);
    else {
      batches.push([item.id]);
      bytes = 0;
    }
    bytes += item.bytes;
  });
  return batches;
}

function paymentNamedBy(notification: Claimed, sources: SourcesById): string | undefined {
  try {
    const translated = translate(notification, sources(notification.sourceId));
    const news = "reading" in translated ? translated.reading.payment : undefined;
    return news && `${notification.sourceId} ${news.id}`;
  } catch {
    // Its rehearsal fails the same way, and is counted there.
    return undefined;
  }
}

/** Rehearsals cannot see each other, so two notifications of one payment in different ones would both count it. */
async function batchedByPayment(ctx: Context, items: Item[]): Promise<string[][]> {
  const subjects = new Map<string, string | undefined>();
  for (const ids of inBatches(items)) {
    const batch = await readUnclaimed(ctx, ids);
    const sources = await loadSources(ctx, batch);
    for (const notification of batch) subjects.set(notification.id, paymentNamedBy(notification, sources));
  }
  const bySubject = new Map<string, Item[]>();
  for (const item of items) {
    const subject = subjects.get(item.id) ?? item.id;
    const together = bySubject.get(subject) ?? [];
    together.push({ ...item, subject });
    bySubject.set(subject, together);
  }
  return inBatches([...bySubject.values()].flat());
}

async function rehearseBatch(
  ctx: Context,
  ids: string[],
): Promise<{ outcomes: AttemptOutcome[]; transfers: TransferDraft[] }> {
  try {
    const { outcomes, effects } = await previewReplay(ctx, ids);
    return { outcomes: outcomes.map(({ outcome }) => outcome), transfers: effects.transfers };
  } catch (error) {
    if (isOutage(error)) throw error;
    if (ids.length === 1) return { outcomes: ["failed"], transfers: [] };
    const first = await rehearseBatch(ctx, ids.slice(0, ids.length >> 1));
    const second = await rehearseBatch(ctx, ids.slice(ids.length >> 1));
    return { outcomes: [...first.outcomes, ...second.outcomes], transfers: [...first.transfers, ...second.transfers] };
  }
}

/** Takes the pool, not a transaction, so that each batch's locks are let go before the next. */
export async function previewBulkReplay(
  ctx: Context,
  actor: Actor,
  choice: ReplayChoice,
  maxRehearsed = MAX_REHEARSED,
): Promise<z.infer<typeof bulkPreviewView>> {
  const asOf = choice.asOf ?? ctx.now();
  const where = await chosenNotifications(ctx, actor, { ...choice, asOf });
  const chosen = () =>
    ctx.db
      .select({ id: notifications.id, bytes: notifications.bodyBytes, unbooked: isUnbooked.as("unbooked") })
      .from(notifications)
      .where(where);
  const [{ total, unbooked } = { total: 0, unbooked: 0 }] = await ctx.db
    .select({ total: count(), unbooked: count(sql`nullif(unbooked, false)`) })
    .from(
      chosen()
        .limit(MAX_NOTIFICATIONS + 1)
        .as("chosen"),
    );
  checkCount(total);
  const first = await chosen().orderBy(desc(isUnbooked), notifications.id).limit(maxRehearsed);
  const unbookedIds = new Set(first.flatMap((row) => (row.unbooked ? row.id : [])));

  const outcomes: Partial<Record<AttemptOutcome, number>> = {};
  let sums: TransferDraft[] = [];
  const deadline = AbortSignal.timeout(TIME_LIMIT_MS);
  let rehearsed = 0;
  let unbookedLeft = unbooked;
  for (const ids of await batchedByPayment(
    ctx,
    first.map((row) => ({ ...row, subject: row.id })),
  )) {
    if (deadline.aborted) break;
    const result = await rehearseBatch(ctx, ids);
    rehearsed += ids.length;
    unbookedLeft -= ids.filter((id) => unbookedIds.has(id)).length;
    for (const outcome of result.outcomes) outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
    sums = sumTransfers([...sums, ...result.transfers]);
  }
  const effect = sums.map(showPosting);
  return { count: total, rehearsed, unbookedLeft: Math.max(0, unbookedLeft), outcomes, effect, asOf };
}

// Each batch reads all that was ever said about its payments. So a flood about one payment is taken out of the queue,
// where everybody would wait behind it, and is booked in a few large batches of its own.
import { v5 } from "uuid";
import { CROWD } from "@/lib/books/payments/crowd";
import { findLockedNames, type Name } from "@/lib/books/payments/load";
import { perProcess, type Context } from "@/lib/kernel/context";
import { MINUTE_MS, SECOND_MS } from "@/lib/kernel/durations";
import { groupBy } from "@/lib/kernel/grouping";
import { loadSources } from "@/lib/registers/sources/find";
import type { Outcome } from "./book-batch";
import type { Claimed } from "./claim";
import { setAsideUnder } from "./set-aside";
import { translate } from "./translate";

const FORGOTTEN_AFTER_MS = MINUTE_MS;
/** A crowd waits for a pause in the queue, but no longer than this. */
const PATIENCE_MS = 10 * SECOND_MS;

interface Crowd {
  name: Name;
  /** The lease under which its notifications wait. Every process works out the same one. */
  leaseId: string;
  metAt: number;
  /** While this process knows of some that wait. */
  waitsSince?: number;
}

const leaseOf = ({ sourceId, id }: Name): string => v5(Buffer.from(`${sourceId} ${id}`), v5.URL);

const crowdsOf = perProcess(() => new Map<string, Crowd>());

function learn(ctx: Context, names: Name[]): void {
  if (names.length <= CROWD) return;
  for (const [name, ...others] of groupBy(names, ({ sourceId, id }) => `${sourceId} ${id}`).values()) {
    if (!name || others.length < CROWD) continue;
    const leaseId = leaseOf(name);
    crowdsOf(ctx).set(leaseId, { ...crowdsOf(ctx).get(leaseId), name, leaseId, metAt: performance.now() });
  }
}

/** Leaves out those that cannot be read, which the ordinary batch deals with. */
async function namesOf(ctx: Context, batch: Claimed[]): Promise<Map<Claimed, Name>> {
  const sources = await loadSources(ctx, batch);
  const names = new Map<Claimed, Name>();
  for (const notification of batch) {
    const { sourceId } = notification;
    try {
      const translated = translate(notification, sources(sourceId));
      const id = "reading" in translated ? translated.reading.payment?.id : undefined;
      if (id !== undefined) names.set(notification, { sourceId, id });
    } catch {
      continue;
    }
  }
  return names;
}

export function learnFromBooked(ctx: Context, outcomes: Outcome[]): void {
  learn(
    ctx,
    outcomes.flatMap(({ source, facts }) => (facts?.payment ? { sourceId: source.id, id: facts.payment.id } : [])),
  );
}

/** A worker that never gets a crowd's lock meets it only this way. */
export async function learnFromLocked(ctx: Context, batch: Claimed[]): Promise<void> {
  if (batch.length > CROWD) learn(ctx, [...(await namesOf(ctx, batch)).values()]);
}

/** Sets aside those that belong to a known crowd, and gives the rest. */
export async function withoutCrowds(ctx: Context, batch: Claimed[], leaseId: string): Promise<Claimed[]> {
  const crowds = crowdsOf(ctx);
  const sourceIds = new Set([...crowds.values()].map(({ name }) => name.sourceId));
  const suspects = batch.filter(({ sourceId }) => sourceIds.has(sourceId));
  if (suspects.length === 0) return batch;
  const taken = new Set<Claimed>();
  for (const [crowd, members] of groupBy(await namesOf(ctx, suspects), ([, name]) => crowds.get(leaseOf(name)))) {
    if (!crowd) continue;
    const notifications = members.map(([notification]) => notification);
    await setAsideUnder(ctx, notifications, leaseId, crowd.leaseId);
    crowd.metAt = performance.now();
    crowd.waitsSince ??= crowd.metAt;
    for (const notification of notifications) taken.add(notification);
  }
  return batch.filter((notification) => !taken.has(notification));
}

/**
 * Gives a turn to the crowd that has waited longest, unless another worker is at it. `book` says whether it found any.
 * Gives whether there was such a turn.
 */
export async function serveCrowd(
  ctx: Context,
  { isQueueBusy }: { isQueueBusy: boolean },
  book: (leaseId: string) => Promise<boolean>,
): Promise<boolean> {
  const [crowds, now] = [crowdsOf(ctx), performance.now()];
  for (const { leaseId, metAt, waitsSince } of crowds.values())
    if (waitsSince === undefined && now - metAt > FORGOTTEN_AFTER_MS) crowds.delete(leaseId);
  const due = [...crowds.values()]
    .filter(({ waitsSince = Infinity }) => now - waitsSince >= (isQueueBusy ? PATIENCE_MS : 0))
    .sort((a, b) => (a.waitsSince ?? 0) - (b.waitsSince ?? 0));
  if (due.length === 0) return false;
  const isLocked = await findLockedNames(
    ctx,
    due.map(({ name }) => name),
  );
  const crowd = due.find(({ name }) => !isLocked(name));
  if (!crowd) return false;
  crowd.waitsSince = (await book(crowd.leaseId)) ? performance.now() : undefined;
  return true;
}

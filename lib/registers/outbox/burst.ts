// A burst of payments is booked before it is told: the senders of many endpoints would otherwise take all of the processor.
import { afterCommit, perProcess, type Context, type Transaction } from "@/lib/kernel/context";
import { SECOND_MS } from "@/lib/kernel/durations";

/** Booking writes this many in one commit only when notifications queue up and several endpoints want each. */
const BURST_MESSAGES = 1500;
const BURST_LASTS_MS = 2 * SECOND_MS;
const SHARED_PER_SECOND = 1000;
const LEAST_PER_SECOND = 50;

const burstOf = perProcess(() => ({ endsAt: 0, perSecond: Infinity }));

export function noteWritten(tx: Transaction, messages: { endpointId: string }[]): void {
  if (messages.length < BURST_MESSAGES) return;
  const endpoints = new Set(messages.map(({ endpointId }) => endpointId)).size;
  const perSecond = Math.max(Math.floor(SHARED_PER_SECOND / endpoints), LEAST_PER_SECOND);
  afterCommit(tx, () => Object.assign(burstOf(tx), { endsAt: performance.now() + BURST_LASTS_MS, perSecond }));
}

/** How many messages a second each of this process's senders may take now. */
export function allowedPerSecond(ctx: Context): number {
  const { endsAt, perSecond } = burstOf(ctx);
  return performance.now() < endsAt ? perSecond : Infinity;
}

import type { Endpoint } from "@/db/schema/outbox";
import { Bell } from "@/lib/kernel/bell";
import type { Context } from "@/lib/kernel/context";
import { SECOND_MS } from "@/lib/kernel/durations";
import { wakeUps } from "@/lib/kernel/duty";
import { OUTBOX_DUTY } from "../store";
import { leaseDueEndpoints, type Lease } from "./lease";
import { Sender } from "./sender";

export const POLL_MS = SECOND_MS;

/** Runs a sender for each endpoint that has messages due, and returns when all are done or `signal` ends them. */
export async function sendDue(ctx: Context, kinds: readonly Endpoint["kind"][], signal: AbortSignal): Promise<void> {
  const running = new Map<Sender, { endpointId: string; done: Promise<void> }>();
  const bell = new Bell();
  let ended = 0;

  function start(lease: Lease): void {
    for (const [stuck, { endpointId }] of running) if (endpointId === lease.endpointId) stuck.abandon();
    const sender = new Sender(ctx, lease);
    const done = sender
      .run()
      .catch((error: unknown) => ctx.log.error({ err: error, endpoint: lease.endpointId }, "a sender failed"))
      .then(() => {
        running.delete(sender);
        ended++;
        bell.ring();
      });
    running.set(sender, { endpointId: lease.endpointId, done });
  }

  /** A look that fails stops none of the senders that are at work. */
  async function look(): Promise<Lease[]> {
    const busy = [...running].flatMap(([sender, { endpointId }]) => (sender.isStuck() ? [] : endpointId));
    try {
      return await leaseDueEndpoints(ctx, kinds, busy);
    } catch (error) {
      if (running.size === 0) throw error;
      ctx.log.error({ err: error }, "the look for due endpoints failed, and will be tried again");
      return [];
    }
  }

  function onNewMessages(): void {
    for (const sender of running.keys()) sender.nudge();
    bell.ring();
  }

  wakeUps(ctx).on(OUTBOX_DUTY, onNewMessages);
  signal.addEventListener("abort", bell.ring);
  try {
    while (!signal.aborted) {
      const endedBefore = ended;
      for (const lease of await look()) start(lease);
      // A sender that ended meanwhile may have missed a message that came in its last moment.
      if (running.size === 0 && ended === endedBefore) return;
      await bell.sleep(POLL_MS);
    }
  } finally {
    wakeUps(ctx).off(OUTBOX_DUTY, onNewMessages);
    signal.removeEventListener("abort", bell.ring);
    for (const sender of running.keys()) sender.stop();
    await Promise.all([...running.values()].map(({ done }) => done));
  }
}

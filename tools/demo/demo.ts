import { closeContext, openContext, type Context } from "@/lib/kernel/context";
import { randomHex } from "@/lib/providers/sampling/notification";
import { historyStart, playHistory } from "./history";
import { keepTrading } from "./live";
import { addPeople } from "./set-up";
import { openStage } from "./stage";
import { createClock, createTimeline } from "./timeline";
import { openWorld } from "./world";

export interface Demo {
  /** The password of every person in the demo. It is never shown. */
  password: string;
  /** Sends traffic to the running server until `signal` ends it. */
  keepTrading(): Promise<void>;
  close(): void;
}

/** Fills the empty installation that `ctx` is on with a history that ends at its present. */
export async function openDemo(ctx: Context, signal: AbortSignal): Promise<Demo> {
  const end = ctx.now();
  const clock = createClock(historyStart(end));
  const world = await openWorld(clock.now);
  // A history that is cut short is thrown away, so its commits need not wait for the disk.
  const hasty = new URL(ctx.settings.databaseUrl);
  hasty.searchParams.set("synchronous_commit", "off");
  const past = openContext({ ...ctx.settings, databaseUrl: hasty.href }, clock);
  try {
    const password = randomHex(32);
    const keys = await addPeople(past, password);
    const timeline = createTimeline(past, clock, world.courier, signal);
    const walletIds = await playHistory(openStage(past, world, keys), timeline, end);
    clock.release();
    return {
      password,
      keepTrading: () => keepTrading(openStage(ctx, world, keys), walletIds, signal),
      close: world.close,
    };
  } catch (error) {
    world.close();
    throw error;
  } finally {
    await closeContext(past);
  }
}

// Whatever the steps did, all the evidence comes in the end. No shrinking takes it away.
import { saveMapping } from "./actions/mappings";
import { deliver } from "./actions/notifications";
import { bookFees, discard, pull, upload } from "./actions/statements";
import { TICKS } from "./model/calendar";
import type { World } from "./world";

const STAGES: Record<number, (world: World) => Promise<unknown>> = {
  async [TICKS.lastMending](world) {
    if (world.wasRemapped) await saveMapping(world, { rebook: true, approved: true });
    // A file that leaves a row out does not disprove it, so one that invents money has to be discarded.
    for (const run of world.runs) if (run.invents) await discard(world, run, "first");
  },

  async [TICKS.lastNotifications](world) {
    const { delivered, lost } = world.accounts;
    for (const event of world.events)
      if (!delivered.has(event.name) && !lost.has(event.name)) await deliver(world, event);
    // No file overrules a pull, so one that has become outdated needs another.
    if (world.runs.some(({ isFile }) => !isFile)) await pull(world);
  },

  [TICKS.lastStatement]: (world) => upload(world, "first", world.truth.layouts[0]),

  async [TICKS.lastFees](world) {
    const last = world.runs.findLast(({ isFile }) => isFile);
    if (last) await bookFees(world, last, true);
  },
};

export async function bringLastEvidence(world: World): Promise<void> {
  const stage = STAGES[world.tick];
  if (!stage) return;
  world.action = "last evidence";
  world.trace.push(`tick ${world.tick}: the last evidence`);
  await stage(world);
}

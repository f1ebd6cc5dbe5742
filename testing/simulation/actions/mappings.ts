// Mappings are spoilt and mended, and notifications replayed.
import { TICKS } from "../model/calendar";
import { mappingWith, MISTAKES, type Mistake } from "../providers/mapped";
import type { Outcome } from "../replies";
import type { World } from "../world";
import { action, chosen, GROUNDS, onPage, track } from "./action";

interface Remapping {
  mistake?: Mistake;
  rebook: boolean;
  approved: boolean;
}

export async function saveMapping(world: World, { mistake, rebook, approved }: Remapping) {
  const change = { mapping: mappingWith(mistake), reason: GROUNDS.reason, rebook };
  const saved = await world.as.admin.attempt<Outcome>("PUT", `/sources/${world.slug}/mapping`, change);
  world.wasRemapped = true;
  if (saved?.proposalId) await track(world, { who: "admin", approved }, saved.proposalId);
  return saved?.proposalId === null;
}

export const mappingActions = {
  remap: action((dice, { provider }) => {
    if (provider !== "mapped" || dice.chance(0.5)) return [];
    const tick = dice.chance(0.5) ? 0 : dice.between(1, TICKS.lastEvent);
    const step = (tick: number, mistake?: Mistake) => ({
      tick,
      mistake,
      rebook: dice.chance(0.7),
      approved: dice.chance(0.7),
    });
    const next = () =>
      step(dice.between(tick + 1, TICKS.lastEvidence), dice.chance(0.3) ? dice.pick(MISTAKES) : undefined);
    return [step(tick, dice.pick(MISTAKES)), ...dice.several(0, 2, next)];
  }, saveMapping),

  replayOne: onPage({
    usually: 0.2,
    async open(world, args) {
      const rows = await world.as[args.who].list<{ id: string }>("/notifications", { source: world.slug });
      return chosen(rows, args);
    },
    act: (world, { id }, { who }) =>
      world.as[who].attempt("POST", `/notifications/${id}/replay`, { reason: GROUNDS.reason }),
  }),

  replayAll: action(
    (dice) => (dice.chance(0.4) ? [{ tick: dice.between(3, TICKS.last) }] : []),
    (world) => world.as.second.attempt("POST", "/replays", { filter: { source: world.slug }, reason: GROUNDS.reason }),
  ),
};

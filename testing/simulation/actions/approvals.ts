// Proposals that were left waiting are decided later, in any order.
import type { World } from "../world";
import { approve, approverOf, chosen, GROUNDS, onPage, type Person } from "./action";

const waiting = async (world: World, args: Person) => chosen([...world.proposals], args);

export const approvalActions = {
  approveLater: onPage({
    usually: 2,
    args: (dice) => ({ previews: dice.chance(0.6) }),
    async open(world, args) {
      const proposal = await waiting(world, args);
      if (!proposal || !args.previews) return proposal && { proposal, digest: undefined };
      const path = `/approvals/${proposal.id}/preview`;
      return { proposal, digest: (await approverOf(world, proposal).attempt<{ digest: string }>("GET", path))?.digest };
    },
    act: (world, { proposal, digest }) => approve(world, proposal, digest),
  }),

  decline: onPage({
    usually: 0.2,
    open: waiting,
    async act(world, proposal, { who }) {
      const declined = await world.as[who].attempt("POST", `/approvals/${proposal.id}/decline`, {
        reason: GROUNDS.reason,
      });
      return declined && world.proposals.delete(proposal);
    },
  }),
};

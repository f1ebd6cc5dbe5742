// What actions are made of. To add one, define it in a file of this folder and name the file in `all.ts`.
import type { Fields } from "../client";
import { TICKS } from "../model/calendar";
import { cents, decimal } from "../model/cents";
import type { Dice } from "../model/dice";
import type { Truth } from "../model/truth";
import type { Outcome, Posting } from "../replies";
import type { Proposal, Who, World } from "../world";

export const GROUNDS = { reason: "As the simulation has it", evidence: "The simulation's seed" };

export interface Action<Args = object> {
  /** Its steps in one history. They are plain data, and must still make sense when other steps are taken out. */
  plan(dice: Dice, truth: Truth): (Args & { tick: number })[];
  /** Gives something truthy if it took effect. A step with nothing to act on does nothing. */
  act(world: World, args: Args): Promise<unknown>;
}

export const action = <Args>(plan: Action<Args>["plan"], act: Action<Args>["act"]): Action<Args> => ({ plan, act });

export interface Person {
  who: Who;
  /** Which row of a list they choose. */
  row: number;
  /** When they opened the page that they act on. Just now, if absent. */
  sawAt?: number;
  /** The other person approves at once. */
  approved: boolean;
}

export function person(dice: Dice, last = TICKS.last): Person & { tick: number } {
  const tick = dice.between(3, last);
  return {
    tick,
    who: dice.chance(0.5) ? "first" : "second",
    row: dice.between(0, 11),
    sawAt: dice.chance(0.3) ? Math.max(tick - dice.between(1, 6), 0) : undefined,
    approved: dice.chance(0.65),
  };
}

export const chosen = <T>(rows: readonly T[], { row }: Pick<Person, "row">): T | undefined => rows[row % rows.length];

/** An action of a person in finance, on a page that they may have opened some ticks before. */
export interface PageAction<Args = object, Page = unknown> extends Action<Args & Person> {
  open(world: World, args: Args & Person): Promise<Page | undefined>;
}

export function onPage<Args extends object, Page>(definition: {
  /** The mean number of steps in a history. */
  usually: number;
  /** The last tick at which it is done. */
  until?: number;
  args?: (dice: Dice, truth: Truth) => Args;
  /** Gives undefined if the page offers nothing to do. */
  open(world: World, args: Args & Person): Promise<Page | undefined>;
  act(world: World, page: Page, args: Args & Person): Promise<unknown>;
}): PageAction<Args, Page> {
  const { usually, until, args, open, act } = definition;
  return {
    plan: (dice, truth) => dice.about(usually, () => ({ ...person(dice, until), ...(args?.(dice, truth) as Args) })),
    open,
    async act(world, step) {
      const page = (world.pages.get(step) as Page | undefined) ?? (await open(world, step));
      return page && act(world, page, step);
    },
  };
}

/** Now and then a part of an amount, or more than it. */
export const percent = (dice: Dice): number | undefined =>
  dice.chance(0.4) ? dice.pick([25, 50, 50, 150]) : undefined;

export const percentOf = (amount: string | null, share: number | undefined): string | undefined =>
  share === undefined ? undefined : decimal(Math.ceil((cents(amount) * share) / 100));

export const approverOf = (world: World, { by }: Proposal) => world.as[by === "first" ? "second" : "first"];

export async function approve(world: World, proposal: Proposal, digest?: string): Promise<boolean> {
  const { id } = proposal;
  const approved = await approverOf(world, proposal).attempt<{ effect: Posting[] }>(
    "POST",
    `/approvals/${id}/approve`,
    { digest },
  );
  if (!approved) return false;
  world.proposals.delete(proposal);
  world.done.push(proposal.action);
  proposal.onApproved(approved.effect, id);
  return true;
}

/** Keeps a proposal for a later step to approve or decline, unless it is approved at once. */
export async function track(
  world: World,
  { who, approved }: { who: Proposal["by"]; approved: boolean },
  id: string,
  onApproved: Proposal["onApproved"] = () => {},
): Promise<void> {
  const proposal = { id, by: who, action: world.action, onApproved };
  world.proposals.add(proposal);
  if (approved) await approve(world, proposal);
}

/** Gives true if it took effect without a second person. A proposal counts when it is approved. */
export async function propose(
  world: World,
  by: Person,
  path: string,
  body: Fields,
  onApproved?: Proposal["onApproved"],
) {
  const outcome = await world.as[by.who].attempt<Outcome>("POST", path, { ...GROUNDS, ...body });
  if (outcome?.proposalId) await track(world, by, outcome.proposalId, onApproved);
  return outcome?.proposalId === null;
}

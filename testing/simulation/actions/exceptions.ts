// What finance does about exceptions and gaps.
import { cents, sum } from "../model/cents";
import type { Dice } from "../model/dice";
import type { Truth } from "../model/truth";
import type { Exception, Gap, Posting } from "../replies";
import type { World } from "../world";
import { chosen, GROUNDS, onPage, percent, percentOf, propose, type Person } from "./action";
import { mendedBody } from "./notifications";

/** The product's own order rests on ids, which differ from run to run. */
const inOrder = (rows: Exception[]) => {
  const place = ({ kind, amount, cause }: Exception) => `${kind} ${amount} ${cause}`;
  return rows.toSorted((a, b) => place(a).localeCompare(place(b)));
};

type Place = { invoice?: string };

const place = (dice: Dice, { invoices }: Truth): Place => ({
  invoice: dice.chance(0.35) ? dice.pick(invoices)?.name : undefined,
});

/** Those of the invoice, or else of the source. */
async function exceptionsOn(world: World, args: Place & Person, filter: Record<string, string> = {}) {
  const invoice = world.invoice(args.invoice);
  const about: Record<string, string> = invoice ? { invoice: invoice.id } : { source: world.slug };
  const rows = await world.as[args.who].list<Exception>("/exceptions", { status: "open", ...about, ...filter });
  return rows.length > 0 ? inOrder(rows) : undefined;
}

const oneException = async (world: World, args: Place & Person, filter?: Record<string, string>) =>
  chosen((await exceptionsOn(world, args, filter)) ?? [], args);

async function oneGap(world: World, args: Person) {
  const gaps = await world.as[args.who].list<Gap>("/gaps", { source: world.slug, status: "open" });
  const place = ({ externalId, kind }: Gap) => `${externalId} ${kind}`;
  return chosen(
    gaps.toSorted((a, b) => place(a).localeCompare(place(b))),
    args,
  );
}

export const adjustmentOf = (world: World, about: string[]) => (effect: Posting[], proposalId: string) =>
  world.accounts.decide({ kind: "adjustment", proposalId, about, amount: sum(effect, ({ amount }) => cents(amount)) });

const subjectsOf = (exceptions: Exception[]) => exceptions.flatMap(({ id, invoiceId }) => [id, invoiceId ?? id]);

const kind = (dice: Dice) => (dice.chance(0.5) ? "adjustment" : "write_off");

/** A person who closes an exception accepts the amount at which it is then shown as closed. */
async function noteAccepted(world: World, id: string): Promise<true> {
  const { amount } = await world.as.first.call<Exception>("GET", `/exceptions/${id}`);
  world.accounts.accept(id, cents(amount));
  return true;
}

export async function closeAll(world: World, who: Person["who"], exceptions: Exception[]) {
  const open = [];
  for (const { id } of exceptions) open.push(await world.as[who].call<Exception>("GET", `/exceptions/${id}`));
  const ids = exceptions.map(({ id }) => id);
  const closed = await world.as[who].attempt("POST", "/exceptions/close", { ids, resolution: "accepted", ...GROUNDS });
  for (const { id, status, amount } of closed ? open : [])
    if (status === "open") world.accounts.accept(id, cents(amount));
  return closed;
}

export const exceptionActions = {
  adjust: onPage({
    usually: 3.5,
    args: (dice, truth) => ({ ...place(dice, truth), kind: kind(dice), percent: percent(dice) }),
    open: (world, args) => oneException(world, args, args.row % 3 > 0 && !args.invoice ? { kind: "gap" } : {}),
    act(world, exception, args) {
      const terms = { kind: args.kind, amount: percentOf(exception.amount, args.percent) };
      return propose(
        world,
        args,
        `/exceptions/${exception.id}/adjust`,
        terms,
        adjustmentOf(world, subjectsOf([exception])),
      );
    },
  }),

  adjustAll: onPage({
    usually: 0.25,
    args: (dice) => ({ kind: kind(dice) }),
    open: (world, args) => exceptionsOn(world, args, { kind: "gap" }),
    act(world, exceptions, args) {
      const terms = { kind: args.kind, ids: exceptions.map(({ id }) => id) };
      return propose(world, args, "/exceptions/adjust", terms, adjustmentOf(world, subjectsOf(exceptions)));
    },
  }),

  close: onPage({
    usually: 0.6,
    args: (dice, truth) => ({ ...place(dice, truth), resolution: dice.pick(["accepted", "resolved", "dismissed"]) }),
    open: (world, args) => oneException(world, args),
    act: async (world, { id }, { who, resolution }) =>
      (await world.as[who].attempt("POST", `/exceptions/${id}/close`, { resolution, ...GROUNDS })) &&
      noteAccepted(world, id),
  }),

  reopen: onPage({
    usually: 0.3,
    args: place,
    open: (world, args) => oneException(world, args, { status: "closed" }),
    async act(world, { id }, { who }) {
      const reopened = await world.as[who].attempt("POST", `/exceptions/${id}/reopen`, { reason: GROUNDS.reason });
      if (reopened) world.accounts.accepted.delete(id);
      return reopened;
    },
  }),

  correct: onPage({
    usually: 0.6,
    async open(world, args) {
      const exception = await oneException(world, args, { kind: "invalid_data" });
      if (!exception) return undefined;
      const path = `/notifications/${exception.notificationId}`;
      const body = mendedBody(world, (await world.as[args.who].call<{ externalId: string }>("GET", path)).externalId);
      return body === undefined ? undefined : { id: exception.id, body };
    },
    act: (world, { id, body }, args) => propose(world, args, `/exceptions/${id}/correct`, { body }),
  }),

  apply: onPage({
    usually: 3,
    open: oneGap,
    act: (world, { id }, args) => propose(world, args, `/gaps/${id}/apply`, {}),
  }),

  applyAll: onPage({
    usually: 0.3,
    open: async (world, args) => chosen(world.runs, args),
    act: (world, { id }, args) => propose(world, args, "/gaps/apply", { reconciliationId: id }),
  }),

  accept: onPage({
    usually: 0.4,
    open: oneGap,
    async act(world, { id, exception }, { who }) {
      const accepted = await world.as[who].attempt<{ count: number }>("POST", "/gaps/accept", {
        ids: [id],
        ...GROUNDS,
      });
      return accepted?.count && noteAccepted(world, exception.id);
    },
  }),
};

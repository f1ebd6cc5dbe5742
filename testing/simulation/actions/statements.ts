// Official records: files that are right, partial or wrong, pulls, and what people do with a reconciliation.
import { FormData } from "undici";
import { BadReply } from "../client";
import { happenedAt, RANGE, TICKS } from "../model/calendar";
import { decimal } from "../model/cents";
import { flawed, FLAWS, MADE_UP, trueRows, type Flaw } from "../model/rows";
import { CURRENCY, TROUBLED, type LayoutName } from "../model/truth";
import { TRAITS } from "../model/traits";
import { LAYOUTS } from "../providers/layouts";
import type { Outcome } from "../replies";
import type { Run, Who, World } from "../world";
import { action, chosen, GROUNDS, onPage, person, propose, track, type Person } from "./action";

function fileOf(world: World, layout: LayoutName, { flaw, of }: Flaw): string | undefined {
  const rows = trueRows(world.truth, world.tick).flatMap((row) => {
    if (!flaw || row.name !== of) return row;
    world.accounts.misreported.add(flaw === "made up" ? MADE_UP : (row.payment ?? row.name));
    return flawed(row, flaw);
  });
  const lines = rows.map((row) => LAYOUTS[layout].cells(row, world)).filter((cells) => cells !== undefined);
  return lines[0] && [Object.keys(lines[0]), ...lines.map(Object.values)].map((cells) => cells.join()).join("\n");
}

function inventedIn({ truth }: World, layout: LayoutName, { flaw, of }: Flaw): string | undefined {
  if (flaw === "made up") return MADE_UP;
  return layout !== truth.layouts[0] && (flaw === "refunded" || flaw === "unpaid") ? of : undefined;
}

export async function upload(world: World, who: Who, layout: LayoutName, flaw: Flaw = {}) {
  const text = fileOf(world, layout, flaw);
  if (!text) return false;
  const { mapping } = LAYOUTS[layout];
  const fields = { source: world.slug, ...RANGE, ...(mapping && { mapping: JSON.stringify(mapping) }) };
  const form = new FormData();
  for (const [name, value] of Object.entries(fields)) form.set(name, value);
  form.set("file", new Blob([text]), "statement.csv");
  world.trace.push(...text.split("\n").map((line) => `| ${line}`));
  const { id } = await world.as[who].call<{ id: string }>("POST", "/reconciliations", form);
  const wholeAt = layout === world.truth.layouts[0] ? world.tick : undefined;
  return world.runs.push({ id, by: who, isFile: true, wholeAt, invents: inventedIn(world, layout, flaw) });
}

export async function pull(world: World) {
  const { id } = await world.as.first.call<{ id: string }>("POST", "/reconciliations", {
    source: world.slug,
    ...RANGE,
  });
  return world.runs.push({ id, by: "first" });
}

export async function discard(world: World, run: Run, who: Who) {
  const discarded = await world.as[who].attempt("POST", `/reconciliations/${run.id}/discard`, {
    reason: GROUNDS.reason,
  });
  if (discarded) run.invents = run.wholeAt = undefined;
  return discarded;
}

/** Finds the proposal to book what only a run's file states, or makes it anew. */
export async function bookFees(world: World, run: Run, approved: boolean) {
  const client = world.as[run.by];
  const path = `/reconciliations/${run.id}`;
  const { bookings, error } = await client.call<{ bookings: string | null; error: string | null }>("GET", path);
  if (error) throw new BadReply(`A reconciliation failed: ${error}`);
  if (!bookings) return;
  const waiting = await client.list<{ id: string; kind: string }>("/approvals", { link: path, status: "pending" });
  const id =
    waiting.find(({ kind }) => kind === "book_statement_fees")?.id ??
    (await client.attempt<Outcome>("POST", `${path}/book`, GROUNDS))?.proposalId;
  if (id) await track(world, { who: run.by, approved }, id);
}

const someRun = async (world: World, args: Person) => chosen(world.runs, args);

export const statementActions = {
  upload: action(
    (dice, truth) =>
      dice.several(1, dice.chance(0.5) ? 2 : 1, () => {
        const { tick, who } = person(dice, TICKS.lastEvidence - 4);
        const rows = trueRows(truth, tick);
        const row = dice.pick(dice.chance(0.5) ? rows.filter(({ payment }) => payment === TROUBLED) : rows);
        const flaw = row && dice.chance(0.75) ? { flaw: dice.pick(FLAWS), of: row.name } : {};
        return { tick, who, layout: dice.pick(truth.layouts) ?? truth.layouts[0], ...flaw };
      }),
    (world, { who, layout, ...flaw }) => upload(world, who, layout, flaw),
  ),

  // These two change which evidence stands, so they end before the last evidence comes.
  discard: onPage({
    usually: 0.25,
    until: TICKS.lastEvidence,
    open: someRun,
    act: (world, run, { who }) => discard(world, run, who),
  }),

  readAgain: onPage({
    usually: 0.15,
    until: TICKS.lastEvidence,
    open: someRun,
    act: (world, { id }, { who }) => world.as[who].attempt("POST", `/reconciliations/${id}/retry`, {}),
  }),

  pull: action(
    (dice, { provider }) =>
      dice.several(0, provider === "mapped" ? 0 : 1, () => ({ tick: dice.between(3, TICKS.last - 1) })),
    pull,
  ),

  bookFees: onPage({ usually: 0.7, open: someRun, act: (world, run, { approved }) => bookFees(world, run, approved) }),

  sign: onPage({
    usually: 0.3,
    async open(world, args) {
      const run = chosen(world.runs, args);
      const seen =
        run && (await world.as[args.who].attempt<{ digest: string }>("GET", `/reconciliations/${run.id}/standing`));
      return seen && { id: run.id, digest: seen.digest };
    },
    async act(world, { id, digest }, { who }) {
      const path = `/reconciliations/${id}`;
      if (!(await world.as[who].attempt("POST", `${path}/sign`, { digest }))) return false;
      for (const signed of [path, `${path}/gaps`])
        world.accounts.signed.set(signed, await world.as[who].call("GET", signed));
      return true;
    },
  }),

  recordPayout: onPage({
    usually: 0.3,
    // Where statements or pulls list payouts, nobody records one.
    open: async ({ truth }) =>
      truth.layouts[0] === "plain" && !TRAITS[truth.provider].pullsPayouts ? { amount: 4200 } : undefined,
    async act(world, { amount }, args) {
      const day = happenedAt(args.row).toISOString().slice(0, 10);
      const payout = { source: world.slug, amount: decimal(amount), currency: CURRENCY, day, reference: "bank" };
      return propose(world, args, "/ledger/transfers", payout, () => {
        world.accounts.paidOut += amount;
      });
    },
  }),
};

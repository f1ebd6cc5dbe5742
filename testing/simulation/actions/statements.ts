// Official records: files that are right, partial or wrong, pulls, and what people do with a reconciliation.
import { FormData } from "undici";
import { happenedAt, RANGE, TICKS } from "../model/calendar";
import { decimal } from "../model/cents";
import { CURRENCY, figuresOf } from "../model/truth";
import type { Outcome } from "../replies";
import type { Who, World } from "../world";
import { action, chosen, GROUNDS, onPage, person, propose, track, type Person } from "./action";

const FLAWS = ["left out", "more", "less", "fee", "refunded", "twice", "made up", "unpaid"] as const;
export const MADE_UP = "p0";

interface Flaw {
  flaw?: (typeof FLAWS)[number];
  payment?: string;
}

function rowsOf(world: World, { flaw, payment: flawed }: Flaw) {
  const live = world.truth.payments.filter(({ outcome, tick }) => outcome !== "test" && tick <= world.tick);
  return live.flatMap((payment) => {
    const { fee, refunded } = figuresOf(payment, world.tick);
    const { name: id, amount, outcome: status } = payment;
    const [date, reference] = [happenedAt(payment.tick).toISOString(), world.reference(payment.invoice) ?? ""];
    const row = { id, amount, status, date, refunded, fee, reference };
    if (!flaw || id !== flawed) return [row];
    world.accounts.misreported.add(flaw === "made up" ? MADE_UP : id);
    return {
      "left out": [],
      more: [{ ...row, amount: amount + 2000 }],
      less: [{ ...row, amount: amount - 700 }],
      fee: [{ ...row, fee: fee + 180 }],
      refunded: [{ ...row, refunded: refunded > 0 ? 0 : 900 }],
      twice: [row, row],
      "made up": [row, { ...row, id: MADE_UP, reference: "" }],
      unpaid: [{ ...row, status: status === "paid" ? "failed" : "paid" }],
    }[flaw];
  });
}

export async function upload(world: World, who: Who, flaw: Flaw = {}) {
  const lines = rowsOf(world, flaw).map(({ id, amount, status, date, refunded, fee, reference }) =>
    [id, decimal(amount), CURRENCY, status, date, decimal(refunded), decimal(fee), reference].join(),
  );
  // A file without rows would be refused.
  const unpaid = `unpaid,1.00,${CURRENCY},pending,${happenedAt(0).toISOString()},0.00,0.00,`;
  const text = ["id,amount,currency,status,date,refunded,fee,reference", ...lines, unpaid].join("\n");
  const form = new FormData();
  for (const [name, value] of Object.entries({ source: world.slug, ...RANGE })) form.set(name, value);
  form.set("file", new Blob([text]), "statement.csv");
  world.trace.push(`the file has ${lines.join(" | ")}`);
  const { id } = await world.as[who].call<{ id: string }>("POST", "/reconciliations", form);
  return world.runs.push({ id, by: who, isFile: true });
}

/** Finds the proposal to book what only a run's file states, or makes it anew. */
export async function bookFees(world: World, run: World["runs"][number], approved: boolean) {
  const client = world.as[run.by];
  const path = `/reconciliations/${run.id}`;
  if (!(await client.call<{ bookings: string | null }>("GET", path)).bookings) return;
  const waiting = await client.list<{ id: string; kind: string }>("/approvals", { link: path, status: "pending" });
  const id =
    waiting.find(({ kind }) => kind === "book_statement_fees")?.id ??
    (await client.attempt<Outcome>("POST", `${path}/book`, GROUNDS))?.proposalId;
  if (id) await track(world, { who: run.by, approved }, id);
}

const someRun = async (world: World, args: Person) => chosen(world.runs, args);

export const statementActions = {
  upload: action(
    (dice, { payments }) =>
      dice.several(1, dice.chance(0.5) ? 2 : 1, () => {
        const { tick, who } = person(dice, 3, TICKS.lastEvidence - 4);
        const flaw = dice.chance(0.6) ? { flaw: dice.pick(FLAWS), payment: dice.pick(payments)?.name } : {};
        return { tick, who, ...flaw };
      }),
    (world, { who, ...flaw }) => upload(world, who, flaw),
  ),

  pull: action(
    (dice, { provider }) =>
      dice.several(0, provider === "mapped" ? 0 : 1, () => ({ tick: dice.between(3, TICKS.last - 1) })),
    async (world) => {
      const { id } = await world.as.first.call<{ id: string }>("POST", "/reconciliations", {
        source: world.slug,
        ...RANGE,
      });
      return world.runs.push({ id, by: "first" });
    },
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
    usually: 0.1,
    open: async () => ({ amount: 4200 }),
    async act(world, { amount }, args) {
      const day = happenedAt(args.row).toISOString().slice(0, 10);
      const payout = { source: world.slug, amount: decimal(amount), currency: CURRENCY, day, reference: "bank" };
      return propose(world, args, "/ledger/transfers", payout, () => {
        world.accounts.paidOut += amount;
      });
    },
  }),
};

// Invoices, overlapping bank statements, their approvals and people's matches, in any order.
import { FormData } from "undici";
import {
  BANK_DAYS,
  bankOf,
  inventLines,
  PAYER,
  textOf,
  type BankAccounts,
  type BankInvoice,
  type TrueLine,
} from "../model/bank";
import { TICKS } from "../model/calendar";
import { decimal } from "../model/cents";
import type { Outcome } from "../replies";
import type { Who, World } from "../world";
import { action, GROUNDS } from "./action";

type Step = { who: Who } & (
  | { does: "bill"; invoice: BankInvoice }
  | { does: "upload"; all: TrueLine[]; days: string[] }
  | { does: "approve" | "discard" | "match"; row: number }
);

function statementFile({ slug }: World, all: TrueLine[], days: string[], lines: TrueLine[]): string {
  const [first = "", last = ""] = [days[0], days.at(-1)];
  const short = (day: string) => day.slice(2).replaceAll("-", "");
  const figure = (amount: number) => decimal(Math.abs(amount)).replace(".", ",");
  const balance = (day: string, isIn: (line: TrueLine) => boolean) =>
    `C${short(day)}CHF${figure(all.filter(isIn).reduce((sum, { amount }) => sum + amount, 100_000))}`;
  const mark = ({ kind, amount }: TrueLine) => (kind === "return" ? "RC" : amount < 0 ? "D" : "C");
  return [
    `:20:SIM\n:25:${slug}\n:60F:${balance(first, ({ day }) => day < first)}`,
    ...lines.map(
      (line) => `:61:${short(line.day)}${mark(line)}${figure(line.amount)}NTRFNONREF\n:86:${textOf(line, slug)}`,
    ),
    `:62F:${balance(last, ({ day }) => day <= last)}`,
  ].join("\n");
}

async function approveAs(world: World, by: Who, id: string | null | undefined): Promise<unknown> {
  const other = world.as[by === "first" ? "second" : "first"];
  const preview = id ? await other.attempt<{ digest: string }>("GET", `/approvals/${id}/preview`) : undefined;
  return preview && other.attempt("POST", `/approvals/${id}/approve`, { digest: preview.digest });
}

/** Gives something truthy if it took effect, at once or by the other person's approval. */
async function carryOut(world: World, who: Who, path: string, fields = {}): Promise<unknown> {
  const outcome = await world.as[who].attempt<Outcome>("POST", path, { ...GROUNDS, ...fields });
  return outcome?.proposalId ? approveAs(world, who, outcome.proposalId) : outcome;
}

async function matchByHand(world: World, who: Who, { id, lines }: BankAccounts["statements"][number]) {
  const { invoices, decided } = bankOf(world);
  const waiting = await world.as[who].list<{ id: string; text: string }>("/bank-lines", {
    statement: id,
    state: "unmatched",
  });
  const truth = lines.find(({ kind, pays }) => kind === "unnamed" && pays.every(({ name }) => invoices.has(name)));
  const line = truth && waiting.find(({ text }) => text === textOf(truth, world.slug));
  if (!truth || !line) return false;
  const shares = truth.pays.map(({ name, amount }) => ({
    kind: "invoice",
    id: invoices.get(name),
    amount: decimal(amount),
  }));
  return (await carryOut(world, who, `/bank-lines/${line.id}/match`, { shares })) && decided.add(line.id);
}

async function act(world: World, step: Step): Promise<unknown> {
  const [bank, { as }] = [bankOf(world), world];
  if (step.does === "bill") {
    const { name, amount } = step.invoice;
    const terms = {
      reference: world.reference(name),
      amount: decimal(amount),
      currency: "CHF",
      mode: "live",
      customer: PAYER,
    };
    return bank.invoices.set(name, (await as.admin.call<{ id: string }>("POST", "/invoices", terms)).id);
  }
  if (step.does === "upload") {
    const { all, days, who } = step;
    const lines = all.filter(({ day }) => days.includes(day));
    const form = new FormData();
    form.set("file", new Blob([statementFile(world, all, days, lines)]), "statement.sta");
    const { id, repeated } = await as[who].call<{ id: string; repeated: boolean }>("POST", "/bank-statements", form);
    return !repeated && bank.statements.push({ id, by: who, days, lines });
  }
  const statement = bank.statements[step.row % bank.statements.length];
  if (!statement) return false;
  const path = `/bank-statements/${statement.id}`;
  if (step.does === "match") return matchByHand(world, step.who, statement);
  if (step.does === "approve")
    return approveAs(world, statement.by, (await as.admin.call<Outcome>("GET", path)).proposalId);
  return (
    (await carryOut(world, step.who, `${path}/discard`)) &&
    bank.statements.splice(bank.statements.indexOf(statement), 1)
  );
}

export const bankActions = {
  bank: action<Step>((dice) => {
    if (!dice.chance(0.4)) return [];
    const all = inventLines(dice);
    const when = (first: number, last: number) => ({
      tick: dice.between(first, last),
      who: dice.pick<Who>(["first", "second"]) ?? "first",
    });
    const invoices = new Set(all.flatMap(({ pays }) => pays));
    const onRow = (does: "approve" | "discard" | "match", least: number, most: number) =>
      dice.several(least, most, () => ({ ...when(6, TICKS.last), does, row: dice.between(0, 11) }));
    return [
      ...[...invoices]
        .filter(() => dice.chance(0.9))
        .map((invoice) => ({ ...when(0, 18), does: "bill" as const, invoice })),
      ...dice.several(2, 4, () => {
        const first = dice.between(0, BANK_DAYS.length - 1);
        return {
          ...when(1, 20),
          does: "upload" as const,
          all,
          days: BANK_DAYS.slice(first, dice.between(first, BANK_DAYS.length) + 1),
        };
      }),
      ...onRow("approve", 3, 7),
      ...onRow("discard", 0, 1),
      ...onRow("match", 1, 2),
    ];
  }, act),
};

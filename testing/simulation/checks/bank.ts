// Each line that a standing statement lists is there once, is matched as the truth has it, and is booked once approved.
import { bankOf, textOf, type TrueLine } from "../model/bank";
import { cents, sum } from "../model/cents";
import type { Check } from "./books";

interface Line {
  id: string;
  statementId: string;
  bookedOn: string;
  amount: string;
  text: string;
  state: string;
}

export const checkBank: Check = async function* (world) {
  const [bank, { slug }, { admin }] = [bankOf(world), world, world.as];
  const days = new Map(
    bank.statements.flatMap(({ days, lines }) => days.map((day) => [day, lines.filter((line) => line.day === day)])),
  );
  const listed = [...days.values()].flat();
  const account = (await admin.list<{ id: string; number: string }>("/bank-accounts")).find(
    ({ number }) => number === slug,
  );
  const lines = account ? await admin.list<Line>("/bank-lines", { account: account.id }) : [];
  const lineOf = (truth: TrueLine) =>
    lines.find(({ text, amount }) => text === textOf(truth, slug) && cents(amount) === truth.amount);
  const transferOf = ({ pays }: TrueLine) =>
    listed.find((line) => line.amount > 0 && line.pays[0]?.name === pays[0]?.name);

  function stateOf(truth: TrueLine): string {
    const transfer = transferOf(truth);
    if (truth.kind === "other") return "aside";
    if (truth.kind === "return") return transfer && stateOf(transfer) === "payment" ? "return" : "unmatched";
    const isPlaced =
      truth.kind === "unnamed"
        ? bank.decided.has(lineOf(truth)?.id ?? "")
        : truth.pays.every(({ name }) => bank.invoices.has(name));
    return isPlaced ? "payment" : "unmatched";
  }
  const shown = lines
    .map(({ bookedOn, amount, text, state }) => `${bookedOn} ${cents(amount)} ${text} ${state}`)
    .sort();
  const expected = listed.map((line) => `${line.day} ${line.amount} ${textOf(line, slug)} ${stateOf(line)}`).sort();
  if (shown.join() !== expected.join()) {
    yield {
      kind: "the bank's lines are wrong",
      detail: `They are ${shown.join("; ")}, and truly ${expected.join("; ")}.`,
    };
    return;
  }

  const approved = new Set<string | undefined>();
  for (const { id } of bank.statements)
    if ((await admin.call<{ approval: string }>("GET", `/bank-statements/${id}`)).approval === "approved")
      approved.add(id);
  const isBooked = (truth: TrueLine | undefined) =>
    truth && stateOf(truth) !== "unmatched" && approved.has(lineOf(truth)?.statementId);
  const booked = listed.filter((truth) => isBooked(truth) && isBooked(transferOf(truth)));
  for (const [name, id] of bank.invoices) {
    const due = sum(
      booked,
      ({ pays, amount }) => Math.sign(amount) * (pays.find((invoice) => invoice.name === name)?.amount ?? 0),
    );
    const { paid } = await admin.call<{ paid: string }>("GET", `/invoices/${id}`);
    if (cents(paid) !== due)
      yield {
        kind: "transfers gave an invoice the wrong money",
        detail: `${name} has ${paid}, and should have ${due} cents.`,
      };
  }
};

// Each payout that nothing misreported is one record, and one that failed has reached a person.
import { cents } from "../model/cents";
import type { Check } from "./books";

interface Payout {
  id: string;
  externalId: string;
  amount: string;
  status: string;
}

export const checkPayouts: Check = async function* (world, { exceptions }) {
  const { truth, accounts } = world;
  if (truth.layouts[0] === "plain" || truth.movements.some(({ name }) => accounts.misreported.has(name))) return;
  const records = await world.as.admin.list<Payout>("/payouts", { source: world.slug });
  // A statement that was discarded may have left one taken out, which its gap then owns up to.
  if (exceptions.some(({ cause }) => /^The payout .* (?:lists it|according to)/.test(cause))) return;
  const shown = records.map(({ amount, status }) => `${cents(amount)} ${status === "failed"}`).sort();
  const real = truth.movements.filter(({ kind }) => kind === "payout");
  const expected = real.map(({ amount, undoneAt }) => `${amount} ${undoneAt !== undefined}`).sort();
  if (shown.join() !== expected.join())
    yield { kind: "the payouts' records are wrong", detail: `They are ${shown.join()}, and truly ${expected.join()}.` };

  // One that a later payout has followed needs nobody.
  const last = real.toSorted((a, b) => a.tick - b.tick).at(-1);
  if (
    last?.undoneAt &&
    !exceptions.some(({ kind, amount }) => kind === "payout_failed" && cents(amount) === last.amount)
  )
    yield { kind: "a payout failed and nobody was told", detail: `${last.name} has no exception.` };
};

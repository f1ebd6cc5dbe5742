// Takes away from a failing history all that it can do without and still fail in the same way.
import type { History } from "./history";

type Cut = (history: History) => History;

const without = <T>(items: T[], isGone: (item: T) => boolean) => items.filter((item) => !isGone(item));

/** Each cut names what it takes, so that several can be made in any order. */
function cutsOf({ truth, steps }: History): Cut[] {
  const fromTruth = (name: string): Cut => {
    const isGone = (record: { name: string }) => record.name === name;
    const isAbout = (step: object) => Object.values(step).some((value) => String(value).startsWith(name));
    return (history) => {
      const { payments, movements, invoices, wallets } = history.truth;
      const left = without(payments, isGone).map((payment) => ({ ...payment, parts: without(payment.parts, isGone) }));
      const truth = {
        ...history.truth,
        payments: left,
        movements: without(movements, isGone),
        invoices: without(invoices, isGone),
        wallets: without(wallets, isGone),
      };
      return { ...history, truth, steps: without(history.steps, isAbout) };
    };
  };
  const records = [
    ...truth.payments,
    ...truth.movements,
    ...truth.invoices,
    ...truth.wallets,
    ...truth.payments.flatMap(({ parts }) => parts),
  ];
  return [
    ...steps.map((gone): Cut => (history) => ({ ...history, steps: without(history.steps, (step) => step === gone) })),
    ...records.map(({ name }) => fromTruth(name)),
  ];
}

/** Says of each history whether it still fails. */
type Trial = (histories: History[]) => Promise<boolean[]>;

const SHARES_OF_CUTS = [1, 3 / 4, 1 / 2, 1 / 4, 0];

export async function shrink(history: History, fail: Trial): Promise<History> {
  const neverClosed = { ...history, closeAt: undefined };
  let smallest = history.closeAt !== undefined && (await fail([neverClosed]))[0] ? neverClosed : history;
  for (;;) {
    const cuts = cutsOf(smallest);
    const singly = await fail(cuts.map((cut) => cut(smallest)));
    const harmless = cuts.filter((_, index) => singly[index]);
    if (harmless.length === 0) return smallest;
    // Cuts that are harmless one by one need not be so together, so it takes the longest run of them that is.
    const counts = new Set(SHARES_OF_CUTS.map((share) => Math.max(Math.ceil(harmless.length * share), 1)));
    const candidates = [...counts].map((count) => harmless.slice(0, count).reduce((left, cut) => cut(left), smallest));
    const longest = candidates[(await fail(candidates)).indexOf(true)];
    if (!longest) return smallest;
    smallest = longest;
  }
}

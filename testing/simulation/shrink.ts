// Takes away from a failing history all that it can do without and still fail in the same way.
import type { History } from "./history";
import { BLOCK } from "./model/calendar";
import { play, type Played } from "./play";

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

/** Candidates are played side by side. What is left is played alone, and undefined if it then passes. */
export async function shrink(history: History, kind: string, brokenDuties?: string[]): Promise<Played | undefined> {
  const fails = (played?: Played) => played?.findings.some((finding) => finding.kind === kind);
  const alone = async (candidate: History) => (await play([candidate], brokenDuties)).find(fails);
  async function failing(candidates: History[]) {
    const played = [];
    for (let first = 0; first < candidates.length; first += BLOCK)
      played.push(...(await play(candidates.slice(first, first + BLOCK), brokenDuties)));
    return played.map(fails);
  }

  let smallest = history;
  if (history.closeAt !== undefined && (await alone({ ...history, closeAt: undefined })))
    smallest = { ...history, closeAt: undefined };
  for (let cuts = cutsOf(smallest); cuts.length > 0;) {
    const singly = await failing(cuts.map((cut) => cut(smallest)));
    cuts = cuts.filter((_, index) => singly[index]);
    // Cuts that are harmless one by one need not be so together, so it takes the longest run of them that is.
    const counts = [
      ...new Set([1, 1 / 2, 3 / 4, 1 / 4, 1 / 8, 0].map((share) => Math.max(Math.ceil(cuts.length * share), 1))),
    ].sort((a, b) => b - a);
    const runs = counts.map((count) => cuts.slice(0, count).reduce((cutDown, cut) => cut(cutDown), smallest));
    const longest = cuts.length > 0 ? runs[(await failing(runs)).indexOf(true)] : undefined;
    if (!longest) break;
    smallest = longest;
    cuts = cutsOf(smallest);
  }
  return alone(smallest);
}

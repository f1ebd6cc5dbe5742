// Sums an edition's postings into journals, by month, by day or by payout.
import type { Posting } from "@/db/formats/general-ledger";
import type { Grouping } from "@/db/formats/journal-words";
import { toMicros, type Micros } from "@/db/micros";
import type { JournalEdition } from "@/db/schema/general-ledger";
import { groupBy } from "@/lib/kernel/grouping";
import { spellAmount, sumOf } from "@/lib/kernel/money/amount";
import { excerpt } from "@/lib/kernel/text";
import { ledgerLabel } from "@/lib/registers/ledger/labels";
import type { Journal, Pair } from "./formats/format";
import { placeOf } from "./place";
import { showRatio } from "./rates/ratio";
import { flowKey, inOrderOf } from "./valuing/flows";

export type Content = Pick<JournalEdition, "month" | "valuation" | "presentation">;

type Unnumbered = Omit<Journal, "number">;

/** A line that sums several rates shows their average. */
function basisOf(postings: Posting[], amount: Micros, value: Micros): Pick<Pair, "rate" | "rateOrigin"> {
  const [first, ...others] = groupBy(postings, ({ rate, rateOrigin }) => `${rate} ${rateOrigin}`).values();
  if (others.length === 0) return { rate: first?.[0]?.rate ?? null, rateOrigin: first?.[0]?.rateOrigin ?? null };
  const origins = new Set(postings.flatMap(({ rateOrigin }) => rateOrigin?.split(/[ ,]/)[0] ?? []));
  return {
    rate: amount > 0n ? showRatio({ over: value, under: amount }) : null,
    rateOrigin: `Average of ${[...origins].sort().join(" and ")} rates`,
  };
}

function describe({ movement, source, currency, belongsTo }: Posting, pair: Omit<Pair, "description">, home: string) {
  const what = ledgerLabel(movement) + (source ? `, ${source}` : "") + (belongsTo ? `, of ${belongsTo}` : "");
  const isExchange = [pair.debit, pair.credit].some(({ account }) => account.startsWith("exchange_"));
  if (pair.amount === null && !pair.rateOrigin && !isExchange) return `${what}, remainder carried`;
  if (currency === home) return isExchange ? `${what}, difference` : what;
  const money = pair.amount === null ? currency : spellAmount(pair.amount, currency);
  return `${what}, ${money}${pair.rate ? ` at ${pair.rate} (${pair.rateOrigin})` : ""}`;
}

function pairsOf(postings: Posting[], { valuation, presentation }: Content): Pair[] {
  const keyOf = (posting: Posting) => `${flowKey(posting)} ${posting.belongsTo ?? ""}`;
  return [...groupBy(postings.toSorted(inOrderOf(keyOf)), keyOf).values()].flatMap((parts): Pair[] => {
    const [flow] = parts;
    const net = sumOf(parts.map(({ value }) => toMicros(value)));
    if (!flow || net === 0n) return [];
    const sign = net > 0n ? 1n : -1n;
    const [value, amount] = [sign * net, sign * sumOf(parts.map(({ amount }) => toMicros(amount)))];
    const sideOf = (side: "debit" | "credit") => placeOf(presentation.accounts, flow[side], flow);
    const [debit, credit] = net > 0n ? [sideOf("debit"), sideOf("credit")] : [sideOf("credit"), sideOf("debit")];
    const { movement, source, currency } = flow;
    const basis = basisOf(parts, amount, value);
    const pair = { ...basis, debit, credit, value, movement, source, currency, amount: amount || null };
    return [{ ...pair, description: describe(flow, pair, valuation.currency) }];
  });
}

export function sumJournals(content: Content, by: Grouping, lastDay: string): Unnumbered[] {
  const { month, valuation } = content;
  const journal = (day: string, title: string, postings: Posting[] = []) => {
    return { day, title, pairs: pairsOf(postings, content) };
  };
  if (by === "month") return [journal(lastDay, `Payments ${month}`, valuation.postings)];
  if (by === "day") {
    const days = [...groupBy(valuation.postings, ({ day }) => day)].sort(inOrderOf(([day]) => day));
    return days.map(([day, postings]) => journal(day, `Payments ${day}`, postings));
  }
  const carried = groupBy(valuation.postings, ({ deposit }) => deposit);
  return [
    ...valuation.deposits.map(({ id, day, source, reference }) =>
      journal(day, `Payout ${excerpt(reference, 80)} from ${source}`, carried.get(id)),
    ),
    journal(lastDay, `Outside payouts ${month}`, carried.get(null)),
  ];
}

/** What takes a general ledger that holds `old` to `latest`: the lines that differ, taken back and posted anew. */
export function correction(old: Content, latest: Content, lastDay: string): Unnumbered[] {
  const [before, after] = [pairsOf(old.valuation.postings, old), pairsOf(latest.valuation.postings, latest)];
  const keyOf = ({ debit, credit, value, description }: Pair) =>
    JSON.stringify([debit, credit, `${value}`, description]);
  const without = (pairs: Pair[], others: Pair[]) => {
    const same = new Set(others.map(keyOf));
    return pairs.filter((pair) => !same.has(keyOf(pair)));
  };
  const takenBack = without(before, after).map((pair) => {
    return { ...pair, debit: pair.credit, credit: pair.debit, description: `Taken back: ${pair.description}` };
  });
  return [{ day: lastDay, title: `Correction ${latest.month}`, pairs: [...takenBack, ...without(after, before)] }];
}

/** One that no file could hold becomes several, each of which balances. */
export function numberJournals(journals: Unnumbered[], prefix: string, maxPairs: number): Journal[] {
  const fitting = journals.flatMap((journal) => {
    const { title, pairs } = journal;
    if (pairs.length <= maxPairs) return pairs.length > 0 ? [journal] : [];
    return Array.from({ length: Math.ceil(pairs.length / maxPairs) }, (_, part) => {
      return {
        ...journal,
        title: `${title}, part ${part + 1}`,
        pairs: pairs.slice(part * maxPairs, (part + 1) * maxPairs),
      };
    });
  });
  return fitting.map((journal, index) => ({ ...journal, number: `${prefix}-${index + 1}` }));
}

/** Fills one file after another with whole journals. */
export function intoFiles(journals: Journal[], maxPairs: number): Journal[][] {
  const files: Journal[][] = [[]];
  let room = maxPairs;
  for (const journal of journals) {
    if (journal.pairs.length > room) {
      files.push([]);
      room = maxPairs;
    }
    files.at(-1)?.push(journal);
    room -= journal.pairs.length;
  }
  return files;
}

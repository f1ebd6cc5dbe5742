// Turns a month of the ledger into whole cents of the home currency, going on from where the month before ended.
import type { JournalSettings, Posting, Valuation } from "@/db/formats/general-ledger";
import { REVALUABLE } from "@/db/formats/journal-words";
import { toDecimal, toMicros, type Micros } from "@/db/micros";
import { shiftDay } from "@/lib/finance/general-ledger/rates/publishers";
import { openRateBook, type MissingRate, type RateBook } from "@/lib/finance/general-ledger/rates/rate-book";
import { nearestMultiple, showRatio, times } from "@/lib/finance/general-ledger/rates/ratio";
import { monthOf, type Period } from "@/lib/kernel/calendar/months";
import type { Context } from "@/lib/kernel/context";
import { groupBy } from "@/lib/kernel/grouping";
import { minorUnit, sumOf } from "@/lib/kernel/money/amount";
import { currencyDigits } from "@/lib/kernel/money/currencies";
import { depositAfter, readDaysSent, readDeposits } from "./deposits";
import { conversionDifferences, revaluations, UNEXPLAINED, type Entry, type Valued } from "./exchange";
import { flowKey, flowOf, holderOf, inOrderOf } from "./flows";
import { roundTogether } from "./round-together";
import { readBroughtForward, readSums, type Sum } from "./sums";

/** No ledger here takes more than two decimals. */
export const journalDigits = (home: string): number => Math.min(currencyDigits(home), 2);

export interface Terms extends JournalSettings {
  home: string;
  today: string;
  /** Finding what each payout carried is the one costly step, and changes no total. */
  withDeposits: boolean;
}

type Total = Valued & { posted: Micros };

function valueSum(sum: Sum, ratedOn: string, rates: RateBook, home: string): Entry {
  const { day, happenedOn, deposit, amount, got, gotCurrency } = sum;
  const { ratio, origin } = rates.forMovement(gotCurrency ?? sum.currency, ratedOn);
  const exact = times(gotCurrency ? got : amount, ratio);
  const belongsTo = happenedOn < day ? monthOf(happenedOn) : null;
  const entry = { ...flowOf(sum), day, deposit, belongsTo, amount, exact };
  if (sum.currency === home) return { ...entry, rate: null, rateOrigin: null };
  if (!gotCurrency) return { ...entry, rate: showRatio(ratio), rateOrigin: origin };
  const rate = exact * amount > 0n ? showRatio({ over: exact, under: amount }) : null;
  return { ...entry, rate, rateOrigin: origin ? `Provider's rate to ${gotCurrency}, ${origin}` : "Provider's rate" };
}

/** Where no journal came before, the general ledger is taken to hold each foreign balance at the last day's rate. */
function openingTotals(brought: Omit<Valued, "exact">[], day: string, terms: Parameters<typeof revaluations>[3]) {
  const unvalued = brought.map((flow) => ({ ...flow, exact: 0n }));
  const values = revaluations(unvalued, REVALUABLE, day, terms);
  return [...unvalued, ...values].map((flow): Total => ({ ...flow, posted: flow.exact }));
}

function addUp(opening: Total[], entries: Entry[]): Total[] {
  const flows = groupBy([...opening, ...entries.map((entry) => ({ ...entry, posted: 0n }))], flowKey);
  const totals = [...flows.values()].flatMap((parts): Total[] => {
    const total = (field: "amount" | "exact" | "posted") => sumOf(parts.map((part) => part[field]));
    return parts[0]
      ? [{ ...flowOf(parts[0]), amount: total("amount"), exact: total("exact"), posted: total("posted") }]
      : [];
  });
  return totals.sort(inOrderOf(flowKey));
}

/** Shares a flow's whole cents among its entries. Each hands its fraction to the next, and the last takes the rest. */
function shareOut(entries: Entry[], cents: Micros, unit: Micros): Posting[] {
  let [reached, given] = [0n, 0n];
  return entries.map(({ exact, amount, ...entry }, index) => {
    reached += exact;
    const value = (index === entries.length - 1 ? cents : nearestMultiple(reached, unit)) - given;
    given += value;
    return { ...entry, amount: toDecimal(amount), value: toDecimal(value) };
  });
}

const entryKey = (entry: Entry) =>
  [entry.day, flowKey(entry), entry.deposit, entry.rateOrigin, entry.belongsTo].join(" ");

function inWholeCents(opening: Total[], entries: Entry[], lastDay: string, unit: Micros) {
  const byFlow = groupBy(entries.toSorted(inOrderOf(entryKey)), flowKey);
  const totals = addUp(opening, entries);
  const rounded = roundTogether(
    totals.map((total) => {
      const pathOf = (side: "debit" | "credit") => [total[side], total.currency, holderOf(total[side], total) ?? ""];
      const resting = byFlow.has(flowKey(total)) ? undefined : total.posted;
      return { debit: pathOf("debit"), credit: pathOf("credit"), exact: total.exact, resting };
    }),
    unit,
  );
  const closing = totals.map((total, index) => ({ total, posted: rounded[index] ?? 0n }));
  return {
    postings: closing.flatMap(({ total, posted }) => {
      const carried = { ...flowOf(total), ...UNEXPLAINED, day: lastDay, amount: 0n, exact: 0n };
      const own = byFlow.get(flowKey(total)) ?? (posted === total.posted ? [] : [carried]);
      return shareOut(own, posted - total.posted, unit);
    }),
    totals: closing.map(({ total, posted }) => {
      return { ...total, amount: toDecimal(total.amount), exact: toDecimal(total.exact), posted: toDecimal(posted) };
    }),
  };
}

const totalsOf = ({ totals }: Valuation): Total[] =>
  totals.map((row) => ({
    ...row,
    amount: toMicros(row.amount),
    exact: toMicros(row.exact),
    posted: toMicros(row.posted),
  }));

/** `before` is the latest month before this one that has a journal. The valuation holds only if no rate is missing. */
export async function valueMonth(
  ctx: Context,
  period: Period,
  before: Valuation | undefined,
  terms: Terms,
): Promise<{ valuation: Valuation; missing: MissingRate[] }> {
  const { home, today } = terms;
  const lastDay = period.lastDay < today ? period.lastDay : today;
  const deposits = terms.withDeposits ? await readDeposits(ctx, period) : [];
  const sums = await readSums(ctx, period, home, deposits);
  const carried = before?.currency === home ? totalsOf(before) : undefined;
  const brought = carried ? [] : await readBroughtForward(ctx, period.firstDay, home);

  // A payout that comes back takes the rate at which it left, so that none of it stays in the bank's account.
  const payoutIds = sums.flatMap(({ movement, deposit }) => (movement === "payout" && deposit) || []);
  const daysSent = await readDaysSent(ctx, payoutIds, period.timeZone);
  const ratedOn = ({ deposit, happenedOn }: Sum) => daysSent.get(deposit ?? "") ?? happenedOn;

  const dayBefore = shiftDay(period.firstDay, -1);
  const currencies = [...sums, ...brought, ...(carried ?? [])].map(({ currency }) => currency);
  const rates = await openRateBook(
    ctx,
    terms,
    [...currencies, ...sums.flatMap(({ gotCurrency }) => gotCurrency ?? [])],
    [dayBefore, lastDay, ...sums.map(ratedOn)],
  );
  const unit = minorUnit(journalDigits(home));
  const opening = carried ?? openingTotals(brought, dayBefore, { home, unit, rates });
  const entries = sums.map((sum) => {
    const deposit = sum.deposit ?? depositAfter(deposits, sum);
    return valueSum({ ...sum, deposit }, ratedOn(sum), rates, home);
  });
  entries.push(...conversionDifferences(entries, home));
  entries.push(...revaluations([...opening, ...entries], terms.revalued, lastDay, { home, unit, rates }));
  return {
    valuation: {
      currency: home,
      deposits: deposits.map(({ id, source, reference, day }) => ({ id, source, reference, day })),
      ...inWholeCents(opening, entries, lastDay, unit),
    },
    missing: rates.missing,
  };
}

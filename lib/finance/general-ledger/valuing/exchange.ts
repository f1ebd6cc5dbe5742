// Exchange gains and losses: what conversions leave over, and what the month's last rate does to foreign balances.
import type { Flow, Posting } from "@/db/formats/general-ledger";
import { REVALUABLE, type JournalAccount } from "@/db/formats/journal-words";
import type { Micros } from "@/db/micros";
import type { RateBook } from "@/lib/finance/general-ledger/rates/rate-book";
import { nearestMultiple, showRatio, times } from "@/lib/finance/general-ledger/rates/ratio";
import { groupBy } from "@/lib/kernel/grouping";
import { magnitudeOf, sumOf } from "@/lib/kernel/money/amount";
import { holderOf } from "./flows";

/** Money of a flow, with its value in the home currency before any rounding to cents. */
export interface Valued extends Flow {
  amount: Micros;
  exact: Micros;
}

export type Entry = Valued & Omit<Posting, "amount" | "value">;

export const UNEXPLAINED = { rate: null, rateOrigin: null, belongsTo: null, deposit: null };

/** Raises the account's value by `change`, against a gain or a loss. */
function gainOrLoss(account: JournalAccount, change: Micros) {
  const [debit, credit] = change > 0n ? [account, "exchange_gains" as const] : ["exchange_losses" as const, account];
  return { debit, credit, amount: 0n, exact: magnitudeOf(change) };
}

const changeTo = (account: JournalAccount, flow: Flow, size: Micros): Micros =>
  flow.debit === account ? size : flow.credit === account ? -size : 0n;

/** Empties the account of conversions each day. */
export function conversionDifferences(entries: Entry[], home: string): Entry[] {
  const conversions = entries.filter(({ debit, credit }) => debit === "conversions" || credit === "conversions");
  return [...groupBy(conversions, ({ day, source }) => `${day} ${source}`).values()].flatMap((sides): Entry[] => {
    const left = sumOf(sides.map((side) => changeTo("conversions", side, side.exact)));
    if (!sides[0] || left === 0n) return [];
    const { day, source } = sides[0];
    return [
      { ...UNEXPLAINED, ...gainOrLoss("conversions", -left), movement: "conversion", day, source, currency: home },
    ];
  });
}

interface Terms {
  home: string;
  unit: Micros;
  rates: RateBook;
}

/** Brings each foreign balance of the accounts to its worth at the end of the day, in whole cents. */
export function revaluations(flows: Valued[], accounts: readonly JournalAccount[], day: string, terms: Terms) {
  const foreign = flows.filter(({ currency }) => currency !== terms.home);
  return REVALUABLE.filter((account) => accounts.includes(account)).flatMap((account) => {
    const touching = foreign.filter(({ debit, credit }) => debit === account || credit === account);
    const balances = groupBy(touching, (flow) => `${holderOf(account, flow)} ${flow.currency}`);
    return [...balances.values()].flatMap((parts): Entry[] => {
      if (!parts[0]) return [];
      const [source, currency] = [holderOf(account, parts[0]), parts[0].currency];
      const balance = sumOf(parts.map((part) => changeTo(account, part, part.amount)));
      const rate = balance === 0n ? undefined : terms.rates.inForce(currency, day);
      const worth = rate ? nearestMultiple(times(balance, rate.ratio), terms.unit) : 0n;
      const change = worth - sumOf(parts.map((part) => changeTo(account, part, part.exact)));
      if (change === 0n) return [];
      const basis = { rate: rate ? showRatio(rate.ratio) : null, rateOrigin: rate?.origin ?? null };
      const movement = "revaluation";
      return [{ ...UNEXPLAINED, ...gainOrLoss(account, change), ...basis, movement, day, source, currency }];
    });
  });
}

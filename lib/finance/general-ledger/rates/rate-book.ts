// Finds the rate for a currency and a day, and remembers which it could not find.
import { and, between, inArray } from "drizzle-orm";
import { z } from "zod";
import type { RateRule } from "@/db/formats/general-ledger";
import { exchangeRates, type ExchangeRate } from "@/db/schema/general-ledger";
import type { Context } from "@/lib/kernel/context";
import { PUBLISHER_FACTS, publishesOn, shiftDay } from "./publishers";
import { inverse, ONE, product, ratioOf, type Ratio } from "./ratio";

/** More than the longest run of days without a rate, with the day before it. */
export const LOOK_BACK_DAYS = 10;

export const missingRate = z.object({ currency: z.string(), day: z.string() });
export type MissingRate = z.infer<typeof missingRate>;

/** What one unit is worth in the home currency. */
export interface Rate {
  ratio: Ratio;
  origin: string | null;
}

interface Terms extends RateRule {
  home: string;
  today: string;
}

const keyOf = (day: string, origin: string, base: string, quote: string) => `${day} ${origin} ${base} ${quote}`;

export class RateBook {
  private readonly rows: Map<string, ExchangeRate>;
  private readonly known = new Map<string, Rate>();
  private readonly lacking = new Map<string, MissingRate>();

  constructor(
    rows: ExchangeRate[],
    private readonly terms: Terms,
  ) {
    this.rows = new Map(rows.map((row) => [keyOf(row.day, row.origin, row.base, row.quote), row]));
  }

  /** While it is not empty, what was valued is worth nothing. */
  get missing(): MissingRate[] {
    return [...this.lacking.keys()].sort().flatMap((key) => this.lacking.get(key) ?? []);
  }

  /** For money that moved on the day. */
  forMovement(currency: string, day: string): Rate {
    return this.inForce(currency, this.terms.rateDay === "day_before" ? shiftDay(day, -1) : day);
  }

  /** For a balance at the end of the day. */
  inForce(currency: string, day: string): Rate {
    const key = `${day} ${currency}`;
    const rate = this.known.get(key) ?? this.lookUp(currency, day);
    this.known.set(key, rate);
    return rate;
  }

  private lookUp(currency: string, wanted: string): Rate {
    const { home, rateSource, today } = this.terms;
    if (currency === home) return { ratio: ONE, origin: null };
    let due: string | undefined;
    for (let day = wanted < today ? wanted : today; ; day = shiftDay(day, -1)) {
      const rate = this.own(currency, day) ?? this.published(currency, day);
      if (rate) return rate;
      if (!publishesOn(rateSource, day)) continue;
      due ??= day;
      // Today's may not be out yet. Only a draft can ask for it, since a month closes after its end.
      if (day !== today) break;
    }
    this.lacking.set(`${due} ${currency}`, { currency, day: due });
    return { ratio: ONE, origin: null };
  }

  private between(day: string, origin: string, from: string, to: string) {
    if (from === to) return { ratio: ONE, rows: [] };
    const direct = this.rows.get(keyOf(day, origin, from, to));
    if (direct) return { ratio: ratioOf(direct.rate), rows: [direct] };
    const reverse = this.rows.get(keyOf(day, origin, to, from));
    return reverse && { ratio: inverse(ratioOf(reverse.rate)), rows: [reverse] };
  }

  private own(currency: string, day: string): Rate | undefined {
    const found = this.between(day, "own", currency, this.terms.home);
    return found && { ratio: found.ratio, origin: `Own rate ${day}` };
  }

  private published(currency: string, day: string): Rate | undefined {
    const { home, rateSource } = this.terms;
    const { pivot, title } = PUBLISHER_FACTS[rateSource];
    const first = this.between(day, rateSource, currency, pivot);
    const second = this.between(day, rateSource, pivot, home);
    if (!first || !second) return undefined;
    const [row] = [...first.rows, ...second.rows];
    const origin = [title, row?.tableNumber, day].filter(Boolean).join(" ");
    return { ratio: product(first.ratio, second.ratio), origin };
  }
}

export async function openRateBook(ctx: Context, terms: Terms, currencies: string[], days: string[]) {
  const [first = terms.today, ...rest] = days.map((day) => (day < terms.today ? day : terms.today)).sort();
  const wanted = [...new Set([...currencies, terms.home, PUBLISHER_FACTS[terms.rateSource].pivot])];
  const { day, base, quote } = exchangeRates;
  const inRange = between(day, shiftDay(first, -LOOK_BACK_DAYS), rest.at(-1) ?? first);
  const rows = await ctx.db
    .select()
    .from(exchangeRates)
    .where(and(inRange, inArray(base, wanted), inArray(quote, wanted)));
  return new RateBook(rows, terms);
}

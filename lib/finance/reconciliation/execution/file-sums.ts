// Adds a file up as it is read, and compares that with the totals which it states.
import type { Signed } from "@/db/formats/official";
import { toMicros, type Micros } from "@/db/micros";

const MAX_TOTALS_CHECKED = 10_000;

interface Running {
  all: Micros;
  negative: Micros;
  unpaid: Micros;
}
type Sums = Map<string, Running>;

export interface WrongTotal {
  line: number;
  currency: string;
  stated: Micros;
  summed: Micros;
}

const NOTHING: Running = { all: 0n, negative: 0n, unpaid: 0n };

/** Files differ in what a total counts: all rows, the paid ones, one direction, or a column without signs. */
function readingsOf(now: Running, before: Running): Micros[] {
  const [all, negative] = [now.all - before.all, now.negative - before.negative];
  return [all, all - (now.unpaid - before.unpaid), all - negative, all - 2n * negative, negative, -negative, -all];
}

function together(sums: Sums, currency: string | undefined): Running {
  if (currency) return sums.get(currency) ?? NOTHING;
  const add = (a: Running, b: Running) => ({
    all: a.all + b.all,
    negative: a.negative + b.negative,
    unpaid: a.unpaid + b.unpaid,
  });
  return [...sums.values()].reduce(add, NOTHING);
}

export class FileSums {
  count = 0;
  private readonly sums: Sums = new Map();
  private readonly totals: { line: number; amount: Micros; currency?: string; above: Sums; rowsAbove: number }[] = [];
  private summedRows = 0;

  add(signed: Signed | undefined, isPaid = true): void {
    this.count++;
    if (!signed) return;
    this.summedRows++;
    const amount = toMicros(signed.amount);
    let running = this.sums.get(signed.currency);
    if (!running) {
      running = { ...NOTHING };
      this.sums.set(signed.currency, running);
    }
    running.all += amount;
    if (amount < 0n) running.negative += amount;
    if (!isPaid) running.unpaid += amount;
  }

  noteTotal(line: number, { amount, currency }: { amount: string; currency?: string }): void {
    if (this.totals.length === MAX_TOTALS_CHECKED) return;
    const above = structuredClone(this.sums);
    this.totals.push({ line, amount: toMicros(amount), currency, above, rowsAbove: this.summedRows });
  }

  byCurrency(): Map<string, Micros> {
    return new Map([...this.sums].map(([currency, { all }]) => [currency, all]));
  }

  get statedTotals(): number {
    return this.totals.length;
  }

  /** The first total that is not that of the file, of the rows above it, or of those since the last total. */
  wrongTotal(): WrongTotal | undefined {
    const none: Sums = new Map();
    let [sinceLast, last] = [none, { above: none, rowsAbove: 0 }];
    for (const total of this.totals) {
      const { line, amount, currency, above, rowsAbove } = total;
      if (rowsAbove > last.rowsAbove) sinceLast = last.above;
      last = total;
      const stretches = [
        [this.sums, none],
        [above, none],
        [above, sinceLast],
      ] as const;
      const fits = (code: string | undefined) =>
        stretches.some(([now, before]) => readingsOf(together(now, code), together(before, code)).includes(amount));
      if ((currency ? [currency] : [undefined, ...this.sums.keys()]).some(fits)) continue;
      const [code] = currency ? [currency] : this.sums.keys();
      const summed = together(rowsAbove > 0 ? above : this.sums, code).all;
      if (code) return { line, currency: code, stated: amount, summed };
    }
    return undefined;
  }
}

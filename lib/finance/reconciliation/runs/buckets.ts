// Where each row of a file ends. The file is added up as it is read, and the buckets as they fill; the two must meet.
import type { Signed } from "@/db/formats/official";
import type { Summary } from "@/db/formats/reconciliation";
import { BUCKETS, type Bucket } from "@/db/formats/words";
import { toMicros, type Micros } from "@/db/micros";
import { formatAmount } from "@/lib/kernel/money/amount";

/** A line's place is one byte, and 0 is for a line that is no row. */
const MAX_PLACES = 250;

export const RULES = {
  unpaid: "Not paid, so no money moved",
  timing: "At the range's edge, or with news still on its way",
  history: "Before the books start",
  repeat: "Repeats an earlier row",
  paymentFee: "The fee of a payment, compared with that payment",
  nothing: "Moves no money",
};

export interface Place {
  id: number;
  bucket: Bucket;
  rule: string | null;
  count: number;
  sums: Map<string, Micros>;
}

const addTo = (sums: Map<string, Micros>, currency: string, amount: Micros) =>
  sums.set(currency, (sums.get(currency) ?? 0n) + amount);

const showSums = (sums: Map<string, Micros>) =>
  [...sums.keys()].sort().map((currency) => ({ currency, amount: formatAmount(sums.get(currency) ?? 0n, currency) }));

export class Buckets {
  private readonly places = new Map<string, Place>();
  private byLine = new Uint8Array(1024);
  private lastLine = 0;

  place(bucket: Bucket, rule: string | null = null): Place {
    const key = `${bucket} ${rule}`;
    const known = this.places.get(key);
    if (known) return known;
    if (this.places.size >= MAX_PLACES - 2 * BUCKETS.length && rule !== null) return this.place(bucket);
    const place = { id: this.places.size + 1, bucket, rule, count: 0, sums: new Map<string, Micros>() };
    this.places.set(key, place);
    return place;
  }

  /** Where the row will be unless it is judged. It is counted later, with all that the sift lets pass. */
  expect(line: number, { id }: Place): void {
    if (line >= this.byLine.length) {
      const grown = new Uint8Array(2 * line);
      grown.set(this.byLine);
      this.byLine = grown;
    }
    this.byLine[line] = id;
    if (line > this.lastLine) this.lastLine = line;
  }

  count(place: Place, rows: number, signed: Signed | undefined): void {
    place.count += rows;
    if (signed) addTo(place.sums, signed.currency, toMicros(signed.amount));
  }

  put(line: number, place: Place, signed: Signed | undefined): void {
    this.expect(line, place);
    this.count(place, 1, signed);
  }

  countIn(bucket: Bucket): number {
    return [...this.places.values()].reduce((count, place) => count + (place.bucket === bucket ? place.count : 0), 0);
  }

  /** Each line's `Place.id`, by its number. */
  lines(): Buffer {
    return Buffer.from(this.byLine.subarray(0, this.lastLine + 1));
  }

  /** Throws unless the buckets hold the file's rows and amounts, no more and no less. */
  close(count: number, sums: Map<string, Micros>): NonNullable<Summary["rows"]> {
    const marked = new Uint32Array(256);
    for (const id of this.lines()) marked[id] = (marked[id] ?? 0) + 1;
    const places = [...this.places.values()];
    const placed = places.reduce((total, place) => total + place.count, 0);
    if (placed !== count || places.some((place) => place.count !== marked[place.id]))
      throw new Error(`The file has ${count} rows, and they are not each in one bucket (${placed} were counted).`);
    const left = new Map(sums);
    for (const place of places) for (const [currency, amount] of place.sums) addTo(left, currency, -amount);
    for (const [currency, amount] of left)
      if (amount !== 0n)
        throw new Error(`The file and its buckets differ by ${formatAmount(amount, currency)} ${currency}.`);
    const buckets = places
      .filter((place) => place.count > 0)
      .sort((a, b) => BUCKETS.indexOf(a.bucket) - BUCKETS.indexOf(b.bucket) || b.count - a.count)
      .map((place) => ({ ...place, sums: showSums(place.sums) }));
    return { count, sums: showSums(sums), buckets };
  }
}

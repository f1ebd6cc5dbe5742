// Takes a file's entries in turn: counts each, and sends it on to be compared or puts it where it ends.
import type { CopyText } from "@/db/copy-text";
import type { Signed } from "@/db/formats/official";
import type { StatementMapping } from "@/db/formats/statement-mapping";
import { toMicros, type Micros } from "@/db/micros";
import type { Span } from "@/lib/kernel/tables/dates";
import { excerpt } from "@/lib/kernel/text";
import type { Entry, MovementEntry, PaymentEntry, UnknownEntry } from "@/lib/providers/contract/entries";
import { negated } from "@/lib/providers/contract/layout";
import { ROW_TYPE } from "../compare/records";
import { signedOf } from "../compare/rows";
import { writeEntry, type StagedMovements } from "../compare/staging";
import { RULES, type Buckets, type Place } from "../runs/buckets";
import type { Job } from "../runs/lease";
import { FileSums } from "./file-sums";

const MAX_LINES_NAMED = 10;
const MAX_BATCHES = 10_000;
/** More kinds of row than this that cannot be placed make one gap together. */
const MAX_UNPLACED_KINDS = 50;

/** The rows of one type and currency that cannot be placed. */
export interface Unplaced {
  type: string;
  /** Of the first, if the type is known. */
  fault: string | undefined;
  currency: string;
  count: number;
  amount: Micros;
  lines: number[];
}

export class FileReading {
  readonly sums = new FileSums();
  readonly dated: Span = { from: Infinity, to: -Infinity };
  /** The kinds of payment, part and movement that it has rows of. */
  readonly kinds = new Set<string>();
  readonly unplaced = new Map<string, Unplaced>();
  /** The payments that those rows are about. */
  readonly unplacedIds = new Set<string>();
  /** The batches, or payouts, that its rows name. */
  readonly batches = new Set<string>();
  /** Some fees are rows of their own that name a payment. */
  hasFeeRows = false;
  hasOrphans = false;
  hasBareCharges = false;
  /** Rows without an amount that were set aside, such as notes. */
  notes = 0;
  private movements: StagedMovements[] = [];
  private readonly movementAmounts = new Map<string, string>();
  private readonly buckets: Buckets;
  private readonly usual: Record<"agreed" | "unpaid" | "outside", Place>;
  private readonly range: Span;

  constructor(
    private readonly job: Job,
    readonly file: { name: string; sha256: string },
    readonly mapping: StatementMapping,
    /** How this file makes the ids of rows that have none. */
    private readonly way: string,
  ) {
    const { buckets } = job.tally;
    this.buckets = buckets;
    this.range = { from: job.run.from.getTime(), to: job.run.to.getTime() };
    this.usual = {
      agreed: buckets.place("agreed"),
      unpaid: buckets.place("aside", RULES.unpaid),
      outside: buckets.place("outside"),
    };
  }

  /** Writes the rows about payments into `lines`, and gives the records that move the balance. */
  take(entries: Entry[], lines: CopyText): StagedMovements[] {
    this.movements = [];
    for (const entry of entries) {
      if (entry.kind === "aside") {
        this.sums.add(entry.signed, false);
        if (entry.total) this.sums.noteTotal(entry.line, entry.total);
        if (!entry.signed) this.notes++;
        this.buckets.put(entry.line, this.buckets.place("aside", entry.rule), entry.signed);
        continue;
      }
      this.job.tally.records++;
      if (entry.kind === "movement") this.takeMovement(entry);
      else if (entry.kind === "unknown") this.takeUnknown(entry);
      else writeEntry(lines, entry, this.takePayment(entry));
    }
    return this.movements;
  }

  private noteDate(from: number, to: number): boolean {
    if (from < this.dated.from) this.dated.from = from;
    if (to > this.dated.to) this.dated.to = to;
    return to >= this.range.from && from < this.range.to;
  }

  private noteBatch(batch: string): void {
    if (this.batches.size < MAX_BATCHES) this.batches.add(batch);
  }

  private hold(entry: PaymentEntry | MovementEntry, id: string, row?: StagedMovements["row"]): void {
    const reading = { movements: entry.movements?.map((one) => (one.series ? { ...one, way: this.way } : one)) };
    this.movements.push({ record: { recordId: id, type: ROW_TYPE, record: entry, reading }, row });
  }

  /** Says whether it lies in the range. */
  private takePayment(entry: PaymentEntry): boolean {
    const isPaid = entry.status === "paid";
    const inRange = this.noteDate(entry.when.from, entry.when.to);
    this.sums.add(signedOf(entry), isPaid);
    this.buckets.expect(entry.line, inRange ? (isPaid ? this.usual.agreed : this.usual.unpaid) : this.usual.outside);
    if (isPaid) this.kinds.add(entry.kind === "capture" ? "payment" : entry.kind);
    if (entry.batch) this.noteBatch(entry.batch);
    if (entry.orphan) this.hasOrphans = true;
    if (entry.alias === entry.externalId) this.hasBareCharges = true;
    const conversion = entry.movements?.[0];
    if (conversion && this.noteDate(conversion.at, conversion.at)) this.hold(entry, conversion.id);
    return inRange;
  }

  private takeMovement(entry: MovementEntry): void {
    const { line, movements } = entry;
    const [own] = movements;
    const signed: Signed | undefined = entry.signed ?? (own && { amount: negated(own.amount), currency: own.currency });
    const before = own && this.movementAmounts.get(own.id);
    const said = movements.map(({ amount, currency }) => `${toMicros(amount)} ${currency}`).join();
    if (own && before !== undefined && before !== said) {
      const fault = `The file gives ${excerpt(own.id, 80)} another amount on an earlier line.`;
      return this.takeUnknown({ line, kind: "unknown", type: own.kind, fault, signed });
    }
    this.sums.add(signed);
    if (!own || !signed || before !== undefined)
      return this.buckets.put(line, this.buckets.place("aside", own ? RULES.repeat : RULES.nothing), signed);
    this.movementAmounts.set(own.id, said);
    this.kinds.add(own.kind);
    if (entry.batch) this.noteBatch(entry.batch);
    if (own.feeOf) this.hasFeeRows = true;
    if (this.noteDate(own.at, own.at)) this.hold(entry, own.id, { line, signed });
    else this.buckets.put(line, this.usual.outside, signed);
  }

  private takeUnknown({ line, fault, externalId, signed, ...entry }: UnknownEntry): void {
    this.sums.add(signed);
    if (externalId) this.unplacedIds.add(externalId);
    const currency = signed?.currency ?? "";
    const keyOf = (type: string) => [type, currency, fault === undefined].join("\n");
    const word = excerpt(entry.type, 100);
    const type = this.unplaced.size < MAX_UNPLACED_KINDS || this.unplaced.has(keyOf(word)) ? word : "other types";
    const rows = this.unplaced.get(keyOf(type)) ?? { type, fault, currency, count: 0, amount: 0n, lines: [] };
    this.unplaced.set(keyOf(type), rows);
    rows.amount += toMicros(signed?.amount ?? "0");
    if (++rows.count <= MAX_LINES_NAMED) rows.lines.push(line);
    const rule = fault === undefined ? `The type "${type}" is not known` : `Rows of the type "${type}" with a fault`;
    this.buckets.put(line, this.buckets.place("unplaced", rule), signed);
  }

  formOf(layout: string | null) {
    return { layout, mapping: this.mapping, batches: [...this.batches], hasPayments: this.kinds.has("payment") };
  }

  /** The file's words for the types of row that a mapping must explain. */
  unknownTypes(): string[] {
    return [...new Set([...this.unplaced.values()].flatMap(({ type, fault }) => (fault === undefined ? type : [])))];
  }
}

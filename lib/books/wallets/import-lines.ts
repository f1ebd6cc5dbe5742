// Reads one line of a wallet import: a wallet, more about an earlier one, or a total.
import type { z } from "zod";
import { toDecimal, toMicros, type Micros } from "@/db/micros";
import { DAY_MS } from "@/lib/kernel/durations";
import { sumOf } from "@/lib/kernel/money/amount";
import type { Cells } from "@/lib/kernel/tables/cells";
import { TOTAL_LABEL } from "@/lib/kernel/tables/rows";
import { cellText, plainWord } from "@/lib/kernel/tables/sheet";
import { Unreadable } from "@/lib/kernel/tables/unreadable";
import type { Column } from "./import-table";
import { importedCharge } from "./inputs";

export type Reader = Cells<Column>;
type Charge = z.infer<typeof importedCharge>;

/** A wallet as its lines so far state it. */
export interface Stated {
  line: number;
  reference: string;
  currency: string;
  settings: Partial<Record<(typeof SETTINGS)[number], string>>;
  charges: Charge[];
}

const SETTINGS = ["balance", "floor", "target", "customer", "paymentMethod"] as const;
/** A name alone is no note: it may be a customer whose balance was left out. */
const NOTE = /^[#*]|: |^\W+$|^(?:exported|generated|printed|downloaded|page \d|end of|\d+ (?:rows|records|wallets))/i;
/** A spreadsheet shows a sum of fractions of a cent rounded. */
const HALF_A_CENT = toMicros("0.005");

const filledCells = ({ row }: Reader): string[] => row.cells.map(cellText).filter(Boolean);

export function isNote(cells: Reader): boolean {
  const [first = "", second] = filledCells(cells);
  return second === undefined && NOTE.test(first);
}

/** A customer may be called Total Energies, so the label must be all that the cell holds, but for a currency. */
export function isTotal(cells: Reader): boolean {
  const [first = ""] = filledCells(cells);
  if (!TOTAL_LABEL.test(first) || cells.text("charge") || cells.text("customer")) return false;
  return (
    plainWord(first.toUpperCase().replace(TOTAL_LABEL, "").replace(cells.text("currency").toUpperCase(), "")) === ""
  );
}

/** A total may be that of any of these groups of wallets. The first is named if it is that of none. */
export function checkTotal(cells: Reader, groups: Stated[][]): void {
  const currency = cells.text("currency").toUpperCase();
  const stated = cells.optionalAmount("balance");
  if (stated === undefined) return;
  const counts = (wallet: Stated) => wallet.currency === currency || !/^[A-Z]{3}$/.test(currency);
  const sums = groups.map((group) =>
    sumOf(group.filter(counts).map(({ settings }) => toMicros(settings.balance ?? "0"))),
  );
  const isNear = (sum: Micros) => sum - toMicros(stated) <= HALF_A_CENT && toMicros(stated) - sum <= HALF_A_CENT;
  if (!sums.some(isNear))
    cells.fail(
      "balance",
      `reads as a total, but is not the sum of the lines above, ${toDecimal(sums[0] ?? 0n)}. Correct or remove it, or rename the wallet`,
    );
}

/** An app could never name a wallet whose reference holds a character that nobody can see. */
export function readName(cells: Reader, column: Column): string {
  if (/\p{Cc}/u.test(cells.text(column))) cells.fail(column, "has a line break or another control character");
  return cells.id(column);
}

/** The day as it is written. An instant is on different days in different zones, so only midnight UTC is taken. */
function readDueDay(cells: Reader): string {
  const { from } = cells.date("nextDue");
  const isInstant = cells.date("nextDue", (reading) => reading + 1).from === from;
  if (isInstant && from % DAY_MS !== 0) cells.fail("nextDue", "is a time in some zone. Give the day alone");
  return new Date(from).toISOString().slice(0, 10);
}

function readCharge(cells: Reader, currency: string): Charge | undefined {
  if (!(["charge", "chargeAmount", "nextDue", "dayOfMonth"] as const).some((column) => cells.text(column)))
    return undefined;
  const dayOfMonth = cells.optionalAmount("dayOfMonth");
  const reference = readName(cells, "charge");
  const amount = cells.amount("chargeAmount", currency);
  const nextDueOn = readDueDay(cells);
  const charge = { reference, amount, nextDueOn, dayOfMonth: dayOfMonth ? Number(dayOfMonth) : undefined };
  return checked(cells.row.line, importedCharge, charge);
}

export function checked<Value>(line: number, schema: z.ZodType<Value>, value: unknown): Value {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  throw new Unreadable(`Line ${line}: ${String(issue?.path.at(-1))} ${issue?.message}.`);
}

export function beginWallet(cells: Reader, reference: string): Stated {
  if (!cells.text("currency") && !cells.text("balance"))
    cells.fail(
      "reference",
      "is spelt so on no earlier line, so it needs a currency and a balance. If it is a note, remove it",
    );
  const currency = cells.currency("currency");
  cells.amount("balance", currency);
  return { line: cells.row.line, reference, currency, settings: {}, charges: [] };
}

/** Each line of a wallet may add a charge or a setting, and may repeat a setting, but not give it another value. */
export function addLine(cells: Reader, wallet: Stated): void {
  const { currency, settings, line } = wallet;
  const differs = (column: Column, earlier: string) =>
    cells.fail(column, `differs from ${earlier}, which an earlier line gives for this wallet. Keep one of them`);
  if (cells.text("currency") && cells.currency("currency") !== currency) differs("currency", currency);

  const charge = readCharge(cells, currency);
  let isNews = charge !== undefined;
  for (const column of SETTINGS) {
    const isId = column === "customer" || column === "paymentMethod";
    const value = isId ? cells.optionalId(column) : cells.optionalAmount(column, currency);
    const earlier = settings[column];
    if (!value) continue;
    if (earlier === undefined) [settings[column], isNews] = [value, true];
    else if (isId ? value !== earlier : toMicros(value) !== toMicros(earlier)) differs(column, earlier);
  }
  if (!isNews) cells.fail("reference", `is on an earlier line too, line ${line}, and this one adds nothing to it`);
  if (charge) wallet.charges.push(charge);
}

// One bank account's true lines, and the invoices that they pay. It is in francs, in which no provider pays out.
import type { Dice } from "./dice";

export const BANK_DAYS = ["2027-01-26", "2027-01-27", "2027-01-28", "2027-01-29"];

/** The invoices' numbers are one slip apart, so only their payer's name makes a match certain. */
export const PAYER = "Alpina Werke";

export interface BankInvoice {
  name: string;
  amount: number;
}

export interface TrueLine {
  day: string;
  amount: number;
  /** An `unnamed` transfer is for invoices that its text leaves out. A `return` takes back the one that paid its invoices. */
  kind: "transfer" | "unnamed" | "return" | "other";
  pays: BankInvoice[];
}

export function inventLines(dice: Dice): TrueLine[] {
  const dayFrom = (first: number) => BANK_DAYS[dice.between(first, BANK_DAYS.length - 1)] ?? "";
  const transfers = dice.several(1, 4, (number): TrueLine[] => {
    const pays = dice.several(1, 2, (part) => ({ name: `b${number}${part}`, amount: dice.between(1, 3) * 1000 }));
    const amount = pays.reduce((sum, invoice) => sum + invoice.amount, 0);
    const line: TrueLine = { day: dayFrom(0), amount, kind: dice.chance(0.25) ? "unnamed" : "transfer", pays };
    const back: TrueLine = { day: dayFrom(BANK_DAYS.indexOf(line.day)), amount: -amount, kind: "return", pays };
    return line.kind === "transfer" && dice.chance(0.25) ? [line, back] : [line];
  });
  const wages: TrueLine = { day: dayFrom(0), amount: -700, kind: "other", pays: [] };
  return [...transfers.flat(), wages, wages].sort((a, b) => a.day.localeCompare(b.day));
}

export interface BankAccounts {
  /** The ids of the invoices that were made, by name. */
  invoices: Map<string, string>;
  /** Those that were not discarded. */
  statements: { id: string; by: "first" | "second"; days: string[]; lines: TrueLine[] }[];
  /** The lines that a person matched, by id. */
  decided: Set<string>;
}

const accountsByWorld = new WeakMap<object, BankAccounts>();

export function bankOf(world: object): BankAccounts {
  const accounts = accountsByWorld.get(world) ?? { invoices: new Map(), statements: [], decided: new Set() };
  accountsByWorld.set(world, accounts);
  return accounts;
}

export function textOf({ kind, pays }: TrueLine, slug: string): string {
  const references = `${pays.map(({ name }) => `${slug}-${name}`).join(", ")} ${PAYER}`;
  return { transfer: references, return: references, unnamed: `Thanks ${pays[0]?.name}`, other: "Wages" }[kind];
}

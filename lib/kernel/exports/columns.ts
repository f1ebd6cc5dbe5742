// A list's columns follow from the schema of its rows, so an export shows what the API shows and nothing more.
import { z } from "zod";
import type { Mode } from "@/db/columns";
import type { CsvColumn } from "./csv";

/** Amounts that add up over the rows, and so get a control total. */
const TOTALLED = new Set(
  `amount received refunded disputed balance held available paid outstanding captured credited arrears upcoming
  debit credit opening payments refunds disputes fees payouts conversions other closing topUps credits usage charges
  spentThisMonth writtenOff sumOfWallets added taken difference providerBalance`.split(/\s+/),
);
const UNTOTALLED = new Set(["floor", "target", "spendingLimit", "dailyCap", "monthlyCap"]);

type Fields = Record<string, unknown>;
type Read = (row: unknown) => unknown;
interface Priced {
  amount: string;
  currency: string;
}

const fieldsOf = (value: unknown) => Object(value) as Fields;

function unwrapped(schema: z.core.$ZodType): z.core.$ZodType {
  const isWrapper =
    schema instanceof z.ZodNullable || schema instanceof z.ZodOptional || schema instanceof z.ZodDefault;
  return isWrapper ? unwrapped(schema.unwrap()) : schema;
}

function headerOf(path: string[]): string {
  const words = path.join(" ").replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
  return words.charAt(0).toUpperCase() + words.slice(1);
}

function asText(value: unknown): string {
  if (value === null || value === undefined) return "";
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (Array.isArray(value) && value.every((item) => typeof item === "string")) return value.join(", ");
  return typeof value === "string" ? value : JSON.stringify(value);
}

const isPricedList = (schema: z.core.$ZodType): boolean =>
  schema instanceof z.ZodArray &&
  schema.element instanceof z.ZodObject &&
  Object.keys(schema.element.shape).sort().join() === "amount,currency";

/** Amounts by currency, such as a payment's fees: the one in the row's own currency is a number, the others text. */
function pricedColumns(header: string, read: Read): CsvColumn<unknown>[] {
  const itemsOf = (row: unknown) => (read(row) ?? []) as Priced[];
  const ownOf = (row: unknown) => itemsOf(row).find(({ currency }) => currency === fieldsOf(row).currency);
  const others = (row: unknown) => itemsOf(row).filter((item) => item !== ownOf(row));
  return [
    { header, money: (row) => ({ amount: null, currency: null, ...ownOf(row), mode: fieldsOf(row).mode as Mode }) },
    {
      header: `${header} in other currencies`,
      text: (row) => asText(others(row).map((item) => `${item.amount} ${item.currency}`)),
    },
  ];
}

function columnsUnder(object: z.ZodObject, parent: string[], readParent: Read): CsvColumn<unknown>[] {
  return Object.entries<z.core.$ZodType>(object.shape).flatMap(([name, field]): CsvColumn<unknown>[] => {
    const [schema, path] = [unwrapped(field), [...parent, name]];
    const header = headerOf(path);
    const read: Read = (row) => fieldsOf(readParent(row))[name];
    if (schema instanceof z.ZodObject) return columnsUnder(schema, path, read);
    if (schema instanceof z.ZodDate) return [{ header, instant: (row) => read(row) as Date | null }];
    if (schema instanceof z.ZodNumber) return [{ header, number: (row) => read(row) as number | null }];
    if (isPricedList(schema) && "currency" in object.shape) return pricedColumns(header, read);
    if (!(schema instanceof z.ZodString) || !(TOTALLED.has(name) || UNTOTALLED.has(name)))
      return [{ header, text: (row) => asText(read(row)) }];
    // A journal's rows run in both directions, so only the sums of each account's side mean anything.
    const hasSides = name === "amount" && "debit" in object.shape && "credit" in object.shape;
    const money = (row: unknown) => ({
      totals: hasSides ? [`Debit ${asText(fieldsOf(row).debit)}`, `Credit ${asText(fieldsOf(row).credit)}`] : undefined,
      amount: read(row) as string | null,
      currency: parent.length === 0 && TOTALLED.has(name) ? (fieldsOf(row).currency as string | null) : null,
      mode: fieldsOf(row).mode as Mode | undefined,
    });
    return [{ header, money }];
  });
}

export const columnsOf = (row: z.ZodObject): CsvColumn<unknown>[] => columnsUnder(row, [], (value) => value);

// Reads any file of rates, whether it was uploaded or fetched. The content tells which kind it is.
import { Readable } from "node:stream";
import { unzipSync } from "fflate";
import { parse } from "lossless-json";
import { SaxesParser } from "saxes";
import { z } from "zod";
import type { FileFormat } from "@/db/formats/file-format";
import { day } from "@/lib/kernel/api/fields";
import { isCurrency } from "@/lib/kernel/money/currencies";
import { ZIP_SIGNATURE } from "@/lib/kernel/tables/open";
import { Unreadable } from "@/lib/kernel/tables/unreadable";
import { excerpt } from "@/lib/kernel/text";
import { readRateTable } from "./read-table";
import { isRate, type Quote } from "./store";

/** The ECB's whole history is about 8 MiB as XML. */
export const MAX_RATES_MIB = 20;
export const MAX_RATES_BYTES = MAX_RATES_MIB * 1024 * 1024;
export const TOO_LARGE = `It is larger than ${MAX_RATES_MIB} MiB.`;

/** A well-formed code that is no currency here, such as one that has ceased, is passed over. */
const CODE = /^[A-Z]{3}$/;

const causeOf = (error: unknown) => excerpt(error instanceof Error ? error.message : String(error), 200);

function readEcbXml(text: string): Quote[] {
  const quotes: Quote[] = [];
  const parser = new SaxesParser();
  let time = "";
  parser.on("doctype", () => parser.fail("it has a DOCTYPE."));
  parser.on("opentag", ({ name, attributes }) => {
    if (name !== "Cube") return;
    const { currency: quote, rate = "" } = attributes;
    time = attributes.time ?? time;
    if (quote === undefined) return;
    if (!CODE.test(quote)) parser.fail(`"${quote}" is not a currency code.`);
    if (!isCurrency(quote)) return;
    if (!day.safeParse(time).success || !isRate(rate)) parser.fail(`${quote} lacks a day or a rate.`);
    quotes.push({ day: time, origin: "ecb", base: "EUR", quote, rate, tableNumber: null });
  });
  try {
    parser.write(text).close();
  } catch (error) {
    throw new Unreadable(`It is not the ECB's XML: ${causeOf(error)}`);
  }
  return quotes;
}

const nbpTables = z.array(
  z.object({
    table: z.enum(["A", "B"]),
    no: z.string().regex(/^[\w/]{1,30}$/),
    effectiveDate: day,
    rates: z.array(
      z.object({
        code: z.string().regex(CODE, "is not a currency code"),
        mid: z.string().refine(isRate, "is not a rate"),
      }),
    ),
  }),
);

function readNbpJson(text: string): Quote[] {
  let tables;
  try {
    // Numbers stay the text that was written.
    tables = nbpTables.parse(parse(text, null, (digits) => digits));
  } catch (error) {
    const issue = error instanceof z.ZodError ? error.issues[0] : undefined;
    const cause = issue ? `${issue.path.join(".")} ${issue.message}` : causeOf(error);
    throw new Unreadable(`It is not a list of NBP's tables: ${cause}.`);
  }
  return tables.flatMap(({ no, effectiveDate, rates }) =>
    rates
      .filter(({ code }) => isCurrency(code) && code !== "PLN")
      .map(({ code, mid }): Quote => {
        return { day: effectiveDate, origin: "nbp", base: code, quote: "PLN", rate: mid, tableNumber: no };
      }),
  );
}

/** The ECB zips its CSV files. A workbook is a zip too, and is left as it is. */
function unpacked(bytes: Buffer): Buffer {
  if (bytes.toString("hex", 0, 4) !== ZIP_SIGNATURE) return bytes;
  let taken = 0;
  try {
    const [table] = Object.values(
      unzipSync(bytes, {
        filter({ name, originalSize }) {
          if (!/^[^/]+\.csv$/i.test(name)) return false;
          if (++taken > 1) throw new Error("it holds several files");
          if (originalSize > MAX_RATES_BYTES) throw new Error(`it holds more than ${MAX_RATES_MIB} MiB`);
          return true;
        },
      }),
    );
    return table ? Buffer.from(table) : bytes;
  } catch (error) {
    throw new Unreadable(`The zip file cannot be read: ${causeOf(error)}.`);
  }
}

export async function readRatesFile(given: Buffer, format: FileFormat, home: string): Promise<Quote[]> {
  const bytes = unpacked(given);
  const text = bytes.toString().trimStart();
  if (text.startsWith("<")) return readEcbXml(text);
  if (/^[[{]/.test(text)) return readNbpJson(text);
  return readRateTable(() => Readable.from([bytes]), format, home);
}

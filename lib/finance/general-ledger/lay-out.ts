// Lays an edition or a draft out in a format, and says what stands in the way of its import.
import { zipSync } from "fflate";
import { z } from "zod";
import { GROUPINGS, JOURNAL_ACCOUNTS, JOURNAL_FORMATS, JOURNAL_MOVEMENTS } from "@/db/formats/journal-words";
import { PLAIN_COLUMNS, USUAL_COLUMNS, type JournalFormat, type PlainColumn } from "@/db/formats/journal-words";
import { month } from "@/lib/kernel/api/fields";
import { periodOf } from "@/lib/kernel/calendar/months";
import { datev } from "./formats/datev";
import type { FileFacts, Format, Journal } from "./formats/format";
import { plain } from "./formats/plain";
import { quickbooks } from "./formats/quickbooks";
import { xero } from "./formats/xero";
import { correction, intoFiles, numberJournals, sumJournals, type Content } from "./journals";
import { withStandIns } from "./stand-ins";
import { journalDigits } from "./valuing/value-month";

const FORMATS: Record<JournalFormat, Format> = { xero, quickbooks, datev, plain };

function areColumns(text: string): boolean {
  const names = text.split(",");
  return new Set(names).size === names.length && names.every((name) => PLAIN_COLUMNS.some((known) => known === name));
}

const editionNumber = z.int().min(1).max(1_000_000).optional();

export const fileRequest = z.object({
  month,
  format: z.enum(JOURNAL_FORMATS),
  by: z.enum(GROUPINGS).default("month").describe("What one journal sums."),
  edition: editionNumber.describe("Of a closed month. The latest if absent."),
  corrects: editionNumber.describe("An earlier edition that was imported. The file then holds only what differs."),
  columns: z
    .string()
    .refine(areColumns, `must be some of these, each once and between commas: ${PLAIN_COLUMNS.join(", ")}`)
    .default(USUAL_COLUMNS.join())
    .describe(`For \`plain\`, in your order and between commas: ${PLAIN_COLUMNS.join(", ")}.`),
  separator: z
    .enum(["comma", "semicolon"])
    .default("comma")
    .describe("For `plain`. With semicolons, numbers have a decimal comma."),
});
export type FileRequest = z.infer<typeof fileRequest>;

export interface Subject extends Content {
  /** Null for a draft. */
  number: number | null;
  fixedAt: Date;
}

export const accountGap = z.object({
  account: z.enum(JOURNAL_ACCOUNTS),
  source: z.string().nullable(),
  currency: z.string(),
  movement: z.enum(JOURNAL_MOVEMENTS),
});

function gapsIn(journals: Journal[], { needs }: Format): z.infer<typeof accountGap>[] {
  const gaps = journals.flatMap(({ pairs }) =>
    pairs.flatMap(({ debit, credit, source, currency, movement }) =>
      [debit, credit]
        .filter((side) => needs.every((field) => side[field] === null))
        .map(({ account }) => ({ account, source, currency, movement })),
    ),
  );
  return [...new Map(gaps.map((gap) => [JSON.stringify(gap), gap])).values()];
}

function namesOf({ month, number }: Subject, { by, corrects }: FileRequest) {
  const [compact, summed] = [month.replace("-", ""), by === "month" ? "" : `-by-${by}`];
  if (number === null) return { prefix: `DRAFT${compact}`, stem: `${month}${summed}-DRAFT` };
  if (corrects) return { prefix: `Q${compact}C${number}`, stem: `${month}-edition-${corrects}-to-${number}` };
  // The numbers are the same however the month is summed, so a ledger that checks them refuses it a second time.
  if (number === 1) return { prefix: `Q${compact}`, stem: month + summed };
  return { prefix: `Q${compact}E${number}`, stem: `${month}${summed}-edition-${number}` };
}

/** `imported` is the edition that the request corrects. `mark` ends the file's name. */
export function layOut(subject: Subject, request: FileRequest, imported?: Content, mark = "") {
  const format = FORMATS[request.format];
  const { month, valuation, presentation, number, fixedAt } = subject;
  const { lastDay } = periodOf(month, "UTC");
  const facts: FileFacts = {
    month,
    lastDay,
    currency: valuation.currency,
    digits: journalDigits(valuation.currency),
    isDraft: number === null,
    madeAt: fixedAt,
    settings: presentation.settings,
    plain: { columns: request.columns.split(",") as PlainColumn[], separator: request.separator },
  };
  const { prefix, stem } = namesOf(subject, request);
  const summed = imported ? correction(imported, subject, lastDay) : sumJournals(subject, request.by, lastDay);
  const journals = numberJournals(summed, prefix, format.maxPairs);
  const files = intoFiles(journals, format.maxPairs);

  function write(): { name: string; content: Buffer } {
    const name = format.fileName(stem + mark);
    if (files.length === 1) return { name, content: format.write(journals, facts) };
    const parts = files.map((part, index) => {
      return [format.fileName(`${stem}${mark}-${index + 1}-of-${files.length}`), format.write(part, facts)] as const;
    });
    const zip = zipSync(Object.fromEntries(parts), { mtime: fixedAt });
    return { name: name.replace(/csv$/, "zip"), content: Buffer.from(zip) };
  }

  return {
    format,
    facts,
    journals,
    files: files.length,
    gaps: gapsIn(journals, format),
    faults: [...new Set(journals.flatMap(({ pairs }) => pairs.flatMap((pair) => format.faultsOf(pair, facts))))],
    write,
  };
}

export type Layout = ReturnType<typeof layOut>;

/** For a download. The preview takes no stand-ins, so that it lists the accounts which they would replace. */
export function layOutFile(subject: Subject, request: FileRequest, imported?: Content): Layout {
  const format = FORMATS[request.format];
  const filled = withStandIns(subject, format);
  const mark = filled === subject ? "" : "-stand-in-accounts";
  return layOut(filled, request, imported && withStandIns(imported, format), mark);
}

export const isImportable = ({ gaps, faults }: Layout): boolean => gaps.length + faults.length === 0;

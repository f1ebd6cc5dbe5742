// DATEV's EXTF Buchungsstapel. A row holds both sides, and every amount is in the home currency.
import iconv from "iconv-lite";
import { toDecimal, toMicros } from "@/db/micros";
import { DATEV_COLUMNS } from "./datev-columns";
import { oneLine, type FileFacts, type Format, type Journal, type Pair } from "./format";

const MAX_AMOUNT = toMicros("9999999999.99");
const MAX_TEXT_CHARS = 60;
const MAX_INFO_CHARS = 210;
/** The lowest that DATEV allows. */
const STAND_INS = { adviser: 1001, client: 1 };

const quoted = (text: string) => `"${text.replaceAll('"', '""')}"`;
const digitsOf = (text: string) => text.replace(/\D/g, "");

/** Drops whole words, since part of an amount or a rate would read as another. */
function cutTo(maxChars: number, text: string): string {
  const line = oneLine(text);
  if (line.length <= maxChars) return line;
  const space = line.lastIndexOf(" ", maxChars);
  return line.slice(0, space > 0 ? space : maxChars);
}

function headerOf({ month, lastDay, currency, isDraft, madeAt, settings }: FileFacts): string {
  const year = Number(month.slice(0, 4)) - Number(Number(month.slice(5)) < settings.datevYearStart);
  const yearStart = `${year}${String(settings.datevYearStart).padStart(2, "0")}01`;
  const label = quoted(`${isDraft ? "ENTWURF " : ""}Quittance ${month}`);
  const [accounting, noPurpose, unlocked] = [1, 0, 0];
  return [
    '"EXTF";700;21;"Buchungsstapel";13',
    digitsOf(madeAt.toISOString()),
    ';"RE";"Quittance";""',
    settings.datevAdviser ?? STAND_INS.adviser,
    settings.datevClient ?? STAND_INS.client,
    yearStart,
    settings.datevAccountLength,
    `${digitsOf(month)}01`,
    digitsOf(lastDay),
    label,
    '""',
    accounting,
    noPurpose,
    unlocked,
    quoted(currency),
    ';"";;;"";;;"";""',
  ].join(";");
}

function rowOf({ number, day, title }: Journal, { debit, credit, value, description }: Pair, currency: string): string {
  // The tax key is written for the Gegenkonto, so the side that has one goes there.
  const [konto, gegenkonto] = debit.taxCode && !credit.taxCode ? [credit, debit] : [debit, credit];
  const cells: Record<string, string | null> = {
    "Umsatz (ohne Soll/Haben-Kz)": toDecimal(value, 2).replace(".", ","),
    "Soll/Haben-Kennzeichen": konto === debit ? "S" : "H",
    "WKZ Umsatz": currency,
    Konto: konto.code,
    "Gegenkonto (ohne BU-Schlüssel)": gegenkonto.code,
    "BU-Schlüssel": gegenkonto.taxCode,
    Belegdatum: day.slice(8) + day.slice(5, 7),
    "Belegfeld 1": number,
    Buchungstext: cutTo(MAX_TEXT_CHARS, description),
    "Beleginfo - Art 1": "Quittance",
    "Beleginfo - Inhalt 1": cutTo(MAX_INFO_CHARS, `${title}: ${description}`),
    // An empty one would lock the whole batch.
    Festschreibung: "0",
  };
  return DATEV_COLUMNS.map(({ heading, isText }) => (isText ? quoted(cells[heading] ?? "") : cells[heading])).join(";");
}

function faultsOf({ debit, credit, value }: Pair, { settings }: FileFacts): string[] {
  // The accounts of customers and suppliers have one digit more.
  const length = settings.datevAccountLength + 1;
  const faults = [debit, credit].flatMap(({ code, taxCode }) => [
    code &&
      !(/^\d+$/.test(code) && code.length <= length) &&
      `DATEV takes a code of up to ${length} digits, not "${code}".`,
    taxCode && !/^\d{1,4}$/.test(taxCode) && `DATEV takes a tax key of up to 4 digits, not "${taxCode}".`,
  ]);
  if (debit.taxCode && credit.taxCode && debit.taxCode !== credit.taxCode)
    faults.push(`A DATEV row has one tax key, but ${debit.code} and ${credit.code} each have their own.`);
  if (value > MAX_AMOUNT) faults.push("An amount has more than DATEV's 10 digits. Sum the journal by day.");
  return faults.filter((fault): fault is string => Boolean(fault));
}

export const datev: Format = {
  title: "DATEV",
  maxPairs: 99_999,
  needs: ["code"],
  // The last of the suppliers' accounts, since every chart gives the general ones a meaning.
  standIn: (_, number, { datevAccountLength }) => ({ code: number.padStart(datevAccountLength + 1, "9") }),
  fileName: (stem) => `EXTF_${stem}.csv`,
  faultsOf,
  notices: ({ settings }) =>
    settings.datevAdviser && settings.datevClient
      ? []
      : [`Your adviser and client numbers are not both set, so ${STAND_INS.adviser} and ${STAND_INS.client} stand in.`],
  write(journals, facts) {
    const rows = journals.flatMap((journal) =>
      journal.pairs
        // A row cannot have the same account on both sides, and would move nothing.
        .filter(({ debit, credit }) => debit.code === null || debit.code !== credit.code)
        .map((pair) => rowOf(journal, pair, facts.currency)),
    );
    const headings = DATEV_COLUMNS.map(({ heading }) => heading).join(";");
    return Buffer.from(iconv.encode(`${[headerOf(facts), headings, ...rows].join("\r\n")}\r\n`, "windows-1252"));
  },
};

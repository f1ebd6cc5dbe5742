import { strToU8, zipSync } from "fflate";
import { toDecimal, toMicros } from "@/db/micros";
import { withStatement } from "@/lib/finance/statements/read";

/** Hands the file over in small pieces, so that rows and characters straddle them. */
export const openerOf = (content, pieceBytes = 37) =>
  async function* () {
    const bytes = Buffer.from(content);
    for (let start = 0; start < bytes.length; start += pieceBytes) yield bytes.subarray(start, start + pieceBytes);
  };

export const readOptions = (options = {}) => ({
  provider: "paymentic",
  mode: "live",
  settings: {},
  timeZone: "Europe/Warsaw",
  mapping: {},
  remembered: new Map(),
  ...options,
});

export const readEveryRow = (content, { pieceBytes = undefined, ...options } = {}) =>
  withStatement(openerOf(content, pieceBytes), readOptions(options), async ({ entries }) => {
    const all = [];
    for await (const batch of entries) all.push(...batch);
    return all;
  });

export const readEntries = async (content, options = {}) =>
  (await readEveryRow(content, options)).filter(({ kind }) => kind !== "aside");

const plain = (amount) => toDecimal(toMicros(amount));

/** An entry in a few words. A movement's amount is positive when it leaves the balance. */
export function briefly(entry) {
  const { kind, total, fee } = entry;
  if (kind === "aside")
    return [`aside: ${entry.rule}`, total && plain(total.amount), total?.currency].filter(Boolean).join(" ");
  if (kind === "unknown") return `unknown: ${entry.fault ?? entry.type}`;
  if (kind === "movement")
    return entry.movements.map((one) => `${one.kind} ${plain(one.amount)} ${one.currency}`).join(", ");
  const ids = [entry.orphan ? "?" : entry.externalId, kind !== "capture" && entry.partId];
  return [kind, ...ids, plain(entry.amount), entry.currency, Number(fee) && `fee ${plain(fee)}`]
    .filter(Boolean)
    .join(" ");
}

/** A workbook of one sheet, from that sheet's XML. */
export const rawWorkbook = (sheetXml, { strings = undefined, properties = "" } = {}) =>
  zipSync({
    "xl/workbook.xml": strToU8(`<workbook>${properties}<sheets><sheet name="A" r:id="s"/></sheets></workbook>`),
    "xl/_rels/workbook.xml.rels": strToU8(`<Relationships><Relationship Id="s" Target="/xl/a.xml"/></Relationships>`),
    "xl/a.xml": strToU8(`<worksheet><sheetData>${sheetXml}</sheetData></worksheet>`),
    ...(strings && {
      "xl/sharedStrings.xml": strToU8(`<sst>${strings.map((text) => `<si>${text}</si>`).join("")}</sst>`),
    }),
  });

import { strToU8, zipSync } from "fflate";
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
  timeZone: "Europe/Warsaw",
  mapping: {},
  remembered: new Map(),
  ...options,
});

export const readEntries = (content, { pieceBytes = undefined, ...options } = {}) =>
  withStatement(openerOf(content, pieceBytes), readOptions(options), async ({ entries }) => {
    const all = [];
    for await (const batch of entries) all.push(...batch);
    return all;
  });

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

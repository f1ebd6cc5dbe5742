// Workbooks that are small as files, and would take hundreds of megabytes or endless time if read naively.
import { zipSync } from "fflate";

export const MIB = 2 ** 20;

const SHEET = '<sheet name="A" r:id="s"/>';
const RELATIONSHIP = '<Relationship Id="s" Target="/xl/a.xml"/>';

const workbook = ({ rows = "", sheets = SHEET, strings = "" }) =>
  zipSync(
    {
      "xl/workbook.xml": Buffer.from(`<workbook><sheets>${sheets}</sheets></workbook>`),
      "xl/_rels/workbook.xml.rels": Buffer.from(`<Relationships>${RELATIONSHIP}</Relationships>`),
      "xl/a.xml": Buffer.from(`<worksheet><sheetData>${rows}</sheetData></worksheet>`),
      "xl/sharedStrings.xml": Buffer.from(`<sst>${strings}</sst>`),
    },
    { level: 1 },
  );

const LONG_TEXT = "ż".padEnd(900_000, "x");

export const WORKBOOK_BOMBS = {
  "one row of long cells": () => workbook({ rows: `<row>${`<c t="str"><v>${LONG_TEXT}</v></c>`.repeat(160)}</row>` }),
  "one long text in every cell": () =>
    workbook({
      strings: `<si><t>${LONG_TEXT}</t></si>`,
      rows: `<row>${'<c t="s"><v>0</v></c>'.repeat(1000)}</row>`.repeat(50),
    }),
  "a cell in the last column of every row": () =>
    workbook({ rows: '<row><c r="ALL1"><v>1</v></c></row>'.repeat(200_000) }),
  "hundreds of long texts": () => workbook({ strings: `<si><t>${LONG_TEXT}</t></si>`.repeat(200) }),
  "millions of sheets": () => workbook({ sheets: SHEET.repeat(2_000_000) }),
};

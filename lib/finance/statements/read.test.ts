import fc from "fast-check";
import iconv from "iconv-lite";
import { describe, expect, test } from "vitest";
import writeExcelFile from "write-excel-file/node";
import { toDecimal, toMicros } from "@/db/micros";
import { openerOf, rawWorkbook, readEntries, readOptions } from "@/testing/statements";
import { previewStatement } from "./preview";

const HEADER = "id,amount,currency,status,date";
const plain = (amount) => toDecimal(toMicros(amount));
const brief = (entries) =>
  entries.map(({ externalId, amount, currency, status, when }) =>
    [externalId, plain(amount), currency, status, new Date(when.from).toISOString()].join(" "),
  );
const read = async (content, options?) => brief(await readEntries(content, options));
const column = (name, cells) =>
  [
    "id;amount;currency;status;date",
    ...cells.map((cell, index) =>
      name === "amount" ? `P${index};${cell};EUR;paid;2026-12-01` : `P${index};1;EUR;paid;${cell}`,
    ),
  ].join("\n");
const amounts = async (cells, mapping = {}) =>
  (await readEntries(column("amount", cells), { mapping })).map(
    ({ kind, amount }) => (kind === "refund" ? "-" : "") + plain(amount),
  );
const dates = async (cells, mapping = {}) =>
  (await readEntries(column("date", cells), { mapping })).map(({ when }) => new Date(when.from).toISOString());

const EXPECTED = ["A-1 1234.5 PLN paid 2026-12-13T09:30:00.000Z", "B-2 0.99 EUR failed 2026-12-01T22:00:00.000Z"];
const CLEAN = [HEADER, "A-1,1234.50,PLN,paid,2026-12-13T09:30:00Z", "B-2,0.99,EUR,failed,2026-12-01T22:00:00Z"];
const POLISH = [
  "Raport płatności za grudzień, wygenerowany ręcznie;;;;;",
  ";;;;;",
  " ID ;Amount;CURRENCY;Status;Date;Tytuł",
  'A-1;1\u00a0234,50 zł;pln;PAID;13.12.2026 10:30;"Zażółć; gęślą\r\njaźń ""x"""',
  ";;;;;",
  "B-2; 0,99 ;Eur;Failed;01.12.2026 23:00:00;Żółw",
  "Razem;1 235,49;;;;",
  "Wygenerowano przez: Łukasz",
].join("\r\n");

describe("a file as people save it", () => {
  test.each([
    ["plain", CLEAN.join("\n")],
    ["with a byte-order mark and carriage returns alone", `\ufeff${CLEAN.join("\r")}\r`],
    ["with tabs", CLEAN.join("\n").replaceAll(",", "\t")],
    ["with bars", CLEAN.join("\n").replaceAll(",", "|")],
    ["with Excel's sep= line", `sep=;\n${CLEAN.join("\n").replaceAll(",", ";")}`],
    ["with a separator that only that line names", `sep=^\n${CLEAN.join("\n").replaceAll(",", "^")}`],
    ["with counts and notes at its foot", [...CLEAN, "Count,2,,,", "2 transactions,1235.49,PLN,,", "End"].join("\n")],
    ["with every cell quoted", CLEAN.map((line) => `"${line.replaceAll(",", '","')}"`).join("\n")],
    [
      "with its header repeated and a total without a label",
      [...CLEAN.toSpliced(2, 0, HEADER), ",1235.49,,,"].join("\n"),
    ],
    ["by a Polish spreadsheet", POLISH],
    ["as Excel's Unicode text", iconv.encode(CLEAN.join("\r\n").replaceAll(",", "\t"), "utf-16le", { addBOM: true })],
    [
      "by an American one",
      'Date,Status,Id,Currency,Amount\n12/13/2026 10:30 AM,Succeeded,A-1,PLN,"1,234.50"\n12/1/2026 11:00 PM,failed,B-2,EUR,€0.99\nTotal,,,,"1,235.49"',
    ],
  ])("%s", async (_, content) => expect(await read(content)).toEqual(EXPECTED));

  test("a code page is asked for if it matters, however late that first shows", async () => {
    const content = iconv.encode(column("amount", [...Array(3000).fill("1,50"), "1\u00a0234,50 €"]), "windows-1250");
    await expect(readEntries(content)).rejects.toMatchObject({ question: "encoding" });
    const mapping = { encoding: "windows-1250" };
    expect((await readEntries(content, { mapping })).at(-1)).toMatchObject({ amount: "1234.50" });
    expect(await read(iconv.encode(POLISH, "windows-1250"), { mapping })).toEqual(EXPECTED);
    const inNotes = `${HEADER},note\nA-1,1234.50,PLN,paid,2026-12-13T09:30:00Z,Żółw`;
    expect(await read(iconv.encode(inNotes, "windows-1250"))).toEqual([EXPECTED[0]]);
  });

  test.each([
    "20261201T100000Z",
    "20261201110000",
    "2026-12-01T11:00:00+01:00[Europe/Warsaw]",
    "Tue Dec 01 2026 11:00:00 GMT+0100 (Central European Standard Time)",
  ])("dated %s", async (cell) =>
    expect(await dates([cell], { timeZone: "Europe/Warsaw" })).toEqual(["2026-12-01T10:00:00.000Z"]),
  );

  test("a payment is never passed over as a total", async () => {
    const ids = ["TOTAL-1", "Total", "SUM 7"];
    const entries = await readEntries([HEADER, ...ids.map((id) => `${id},1,PLN,paid,2026-12-01`)].join("\n"));
    expect(entries.map(({ externalId }) => externalId)).toEqual(ids);
  });
});

describe("one format for the whole file", () => {
  test("a later amount settles an earlier one", async () => {
    expect(await amounts(["-3.000", "1.355,90", "-100"])).toEqual(["-3000", "1355.9", "-100"]);
    expect(await amounts(["3.000", "(1,355.90)", "100-", "1'200.5", ".11", "EUR ５"])).toEqual([
      "3",
      "-1355.9",
      "-100",
      "1200.5",
      "0.11",
      "5",
    ]);
  });

  test("scientific notation is read while it is exact", async () =>
    expect(await amounts(["1,23456E+03"])).toEqual(["1234.56"]));

  test("if no amount tells, it asks, and takes the answer", async () => {
    await expect(amounts(["7", "1.234"])).rejects.toMatchObject({
      question: "decimalMark",
      message: expect.stringContaining("cell B3"),
    });
    expect(await amounts(["1.234"], { decimalMark: "," })).toEqual(["1234"]);
    expect(await amounts(["1.234"], { decimalMark: "." })).toEqual(["1.234"]);
  });

  test("amounts that a locale wrote are read back exactly", () =>
    fc.assert(
      fc.asyncProperty(
        fc.constantFrom("en", "de", "pl", "fr", "de-CH", "en-IN"),
        fc.array(fc.bigInt(0n, 10n ** 17n), { minLength: 1, maxLength: 8 }),
        async (locale, cents) => {
          const decimals = cents.map((count) => toDecimal(count * 10_000n));
          const format = new Intl.NumberFormat(locale, { minimumFractionDigits: 2 });
          expect(await amounts(decimals.map((decimal) => format.format(decimal)))).toEqual(decimals);
        },
      ),
      { seed: 5, numRuns: 60 },
    ));

  test("a later date settles whether the day comes first, and if none does it asks", async () => {
    expect((await dates(["01/12/2026 12:00 UTC", "13/12/2026 12:00 UTC"]))[0]).toBe("2026-12-01T12:00:00.000Z");
    expect((await dates(["01/12/2026 12:00 UTC", "12/13/2026 12:00 UTC"]))[0]).toBe("2026-01-12T12:00:00.000Z");
    await expect(dates(["01/12/2026"])).rejects.toMatchObject({ question: "dateOrder" });
    expect(await dates(["01/12/2026"], { dateOrder: "month_first", timeZone: "UTC" })).toEqual([
      "2026-01-12T00:00:00.000Z",
    ]);
  });

  test.each([
    ...["2026-12-01 13:00", "2026/12/01 12:00:00.000000 UTC", "2026-12-01T07:00:00-05:00", "1 grudnia 2026, 13:00"],
    ...[
      "Dec 1, 2026 1:00 PM",
      "01-DEC-26 13:00 CET",
      "Tue, 01 Dec 2026 12:00:00 GMT",
      "1796126400",
      "46357,5416666667",
    ],
  ])("%s is noon in UTC", async (cell) => expect(await dates([cell])).toEqual(["2026-12-01T12:00:00.000Z"]));

  test("a day without a time lasts as long as the company's day does", async () => {
    const [{ when }] = await readEntries(column("date", ["2026-10-25"]));
    expect(when).toEqual({ from: Date.parse("2026-10-24T22:00:00Z"), to: Date.parse("2026-10-25T23:00:00Z") - 1 });
  });
});

test.each([
  [`${HEADER}\n\nA,lots,PLN,paid,2026-12-01`, 'Line 3, cell B3 (amount): "lots" is not an amount'],
  [
    `${HEADER},note\nA,1,PLN,paid,2026-12-01,"two\nlines"\nB,,PLN,paid,2026-12-01`,
    "Line 4, cell B4 (amount): the empty cell needs an amount",
  ],
  [`${HEADER}\n,1,PLN,paid,2026-12-01`, "cell A2 (id): the empty cell needs an id"],
  [`${HEADER}\nA,1,PLN,paid,`, "cell E2 (date): the empty cell is not a date"],
  [`${HEADER}\nA,1,PLN,paid,2026-02-30T10:00:00Z`, "is not a date"],
  [`${HEADER}\nA,1,ZLOTY,paid,2026-12-01`, "is not an ISO 4217 currency code"],
  [`${HEADER}\nA,1,PLN,odd,2026-12-01`, '"odd" is not a known status'],
  [`${HEADER}\nA,1.23457E+11,PLN,paid,2026-12-01`, "scientific notation, which has rounded it"],
  [`${HEADER}\nA,0.1234567,PLN,paid,2026-12-01`, "more than 6 decimals"],
  [`${HEADER}\n7.91407E+15,1,PLN,paid,2026-12-01`, "last digits a spreadsheet has dropped"],
  [`${HEADER}\nA,10,50,PLN,paid,2026-12-01`, "beyond the header's 5 columns"],
  [`${HEADER}\nA,1,PLN,paid,2026-12-01\nB,1`, "Line 3"],
  [`${HEADER}\n"A,1,PLN,paid,2026-12-01\nB,1,PLN,paid,2026-12-01`, "Line 2 opens a quotation mark"],
  [
    column("amount", ["1,50", "2.50"]),
    'cell B3 (amount): "2.50" has a decimal point, but the file\'s decimal mark is a comma',
  ],
  [column("date", ["13/12/2026", "12/13/2026"]), "unlike the rest of the file"],
  [`${HEADER},Amount\nA,1,PLN,paid,2026-12-01,2`, "two columns named"],
  ["amount,currency,status,date\n1,PLN,paid,2026-12-01", "has no column for: id"],
  [Buffer.from("d0cf11e0a1b11ae1", "hex"), "Save it as .xlsx or CSV"],
  [Buffer.from("504b030400", "hex"), "The workbook is damaged"],
  ["", "The file is empty"],
])("a fault is named (%#)", (content, message) => expect(readEntries(content)).rejects.toThrow(message));

test("an endless line is refused without being read to its end", async () => {
  const endless = `${HEADER}\n"${"x".repeat(3_000_000)}`;
  await expect(readEntries(endless, { pieceBytes: 1 << 20 })).rejects.toThrow("Line 2 is longer than");
});

describe("a mapping", () => {
  const FILE = "Zestawienie\nNumer;Kwota;Stan;Data\nA-1;123450;Opłacona;13.12.2026 10:30";
  const columns = { id: "Numer", amount: "Kwota", status: "Stan", date: "Data" };

  test("names columns, status words, the unit and the currency", async () => {
    const mapping = { columns, statuses: { oplacona: "paid" }, unit: "minor", currency: "PLN" };
    expect(await read(FILE, { mapping })).toEqual([EXPECTED[0]]);
  });

  test("is offered from the headers, and its preview says what is still lacking", async () => {
    const preview = (mapping) => previewStatement(openerOf(FILE), readOptions({ mapping }));
    expect(await preview({})).toMatchObject({ suggested: columns, question: "columns", rows: [{ line: 3 }] });
    expect(await preview({ columns, currency: "PLN" })).toMatchObject({
      statusWords: ["Opłacona"],
      question: "statuses",
    });
  });
});

describe("a workbook", () => {
  const inline = (...texts) => texts.map((text) => `<c t="inlineStr"><is><t>${text}</t></is></c>`).join("");
  const HEADER_ROW = `<row>${inline(...HEADER.split(","))}</row>`;

  test("is read from the sheet that has the table, with its own numbers and dates", async () => {
    const day = (text) => ({ value: new Date(text), type: Date, format: "dd/mm/yyyy hh:mm" });
    const data = [["December"], [], HEADER.split(","), ["A-1", 1234.5, "PLN", "paid", day("2026-12-13T10:30:00Z")]];
    data.push(["B-2", 0.33 * 3 + 1e-16, "EUR", "failed", day("2026-12-01T23:00:00Z")], ["Total", 1235.49]);
    const workbook = writeExcelFile([
      { sheet: "Cover", data: [["Prepared by", "Ada"]] },
      { sheet: "Payments", data },
    ]);
    expect(await read(await workbook.toBuffer(), { pieceBytes: 1000 })).toEqual(EXPECTED);
  });

  test("may have formulas, rich text, thousands of shared texts and dates from 1904", async () => {
    const strings = Array.from(
      { length: 20_000 },
      (_, index) => `<r><t>P-</t></r><r><t>${index}</t></r><rPh><t>x</t></rPh>`,
    );
    const line = (index) =>
      `<row><c t="s"><v>${index}</v></c><c><f>1+1</f><v>2</v></c>${inline("PLN", "paid")}<c><v>44895.5</v></c></row>`;
    const workbook = rawWorkbook(HEADER_ROW + [19_999, 0, 256].map(line).join(""), {
      strings,
      properties: '<workbookPr date1904="1"/>',
    });
    expect(await read(workbook, { pieceBytes: 1 << 20 })).toEqual(
      [19_999, 0, 256].map((index) => `P-${index} 2 PLN paid 2026-12-01T11:00:00.000Z`),
    );
  });

  test("is refused if it says that it unpacks beyond the limit, and if it understates its size", async () => {
    const declaring = (size) => {
      const bytes = Buffer.from(rawWorkbook(HEADER_ROW.repeat(50)));
      bytes.writeUInt32LE(size, bytes.lastIndexOf("PK\x01\x02", undefined, "latin1") + 24);
      return bytes;
    };
    await expect(readEntries(declaring(2 ** 31))).rejects.toThrow("unpacks to more than the limit of 1024 MiB");
    await expect(readEntries(declaring(10))).rejects.toThrow("The workbook is damaged");
  });
});

test("an Adyen fee keeps its identity when a tool rewrites whole numbers and letter case", async () => {
  const header =
    "Psp Reference,Creation Date,Type,Modification Reference,Gross Currency,Gross Debit (GC),Gross Credit (GC),Net Currency,Net Debit (NC),Net Credit (NC),Batch Number";
  const idOf = async (memo, batch) =>
    (await readEntries(`${header}\n,2026-12-01,Fee,${memo},,,,EUR,2.2,,${batch}`, { provider: "adyen" }))[0]
      .movements[0].id;
  expect(await idOf("MONTHLY  FEES", "7.0")).toBe(await idOf("Monthly fees", "7"));
  expect(await idOf("Monthly fees", "8")).not.toBe(await idOf("Monthly fees", "7"));
});

test("a reference keeps the joiners of its script", async () => {
  const reference = "👩\u200d🎨";
  expect(await readEntries(`${HEADER},reference\nA,1,EUR,paid,2026-12-01,${reference}`)).toMatchObject([{ reference }]);
});

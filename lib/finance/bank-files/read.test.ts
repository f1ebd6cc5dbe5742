import { strToU8, zipSync } from "fflate";
import iconv from "iconv-lite";
import { expect, test } from "vitest";
import writeExcelFile from "write-excel-file/node";
import { toDecimal } from "@/db/micros";
import { Unreadable } from "@/lib/kernel/tables/unreadable";
import { bankDays } from "@/testing/bank";
import { fuzzRandom, spoilBytes } from "@/testing/fuzz";
import { camt, mt940 } from "@/tools/fake-providers/bank-files";
import { withBankFile } from "./read";

function read(content, mapping = {}, chunkBytes = 1 << 20) {
  const bytes = Buffer.from(content);
  async function* open() {
    for (let start = 0; start < bytes.length; start += chunkBytes) yield bytes.subarray(start, start + chunkBytes);
  }
  return withBankFile(open, { mapping, remembered: new Map(), accounts: [] }, async ({ batches }) => {
    const [lines, parts] = [[], []];
    for await (const batch of batches) {
      lines.push(...batch.lines);
      parts.push(...batch.parts);
    }
    return { lines, parts, brief: lines.map(({ bookedOn, amount }) => `${bookedOn} ${toDecimal(amount)}`) };
  });
}

const statement = (closing, ...lines) =>
  [":20:X", ":25:/PL123", ":60F:C251231PLN0,", ...lines, `:62F:${closing}`, "-"].join("\r\n");

const DAYS = bankDays([
  [1999, "Żółw & <co> FV/15, and a text that is long enough to be wrapped", { name: "Łucja Bąk" }],
  [-5, "Fee"],
]);
const OFX = `OFXHEADER:100\nDATA:OFXSGML\n\n<OFX><STMTRS><CURDEF>USD<BANKACCTFROM><ACCTID>0042</BANKACCTFROM><BANKTRANLIST><DTSTART>20261201<DTEND>20261205
<STMTTRN><DTPOSTED>20261203230000[-5:EST]<TRNAMT>+19,99<FITID>007<NAME>A &amp; B<MEMO><![CDATA[1 < 2 <b>]]><BANKACCTTO><ACCTID>9</BANKACCTTO></STMTTRN>
<STMTTRN><DTPOSTED>20261204<TRNAMT>-.05<FITID></FITID><MEMO>x < y</MEMO></STMTTRN></BANKTRANLIST>
<LEDGERBAL><BALAMT>29.94<DTASOF>20261205</LEDGERBAL><AVAILBAL><BALAMT>1<DTASOF>20261205</AVAILBAL></STMTRS></OFX>`;
const TABLE = `History\n\nDay;Text;Amount;Balance\n14.12.2026 00:10 +01:00;Fee;-0,05;1 029,94\n03.12.2026;"FV/15";1 019,99;1 029,99\nTotal;;1 019,94;\n`;
const MAPPING = {
  account: "1",
  currency: "PLN",
  columns: { date: "Day", text: "Text", amount: "Amount", balance: "Balance" },
};

test("MT940's marks, years and impossible days are read as banks mean them", async () => {
  const { brief, lines, parts } = await read(
    "\x01{1:F01}{4:" +
      statement(
        "C260301PLN299,5",
        ":61:2512310102CR300,NTRFNONREF//B1",
        ":86:at 16",
        ":20:37 sharp",
        ":61:2601021231RCN1,5NTRFNONREF",
        ":61:260230RD0001,NMSCINV-7",
      ),
  );
  expect(brief).toEqual(["2026-01-02 300", "2025-12-31 -1.5", "2026-02-28 1"]);
  expect(lines).toMatchObject([{ text: "at 16 :20:37 sharp", reference: "B1" }, { reversal: true }, { text: "INV-7" }]);
  expect(parts).toMatchObject([{ account: "PL123", firstDay: "2025-12-31", lastDay: "2026-03-01" }]);
});

test.each([
  ["166?00GUTSCHRIFT?20SVWZ+FV/15?31DE89?3\r\n2EWA SOWA", "FV/15 (GUTSCHRIFT)"],
  ["020\r\n:86:020~00TRF~20FV/15~21\u00ff~32EWA SOWA~38DE89", "FV/15"],
  ["230^00TRF^38DE89^20FV/15^32EWA SOWA", "FV/15"],
  ["911 PRZELEW; Z RACH.: DE89; OD: EWA \r\nSOWA; TYT.: FV/15 ; TNR: 1", "FV/15"],
  ["/EREF/NOTPROVIDED//CNTP/DE89/INGBNL2A/EWA SOWA///REMI/US\r\nTD//FV/15/", "FV/15"],
])("the text %j gives its purpose, name and account", async (information, text) => {
  const { lines } = await read(statement("C251231PLN1,", ":61:251231C1,NTRFNONREF", `:86:${information}`));
  expect(lines).toMatchObject([{ text, name: "EWA SOWA", counterAccount: "DE89" }]);
});

test("a camt batch is split only if its details add up, and what is pending is left out", async () => {
  const detail = (amount) => `<TxDtls><Amt Ccy="PLN">${amount}</Amt></TxDtls>`;
  const withDetails = (...amounts) => camt(DAYS).replace(/<TxDtls>.*?<\/TxDtls>/, amounts.map(detail).join(""));
  expect((await read(withDetails("19.00", "0.99"))).brief).toEqual([
    "2026-12-03 19",
    "2026-12-03 0.99",
    "2026-12-03 -0.05",
  ]);
  expect((await read(withDetails("19.00", "1.99"))).brief).toHaveLength(2);
  const pending = '<Ntry><Amt Ccy="PLN">7</Amt><CdtDbtInd>CRDT</CdtDbtInd><Sts><Cd>PDNG</Cd></Sts></Ntry></Stmt>';
  const prefixed = camt(DAYS)
    .replace("</Stmt>", pending)
    .replace(/<(\/?)(?=[A-Z])/g, "<$1c:");
  expect((await read(prefixed)).brief).toEqual(["2026-12-03 19.99", "2026-12-03 -0.05"]);
});

test("OFX, tables and workbooks keep cents, zeros and the bank's own day", async () => {
  expect(await read(OFX)).toMatchObject({
    brief: ["2026-12-03 19.99", "2026-12-04 -0.05"],
    lines: [{ text: "A & B, 1 < 2 <b>", reference: "007", counterAccount: "9" }, { text: "x < y" }],
    parts: [{ account: "0042", opening: 10_000_000n, firstDay: "2026-12-01" }],
  });
  expect(await read(TABLE, MAPPING)).toMatchObject({
    brief: ["2026-12-14 -0.05", "2026-12-03 1019.99"],
    parts: [{ opening: 10_000_000n, closing: 1_029_940_000n }],
  });
  const rows = [
    ["Day", "Text", "Amount", "Balance"],
    [46359, "FV/15", 19.99, 19.99],
  ];
  expect((await read(await writeExcelFile(rows).toBuffer(), MAPPING)).brief).toEqual(["2026-12-03 19.99"]);
});

test("neither the size of the pieces nor the encoding changes what is read", async () => {
  for (const content of [mt940(DAYS), camt(DAYS), OFX]) {
    const whole = await read(content);
    expect(await read(content, {}, 1)).toEqual(whole);
    expect(await read(iconv.encode(content, "utf16le", { addBOM: true }))).toEqual(whole);
    expect(await read(iconv.encode(content, "cp852"), { encoding: "CP852" })).toEqual(whole);
  }
});

test.each([
  [mt940(DAYS).replace("C19,99", "C19,98"), /make 19.93 PLN, but its closing balance is 19.94 PLN/],
  [mt940(DAYS).split(":62F:")[0], /no closing balance/],
  [mt940(DAYS).replaceAll("PLN", "JPY"), /more than JPY's 0 decimals/],
  [statement("C251231PLN1,", ":61:251231C1,NTRF", `:86:${"x\n".repeat(120_000)}`), /field of over/],
  [camt(DAYS).slice(0, -30), /cut short/],
  [camt(DAYS).replace("<Document", "<!DOCTYPE a []><Document"), /DOCTYPE/],
  [camt(DAYS).replaceAll("BkToCstmrStmt", "BkToCstmrAcctRpt"), /camt.052/],
  [OFX.slice(0, -20), /cut short/],
  [TABLE.replace("1 029,94", "1 029,84"), /do not lead from one balance to the next/],
  [zipSync({ "1.xml": strToU8(camt(DAYS).replace("19.99", "9.99")) }), /^1.xml: .*does not add up/],
  ["%PDF-1.7", /This is a PDF/],
])("a bad file is refused with its cause: %#", (content, cause) =>
  expect(read(content, MAPPING)).rejects.toThrow(cause),
);

test("a spoiled file is refused with a message, or adds up and can be stored", async () => {
  const random = fuzzRandom("bank files");
  let refused = 0;
  for (const content of [mt940(DAYS), camt(DAYS), OFX, TABLE, zipSync({ a: strToU8(camt(DAYS)) })])
    for (let round = 0; round < 80; round++) {
      const result = await read(spoilBytes(content, random), MAPPING, 1 + random.below(400)).catch((error) => error);
      if (result instanceof Error) {
        expect(result).toBeInstanceOf(Unreadable);
        refused++;
        continue;
      }
      expect(JSON.stringify(result.lines.map(({ text, name }) => text + name))).not.toMatch(/\\u0000|\\ud[89a-f]/);
      for (const { part, opening, closing } of result.parts.filter(({ closing }) => closing !== null))
        expect(
          result.lines.filter((line) => line.part === part).reduce((sum, { amount }) => sum + amount, opening),
        ).toBe(closing);
    }
  expect(refused).toBeGreaterThan(100);
});

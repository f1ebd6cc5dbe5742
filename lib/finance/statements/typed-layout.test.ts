// Statements that mix payments with whatever else moves a balance, read through a mapping.
import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { briefly, openerOf, readEveryRow, readOptions } from "@/testing/statements";
import { lastingPartOf } from "./mapping";
import { previewStatement } from "./preview";
import { signatureOf } from "./table";

const read = async (content, mapping) => (await readEveryRow(content, { mapping })).map(briefly);
const preview = (content, options = {}) => previewStatement(openerOf(content), readOptions(options));

const MIXED = `Date,Time,TimeZone,Type,Status,Currency,Net,Gross,Fee,Transaction ID,Reference Txn ID
12/13/2026,02:00:00,PST,Website Payment,Refunded,USD,97.00,100.00,-3.00,S1,I-SUBSCRIPTION
12/13/2026,03:00:00,PST,Payment Refund,Completed,USD,-39.00,-40.00,1.00,R1,S1
12/13/2026,04:00:00,PST,Chargeback,Completed,USD,-75.00,-60.00,-15.00,D1,S1
12/14/2026,04:00:00,PST,Chargeback,Completed,USD,60.00,60.00,0.00,D2,S1
12/14/2026,05:00:00,PST,Currency Conversion,Completed,USD,-10.00,-10.00,0.00,C1,
12/14/2026,05:00:00,PST,Currency Conversion,Completed,EUR,9.00,9.00,0.00,C1,
12/14/2026,06:00:00,PST,General Withdrawal,Completed,USD,-20.50,-20.00,-0.50,W1,
12/14/2026,07:00:00,PST,General Withdrawal,Failed,USD,-5.00,-5.00,0.00,W2,
12/14/2026,08:00:00,PST,Authorization,Open,USD,8.00,8.00,0.00,A1,
12/14/2026,09:00:00,PST,Cashback,Completed,USD,1.00,1.00,0.00,B1,
12/14/2026,10:00:00,PST,Website Payment,Completed,USD,-7.00,-7.00,0.00,P1,
Total,,,,,USD,,-13.00,,,`;
const TYPES = {
  "Website Payment": "payment",
  "Payment Refund": "refund",
  "General Withdrawal": "payout",
  Authorization: "pass_over",
};

test("each row of a mixed statement is read by its type, and an unknown type stops only its own", async () => {
  const { suggested: columns } = await preview(MIXED);
  expect(columns).toEqual({
    id: "Transaction ID",
    parentId: "Reference Txn ID",
    type: "Type",
    status: "Status",
    amount: "Gross",
    fee: "Fee",
    currency: "Currency",
    date: "Date",
    time: "Time",
    zone: "TimeZone",
  });
  expect((await preview(MIXED, { mapping: { columns } })).typeWords).toEqual([...Object.keys(TYPES), "Cashback"]);
  expect(await read(MIXED, { columns, types: TYPES })).toEqual([
    "payment S1 100 USD fee 3",
    "refund S1 R1 40 USD fee -1",
    "dispute S1 D1 60 USD fee 15",
    "dispute S1 D2 -60 USD",
    "conversion 10 USD",
    "conversion -9 EUR",
    "payout 20 USD, fee 0.5 USD",
    "aside: Money that did not move, by its status",
    "aside: A type that the mapping passes over",
    "unknown: Cashback",
    "unknown: Its type is that of a payment, but its money left the balance.",
    "aside: A total -13 USD",
  ]);
  const [sale, , , , from, to] = await readEveryRow(MIXED, { mapping: { columns, types: TYPES } });
  expect([new Date(sale.when.from).toISOString(), sale.refunded]).toEqual(["2026-12-13T10:00:00.000Z", undefined]);
  expect(from.movements[0].id).not.toBe(to.movements[0].id);
});

test("the direction comes from debit and credit columns, or from the type where nothing has a sign", async () => {
  const columns = { id: "id", parentId: "of", type: "type", date: "date" };
  const types = { "Refund returned": "refund_reversal" };
  const file = (header, amounts) =>
    [
      `id,of,type,date,${header}`,
      ...["S,,Sale", "R,S,Refund", "R,S,Refund returned", ",,Fee", ",,Fee"].map(
        (row, index) => `${row},2026-12-01,${amounts[index]}`,
      ),
    ].join("\n");
  const expected = ["payment S 50 EUR", "refund S R 20 EUR", "refund S R -20 EUR", "fee 1 EUR", "fee 1 EUR"];
  const apart = file("in,out", ["50,", ",20", "20,0", ",-1", ",1"]);
  const mapping = { columns: { ...columns, credit: "in", debit: "out" }, types, currency: "EUR" };
  expect(await read(apart, mapping)).toEqual(expected);
  expect(await read(file("sum", [50, 20, 20, 1, 1]), { ...mapping, columns: { ...columns, amount: "sum" } })).toEqual(
    expected,
  );
  const fees = (await readEveryRow(apart, { mapping })).slice(3);
  expect(new Set(fees.map(({ movements }) => movements[0].id)).size).toBe(2);
});

test("a zone with several meanings is asked about", async () => {
  const file = "id,amount,currency,status,date\nA,1,USD,paid,2026-12-01 20:00 CST";
  await expect(readEveryRow(file)).rejects.toMatchObject({ question: "timeZone" });
  const [{ when }] = await readEveryRow(file, { mapping: { timeZone: "Asia/Shanghai" } });
  expect(new Date(when.from).toISOString()).toBe("2026-12-01T12:00:00.000Z");
});

test("an encoding is asked for once, and is not forced on a file that shows its own", async () => {
  const text = "Numer;Data płatności;Kwota netto;Kwota brutto;Waluta;Stan\nT1;2026-12-01;81,30;100,00;PLN;Opłacona";
  const bytes = iconv.encode(text, "windows-1250");
  expect(await preview(bytes)).toMatchObject({ question: "encoding" });
  const { headers, suggested: columns } = await preview(bytes, { mapping: { encoding: "windows-1250" } });
  expect(columns).toMatchObject({ date: "Data płatności", amount: "Kwota brutto" });

  const answers = lastingPartOf({ columns, statuses: { Opłacona: "paid" }, encoding: "windows-1250" });
  const remembered = new Map([[signatureOf(headers), answers]]);
  for (const content of [bytes, text])
    expect(await preview(content, { remembered })).toMatchObject({
      headers,
      error: null,
      read: [{ amount: "100.00" }],
    });
  expect((await preview(text, { remembered })).mapping.encoding).toBeUndefined();
});

test("a new answer about one type keeps those remembered about others", async () => {
  const { headers, suggested: columns } = await preview(MIXED);
  const remembered = new Map([[signatureOf(headers), { columns, types: TYPES }]]);
  const entries = await readEveryRow(MIXED, { remembered, mapping: { types: { Cashback: "adjustment" } } });
  expect([1, 9].map((index) => briefly(entries[index]))).toEqual(["refund S1 R1 40 USD fee -1", "adjustment -1 USD"]);
});

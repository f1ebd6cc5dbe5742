import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { briefly, readEveryRow } from "@/testing/statements";
import { CATEGORIES, categoryOfType } from "./categories";

const TIME = "2026-12-01 12:00";
const entriesOf = (lines, mapping = {}) => readEveryRow(lines.join("\n"), { provider: "stripe", mapping });
const read = async (lines, mapping?) => (await entriesOf(lines, mapping)).map(briefly);

/** The members of a union of strings in the SDK's types. */
function listedBySdk(file, name) {
  const types = readFileSync(`node_modules/stripe/cjs/resources/${file}.d.ts`, "utf8");
  const union = new RegExp(`type ${name} = (.*);`).exec(types)[1];
  return [...union.matchAll(/'(\w+)'/g)].map(([, word]) => word);
}

test("every type and reporting category that the SDK lists has a meaning", () => {
  const types = listedBySdk("BalanceTransactions", "Type");
  const categories = listedBySdk("Reporting/ReportRuns", "ReportingCategory");
  expect([types, categories]).toEqual([
    expect.arrayContaining(["payout_cancel"]),
    expect.arrayContaining(["network_cost"]),
  ]);
  expect([...types.map(categoryOfType), ...categories].filter((category) => !CATEGORIES.has(category))).toEqual([]);
});

test("the balance history tells its rows apart by their type and source", async () => {
  const row = (type, source, amounts, text = "") =>
    `txn_${type}${source},${type},${source},${amounts},usd,${TIME},${text}`;
  const file = [
    "id,Type,Source,Amount,Fee,Net,Currency,Created (UTC),Description",
    row("payment", "py_1", "50.00,1.75,48.25"),
    row("payment_failure_refund", "py_1", "-50.00,4.00,-54.00"),
    row("refund", "ch_2", "-5.00,0.00,-5.00"),
    row("refund", "re_3", "-6.00,0.00,-6.00"),
    row("adjustment", "du_4", "-7.00,15.00,-22.00", "Chargeback withdrawal for ch_12345678901234"),
    row("adjustment", "", "0.30,0.00,0.30"),
    row("payout", "po_5", "-48.00,0.50,-48.50"),
    row("payout_failure", "po_5", "48.00,0.00,48.00"),
    ...["stripe_fee", "transfer", "reserved_funds"].map((type) => row(type, "", "-1.00,0.00,-1.00")),
    ...["application_fee", "topup", "advance", "novelty"].map((type) => row(type, "", "2.00,0.00,2.00")),
    row("charge", "ch_6", "10.00,1.00,8.00"),
  ];
  expect(await read(file)).toEqual([
    "capture py_1 50 USD fee 1.75",
    "capture py_1 -50 USD fee 4",
    "refund ch_2 5 USD",
    "refund ? re_3 6 USD",
    "dispute ch_12345678901234 du_4 7 USD fee 15",
    "adjustment -0.3 USD",
    "payout 48 USD, fee 0.5 USD",
    "payout -48 USD",
    ...["fee", "platform_transfer", "reserve"].map((kind) => `${kind} 1 USD`),
    ...["platform_earning", "funding", "financing"].map((kind) => `${kind} -2 USD`),
    "unknown: novelty",
    "unknown: Its net, 8.00, is not its amount, 10.00, less its fee, 1.00.",
  ]);
  expect((await read(file, { types: { novelty: "fee" } })).at(-2)).toBe("fee -2 USD");
});

test("both files of payouts take money out of the balance, under the ids that a pull gives", async () => {
  const report = [
    "payout_id,effective_at_utc,currency,gross,fee,net,reporting_category,balance_transaction_id",
    `po_1,${TIME},eur,640.00,0.00,640.00,payout,txn_1`,
    `po_2,${TIME},eur,10.00,0.00,10.00,payout,txn_2`,
    `po_2,${TIME},eur,10.00,0.00,10.00,payout_reversal,txn_3`,
  ];
  const exported = [
    "id,Amount,Created (UTC),Currency,Arrival Date (UTC),Status,Balance Transaction,Failure Balance Transaction",
    `po_1,640.00,${TIME},eur,${TIME},paid,txn_1,`,
    `po_2,10.00,${TIME},eur,${TIME},failed,txn_2,txn_3`,
  ];
  for (const file of [report, report.map((line) => line.replace(/^\w+,/, "")), exported]) {
    const movements = (await entriesOf(file)).flatMap((entry) => entry.movements);
    expect(movements.map(({ id, kind, amount }) => `${id} ${kind} ${Number(amount)}`)).toEqual([
      "txn_1 payout 640",
      "txn_2 payout 10",
      "txn_3 payout -10",
    ]);
  }
});

test("the export of payments sets abandoned ones aside, and no other export passes for it", async () => {
  const header = "id,Amount,Created (UTC),Currency,Status";
  expect(await read([header, `ch_1,5.00,${TIME},usd,Paid`, `,18.00,${TIME},usd,requires_payment_method`])).toEqual([
    "payment ch_1 5 USD",
    "aside: An abandoned payment, which has no id",
  ]);
  await expect(read([header, `po_1,5.00,${TIME},usd,paid`])).rejects.toThrow("is not a payment's id");
  await expect(read([`${header},Arrival Date (UTC)`, `po_1,5.00,${TIME},usd,paid,${TIME}`])).rejects.toThrow(
    "without the column Balance Transaction",
  );
});

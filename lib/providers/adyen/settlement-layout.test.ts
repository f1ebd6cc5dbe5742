import { expect, test } from "vitest";
import { briefly, readEveryRow } from "@/testing/statements";

const HEADER =
  "Merchant Account,Psp Reference,Creation Date,TimeZone,Type,Modification Reference,Gross Currency,Gross Debit (GC),Gross Credit (GC),Net Currency,Net Debit (NC),Net Credit (NC),Commission (NC),Booking Date";
const sides = (amount) => (amount === "" ? "," : amount < 0 ? `${-amount},` : `,${amount}`);
const row = (type, gross, { net = gross, fee = "", account = "Shop", zone = "UTC", booked = "" } = {}) =>
  [
    account,
    gross && "P",
    "2026-12-01 20:00:00",
    zone,
    type,
    "M",
    "EUR",
    sides(gross),
    "EUR",
    sides(net),
    fee,
    booked,
  ].join();
const entriesOf = (rows, options = {}) => readEveryRow([HEADER, ...rows].join("\n"), { provider: "adyen", ...options });
const read = async (rows, options?) => (await entriesOf(rows, options)).map(briefly);

/**
 * Every entry under "Journal types" on Adyen's page for the settlement details report, as of September 2026, by what a
 * debit of 10 is read as. That page gives RefundNotProcessed as an earlier name.
 */
const DEBIT_IS = {
  "capture P -10 EUR": "Settled SettledInstallment SuspendInstallment SettledReversed CaptureFailed",
  "refund P M 10 EUR": "Refunded RefundedInstallment RefundedReversed RefundFailed RefundNotCleared RefundNotProcessed",
  "dispute P M 10 EUR": "Chargeback SecondChargeback ChargebackReversed",
  "fee 10 EUR": "Fee MiscCosts InvoiceDeduction PaymentCost",
  "payout 10 EUR": "MerchantPayout BankInstructionReturned",
  "funding 10 EUR": "MatchedStatement MerchantPayin MerchantPayinReversed",
  "reserve 10 EUR": "DepositCorrection ReserveAdjustment",
  "platform_transfer 10 EUR": "PaidOut PaidOutReversed XASTransfer",
  "adjustment 10 EUR": "ManualCorrected EpaPaid",
  "aside: A balance carried between batches": "Balancetransfer",
};

test("the types of older reports are read too", async () => {
  const types = ["AuthorisationSchemeFee", "SettleCost", "InternalCompanyPayout", "SettledBulk", "RefundedBulk"];
  const kinds = (await read(types.map((type) => row(type, -10)))).map((entry) => entry.split(" ")[0]);
  expect(kinds).toEqual(["fee", "fee", "adjustment", "capture", "refund"]);
});

test.each(Object.entries(DEBIT_IS))("a debit is read as %s", async (expected, names) => {
  const types = names.split(" ");
  expect(await read(types.map((type) => row(type, -10)))).toEqual(types.map(() => expected));
});

test("a row that is another account's, of a new type or does not add up stops only itself", async () => {
  const rows = [
    row("Fee", "", { net: -500, account: "Other" }),
    row("Novelty", "", { net: -3 }),
    row("Settled", 100, { net: 9, fee: 1 }),
    row("Settled", 100, { net: 98.99, fee: 1 }),
    row("PaidOut", -20, { net: -20.5, fee: 0.5 }),
  ];
  const settings = { merchantAccount: "Shop" };
  expect(await read(rows, { settings })).toEqual([
    "aside: Another merchant account",
    "unknown: Novelty",
    "unknown: Its net, 9, is not its gross, 100, less its fees, 1.",
    "capture P 100 EUR fee 1.01",
    "platform_transfer 20 EUR, fee 0.5 EUR",
  ]);
  expect((await read(rows, { mapping: { types: { Novelty: "fee" } } })).slice(0, 2)).toEqual([
    "fee 500 EUR",
    "fee 3 EUR",
  ]);
});

test("each instalment has a fee of its own", async () => {
  const instalment = row("SettledInstallment", 50, { net: 49, fee: 1 });
  const [first, second] = await entriesOf([instalment, instalment]);
  expect([first.instalment, first.feeId === second.feeId]).toEqual([true, false]);
});

test("a row is dated by its booking, in its own zone, and a zone with several meanings is asked about", async () => {
  const timeOf = async (options, mapping = {}) =>
    new Date((await entriesOf([row("Chargeback", -10, options)], { mapping }))[0].when.from).toISOString();
  expect(await timeOf({ zone: "KST", booked: "2027-02-01 10:00:00" })).toBe("2027-02-01T01:00:00.000Z");
  await expect(timeOf({ zone: "CST" })).rejects.toMatchObject({ question: "timeZone" });
  expect(await timeOf({ zone: "CST" }, { timeZone: "America/Chicago" })).toBe("2026-12-02T02:00:00.000Z");
});

test("a batch keeps its number, and a payout its id, however a spreadsheet wrote the number", async () => {
  const read = [];
  for (const number of ["1207", '"1,207"', "1.207", "1 207", "1207.00"]) {
    const file = `${HEADER},Batch Number\n${row("MerchantPayout", "", { net: -5 })},${number}`;
    const [{ batch, movements }] = await readEveryRow(file, { provider: "adyen" });
    read.push([batch, movements[0].id]);
  }
  expect(read).toEqual(read.map(() => ["Shop/1207", read[0][1]]));
});

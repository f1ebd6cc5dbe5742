import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { startWithProcessor } from "@/testing/wallets";
import { readImportFile } from "./import-file";

const read = (text, options = {}) =>
  readImportFile({ file: new File([text], "wallets.csv"), mode: "live", source: "cards", ...options });

const CLEAN = `reference,currency,balance,customer,payment method,target,charge,charge amount,next due
acme,USD,1250,cus_a,pm_a,100,+15555550100,1.15,2027-04-01
acme,,,,,,spring campaign,10,2027-03-31
globex,EUR,-0.5,,,,,,
`;

test("a file as a spreadsheet saves it gives the clean file's wallets", async () => {
  const saved = `\uFEFFCustomers, March\r\n\r\nWallet;Currency;Opening Balance;Customer;Payment_Method;Target;Charge;Charge amount;Next due date\r
acme;usd;1.250;cus_a;pm_a;100;+15555550100;1,15;01/04/2027\r\n;;;;;;;;\r\nacme;;;;;;spring campaign;10;31/03/2027\r\nglobex;EUR;-0,5\r\n`;
  expect((await read(saved)).wallets).toEqual((await read(CLEAN)).wallets);
});

test("what is not imported is listed, and a customer called Total is imported", async () => {
  const text = `March\nreference,currency,balance,owner\nTotal Energies,EUR,1.25050E+03,Ann\nacme,USD,7.5E-03\nTotal EUR,EUR,1250.50\nTotal,,1250.51\nExported on 1 March`;
  expect(await read(text)).toMatchObject({
    wallets: [
      { reference: "Total Energies", openingBalance: "1250.50" },
      { reference: "acme", openingBalance: "0.0075" },
    ],
    passedOver: [
      { line: 1, as: "title", text: "March" },
      { line: 5, as: "total" },
      { line: 6, as: "total" },
      { line: 7, as: "note" },
    ],
    notRead: ["column D (owner)"],
  });
});

const TOP_UPS = "reference,currency,balance,customer,payment method,floor,target";

test("a wallet's later lines add to it", async () => {
  const { wallets } = await read(`${TOP_UPS}\na,USD,US$10\nb,PLN,5 zł\na,USD,10.00,cus_1,pm_1,$50,200`);
  expect(wallets).toMatchObject([
    { openingBalance: "10", floor: "50", topUp: { customer: "cus_1", paymentMethod: "pm_1", target: "200" } },
    { openingBalance: "5" },
  ]);
});

test("a name in a code page is asked about, and read once the encoding is given", async () => {
  const bytes = iconv.encode("reference,currency,balance\nŁąka,PLN,1", "windows-1250");
  await expect(read(bytes)).rejects.toThrow(/Line 2, cell A2.*encoding/);
  expect((await read(bytes, { encoding: "windows-1250" })).wallets[0].reference).toBe("Łąka");
});

test.each([
  [`${TOP_UPS}\na,USD,1,cus_1,pm_old,,50\na,USD,1,cus_1,pm_new,,50`, /Line 3, cell E3.*"pm_new" differs from pm_old/],
  [`${TOP_UPS}\na,USD,1,,,,50`, /Line 2 needs the customer and the payment method/],
  [`${TOP_UPS}\na,USD,1\nAcme Inc,,`, /Line 3.*"Acme Inc".*needs a currency and a balance/],
  [`${TOP_UPS}\na,USD,€7.00`, /Line 2, cell C2.*not in the row's currency, USD/],
  [`${TOP_UPS}\na,USD,7,,,5 EUR`, /Line 2, cell F2.*not in the row's currency, USD/],
  [`${TOP_UPS}\na,USD,1\nTotal,,5`, /Line 3.*not the sum of the lines above, 1/],
  [`${TOP_UPS}\na,USD,1\nbalance,currency,reference\n2,USD,3`, /Line 3 begins a table with other columns/],
  ["reference,balance\na,1", /No row has the headers reference, currency, balance/],
  ["reference,currency,balance\na,USD,1.250", /Line 2, cell C2.*may be 1250 or 1.250/],
  ["reference,currency,balance\na,USD,1,25", /Line 2 has a value in cell D2/],
  ["reference,currency,balance\na,USD,1\nTotal,USD,5", /Line 3.*not the sum of the lines above/],
  ["reference,currency,balance\na,USD,1\n,USD,5", /Line 3.*needs an id/],
  ["reference,currency,balance\na,USD,1.2E+11", /Line 2.*has rounded it/],
  ["reference,currency,balance,Stripe id,payment method\na,USD,1,cus_a,pm_a", /Line 2 needs the customer/],
  ["reference,currency,balance,charge,charge amount,next due\na,USD,1,n,1,2027-04-01T00:00:00+02:00", /the day alone/],
  ["reference,currency,balance\nacme\0,USD,1", /Line 2.*control character/],
  [
    "reference,currency,balance,charge,charge amount,next due\nACME,USD,1\nacme,,,n,1,2027-04-01",
    /Line 3.*no earlier line/,
  ],
  ["reference,currency,balance\na,USD,", /Line 2, cell C2.*needs an amount/],
  ["reference,currency,balance\na,USD,1\na,USD,1", /Line 3.*is on an earlier line/],
  [
    "reference,currency,balance,charge,charge amount,next due\na,USD,1,n,0,2027-04-01",
    /Line 2: amount must be more than zero/,
  ],
  ["reference,currency,balance,charge,charge amount,next due\na,USD,1,n,1,01/04/2027", /day or the month first/],
])("a doubtful file is refused with its cause: %j", (text, message) => expect(read(text)).rejects.toThrow(message));

test("a file is previewed, imported, and its statement exported", async () => {
  const { app, source } = await startWithProcessor();
  function send(preview) {
    const form = new FormData();
    for (const [name, value] of Object.entries({
      file: new File([CLEAN], "wallets.csv"),
      mode: "live",
      source: source.slug,
      reason: "=1+1",
      preview,
    }))
      form.set(name, value);
    return app.api("POST", "/wallets/import/file", form);
  }
  expect([(await send("true")).summary, await app.list("/wallets")]).toEqual([
    "Import 2 live wallets with opening balances (recurring charges: 2; payment methods: 1)",
    [],
  ]);
  await send("false");
  const [acme] = await app.list("/wallets", { q: "ac" });
  expect(acme).toMatchObject({ balance: "1250.00", topUp: { enabled: false, customer: "cus_a" } });
  expect(await app.list(`/wallets/${acme.id}/recurring-charges`)).toMatchObject([
    { dayOfMonth: 31 },
    { nextDueOn: "2027-04-01" },
  ]);
  const csv = (await app.call("GET", `/wallets/${acme.id}/entries/export`)).bytes.toString();
  expect(csv).toContain("opening_balance,USD,1250.00,1250.00,0.00,,'=1+1");
});

test("ten thousand wallets import in one call", { timeout: 120_000 }, async () => {
  const { app } = await startWithProcessor();
  const recurringCharges = [{ reference: "number", amount: "1", nextDueOn: "2027-04-01" }];
  const wallets = Array.from({ length: 10_000 }, (_, index) => ({
    reference: `w${index}`,
    currency: "USD",
    mode: "live",
    openingBalance: "2",
    recurringCharges,
  }));
  const { effect } = await app.api("POST", "/wallets/import", { wallets, reason: "moving in" });
  expect(effect).toMatchObject([{ kind: "opening_balance", amount: "20000.00" }]);
});

import { hash } from "node:crypto";
import { unzipSync } from "fflate";
import { expect, test } from "vitest";
import { addDays } from "@/lib/kernel/calendar/days";
import { startApp } from "@/testing/app";
import { askForJournal, closeMonth, codeOf, downloadJournal, post, setEveryAccount } from "@/testing/general-ledger";
import { totalsOf } from "@/testing/journal-readers";
import { buildOctober, paidAt } from "@/testing/months";

const WALLET = "00000000-0000-7000-8000-000000000001";
const on = (day, kind, amount, currency = "EUR") => ({
  kind,
  amount,
  currency,
  at: `${day}T12:00:00Z`,
  walletId: WALLET,
});
const typeRate = (app, base, rate, day, lastDay?, quote = "EUR") =>
  app.api("POST", "/rates", { base, quote, rate, day, lastDay });
const totals = async (app, month, query = {}) =>
  totalsOf((await downloadJournal(app, month, "quickbooks", query)).lines);
const refusal = async (client, month, format) => {
  const { status, json } = await askForJournal(client, month, { format });
  expect(status).toBe(409);
  return json.message;
};

async function start({ accounts = true, home = "EUR" } = {}) {
  const app = await startApp({ now: "2027-01-04T09:00:00Z" });
  const shop = await app.addSource("paymentic", { slug: "shop" });
  await app.api("PATCH", "/company", { homeCurrency: home });
  if (accounts) await setEveryAccount(app);
  return { app, shop };
}

test("a real month is valued at the provider's rate where it has one, and a payout's journal has its deposit", async () => {
  const { app } = await buildOctober();
  await app.api("PATCH", "/company", { homeCurrency: "USD" });
  await setEveryAccount(app);
  await typeRate(app, "PLN", "0.25", "2026-09-01", "2026-10-30", "USD");
  await typeRate(app, "PLN", "0.26", "2026-10-31", undefined, "USD");
  const { name, lines } = await downloadJournal(app, "2026-10", "quickbooks", { by: "payout" });
  expect(name).toBe("quickbooks-2026-10-by-payout-DRAFT.csv");
  expect(lines.filter(({ journal }) => !journal.startsWith("DRAFT"))).toEqual([]);

  // No rate for euros was given, and none is needed.
  expect(lines.filter(({ text }) => text.includes("Payment, stripe, 50.00 EUR"))).toMatchObject([
    { account: "provider_balance", cents: 5500n, text: expect.stringContaining("at 1.1 (Provider's rate)") },
    { account: "collections", cents: -5500n },
  ]);
  const journalOf = (words) => totalsOf(lines.filter(({ text }) => text.includes(words)));
  expect(journalOf("from stripe:").bank).toBe(90000n);
  // 150.00 PLN, which carried the days since the month began.
  expect(journalOf("Payout BANK-1 from shop:")).toMatchObject({ bank: 3750n, fees: 30n });
  // 193.96 PLN at 0.26, less 39.60 PLN brought in at 0.25.
  expect(totalsOf(lines.filter(({ text }) => /, shop/.test(text))).provider_balance).toBe(6073n - 990n);
  expect(totalsOf(lines).conversions).toBeUndefined();
  // 27.9975 in the ledger.
  expect(totalsOf(lines).revenue).toBe(-2800n);
});

test("a payout whose contents are known has just those in its journal", async () => {
  const { app, shop } = await start();
  const paid = (id, amount, day) => paidAt(id, amount, `${day}T10:00:00Z`, { currency: "EUR", commission: "1.00" });
  await app.deliver(
    shop,
    paid("A", "100.00", "2026-12-01"),
    paid("B", "40.00", "2026-12-02"),
    paid("C", "7.00", "2026-12-03"),
  );
  await post(app, shop, on("2026-12-02", "fee", "3.50"));
  const payout = { source: "shop", amount: "101.50", currency: "EUR", day: "2026-12-04", reference: '=P"1;ż' };
  await app.api("POST", "/ledger/transfers", { ...payout, reason: "On the bank statement" });
  await app.sql`update payouts set batch = 'one'`;
  await app.sql`insert into payout_items values (${shop.id}, 'one', 'a', 'payment', 'A', 'EUR', 100, 1),
    (${shop.id}, 'one', 'c', 'payment', 'C', 'EUR', 7, 1), (${shop.id}, 'one', 'f', 'fee', null, 'EUR', -3.5, 0)`;
  const { lines } = await downloadJournal(app, "2026-12", "quickbooks", { by: "payout" });
  const carried = lines.filter(({ text }) => text.startsWith('Payout =P"1;ż from shop'));
  expect(totalsOf(carried)).toEqual({ bank: 10150n, collections: -10700n, fees: 550n });
  expect(totalsOf(lines)).toMatchObject({ provider_balance: 3900n });
  await downloadJournal(app, "2026-12", "xero", { by: "payout" });
});

test("fractions of a cent are carried, a balance is revalued, and a conversion leaves its difference", async () => {
  const { app, shop } = await start({ home: null });
  const usage = ["2026-10-05", "2026-11-05", "2026-12-05"].map((day) => on(day, "usage", "10.004"));
  await post(app, shop, ...usage, on("2026-10-05", "payment", "100", "USD"));
  await post(app, shop, on("2026-12-07", "conversion", "100", "USD"), on("2026-12-07", "conversion", "-83"));
  await closeMonth(app, "2026-12");
  expect(await refusal(app, "2026-12", "xero")).toContain("no home currency");
  await app.api("PATCH", "/company", { homeCurrency: "EUR" });
  await typeRate(app, "USD", "0.80", "2026-10-05");
  await typeRate(app, "USD", "0.90", "2026-10-30");
  await typeRate(app, "USD", "0.85", "2026-12-07");
  expect(await refusal(app, "2026-12", "xero")).toContain("There is no rate for USD on 2026-11-30.");
  await typeRate(app, "EUR", "1.25", "2026-11-30", undefined, "USD");
  expect(await refusal(await app.addPerson("auditor"), "2026-12", "xero")).toContain("not fixed yet");

  const used = (cents) => ({ wallets: cents, revenue: -cents });
  expect(await totals(app, "2026-12")).toEqual({
    ...used(1000n),
    provider_balance: 300n,
    exchange_losses: 200n,
    exchange_gains: -500n,
  });
  expect(await totals(app, "2026-10")).toEqual({
    ...used(1000n),
    provider_balance: 9000n,
    collections: -8000n,
    exchange_gains: -1000n,
  });
  expect(await totals(app, "2026-11")).toEqual({ ...used(1001n), provider_balance: -1000n, exchange_losses: 1000n });

  // A wrong rate is put right in its month and in those that began from it.
  await typeRate(app, "USD", "0.88", "2026-10-30");
  const again = { replaces: 1, revalue: true, reason: "The rate was mistyped" };
  const { changed } = await app.api("POST", "/months/2026-10/journal-editions", again);
  expect(changed).toEqual(["2026-10", "2026-11", "2026-12"]);
  expect(await totals(app, "2026-11", { corrects: "1" })).toEqual({ provider_balance: 200n, exchange_losses: -200n });
});

test("a closed month keeps its bytes, and what comes late is in the next file alone, at its own day's rate", async () => {
  const { app, shop } = await start();
  await typeRate(app, "PLN", "0.25", "2026-11-01", "2026-11-30");
  await app.deliver(shop, paidAt("KNOWN", "100.00", "2026-11-10T10:00:00Z"));
  await closeMonth(app, "2026-11");

  await typeRate(app, "PLN", "0.20", "2026-11-01", "2026-11-19");
  await typeRate(app, "PLN", "0.30", "2026-12-01", "2026-12-31");
  await app.deliver(shop, paidAt("LATE", "40.00", "2026-11-20T10:00:00Z"));
  await closeMonth(app, "2026-12");
  const [first, twin] = await Promise.all([1, 2].map(() => downloadJournal(app, "2026-11", "datev")));
  expect(twin.bytes).toEqual(first.bytes);
  await app.api("PATCH", "/ledger/accounts", { codes: [{ account: "collections", code: "4999", name: "Other" }] });
  await app.api("PATCH", "/company", { name: "Renamed", homeCurrency: "PLN" });
  await app.api("PATCH", "/journal-settings", { datevAdviser: 2000, rateSource: "nbp" });
  app.clock.set("2027-01-20T09:00:00Z");

  expect(await totals(app, "2026-11")).toEqual({ provider_balance: 2500n, collections: -2500n });
  expect(await totals(app, "2026-12")).toEqual({ provider_balance: 1700n, collections: -1000n, exchange_gains: -700n });
  const auditor = await app.addPerson("auditor");
  expect((await downloadJournal(auditor, "2026-11", "datev")).bytes).toEqual(first.bytes);
  const pack = unzipSync((await auditor.call("GET", "/months/2026-11/pack")).bytes);
  expect(Buffer.from(pack["general-ledger/EXTF_2026-11.csv"])).toEqual(first.bytes);
  expect(Buffer.from(pack["general-ledger/journal-2026-11-by-day.csv"]).toString()).toContain(
    "0.25,Own rate 2026-11-10",
  );
  const [last] = await auditor.list("/journal-exports", { month: "2026-11" });
  expect(last).toMatchObject({
    by: { id: auditor.id },
    edition: 1,
    name: first.name,
    sha256: hash("sha256", first.bytes),
  });
  expect(await totals(app, "2027-01")).toEqual({});
  expect((await app.call("PATCH", "/journal-settings", { firstMonth: "2026-12" })).status).toBe(409);
});

test("accounts that were unset or wrong at the close are put right by a further edition", async () => {
  const { app, shop } = await start({ accounts: false });
  await post(
    app,
    shop,
    on("2026-12-01", "payment", "100"),
    on("2026-12-02", "refund", "10"),
    on("2026-12-02", "fee", "2"),
  );
  await closeMonth(app, "2026-12");
  const reissue = (replaces) => app.call("POST", "/months/2026-12/journal-editions", { replaces, reason: "Accounts" });
  expect((await reissue(1)).json.message).toContain("Nothing has changed");
  await setEveryAccount(app);
  expect((await downloadJournal(app, "2026-12", "xero")).name).toBe("xero-2026-12-stand-in-accounts.csv");
  expect((await Promise.all([reissue(1), reissue(1)])).map(({ status }) => status).sort()).toEqual([200, 409]);
  const second = await downloadJournal(app, "2026-12", "xero");

  await app.api("PATCH", "/ledger/accounts", {
    codes: [
      { account: "collections", movement: "refund", code: "8700", name: "Refunds" },
      { account: "collections", movement: "refund", currency: "USD", code: "8701" },
      { account: "fees", source: "shop", taxCode: "9" },
    ],
  });
  expect(await app.api("GET", "/months/2026-12/journal-preview?format=xero")).toMatchObject({
    edition: 2,
    isOutdated: true,
  });
  await reissue(2);
  expect(await totals(app, "2026-12", { corrects: "2" })).toEqual({ Refunds: 1000n, collections: -1000n });
  expect((await downloadJournal(app, "2026-12", "xero", { edition: "2" })).bytes).toEqual(second.bytes);
  for (const format of ["xero", "datev"]) {
    const { lines } = await downloadJournal(app, "2026-12", format);
    expect(lines.filter(({ tax }) => tax === "9")).toMatchObject([{ account: codeOf("fees"), cents: 200n }]);
  }
  expect(await app.list("/months/2026-12/trial-balance")).toMatchObject([
    { code: null },
    { code: null },
    { code: null },
  ]);
});

test("text stays text, and what a ledger would refuse is refused here", async () => {
  const { app, shop } = await start();
  await post(app, shop, on("2026-12-01", "fee", "2.5"));
  const set = (fields) => app.api("PATCH", "/ledger/accounts", { codes: [{ account: "fees", ...fields }] });
  await set({ code: "=1+1", name: 'Gebühren:"A", B;=C' });
  expect(await totals(app, "2026-12")).toMatchObject({ 'Gebühren:"A", B;=C': 250n });
  expect(await refusal(app, "2026-12", "xero")).toContain('would run "=1+1" as a formula');
  expect(await refusal(app, "2026-12", "datev")).toContain('up to 5 digits, not "=1+1"');
  const plain = await askForJournal(app, "2026-12", {
    format: "plain",
    columns: "amount,code",
    separator: "semicolon",
  });
  expect(plain.bytes.toString()).toBe("\uFEFFAmount;Code\r\n2,50;'=1+1\r\n-2,50;1000\r\n");

  await set({ code: "4970" });
  await app.api("PATCH", "/journal-settings", { quickbooksDates: "day_first", datevYearStart: 7, datevClient: 7 });
  expect((await askForJournal(app, "2026-12", { format: "quickbooks" })).bytes.toString()).toContain(",31/12/2026,");
  const { bytes } = await downloadJournal(app, "2027-01", "datev");
  expect(bytes.toString()).toContain(';1001;7;20260701;4;20270101;20270131;"ENTWURF Quittance 2027-01"');
  expect(await refusal(app, "2027-02", "xero")).toBe("2027-02 has not begun.");
});

test("a month too long for one file comes as a zip of whole journals, and one too wide as several journals", async () => {
  const { app, shop } = await start();
  const kinds = ["payment", "refund", "dispute", "fee", "payout", "reserve", "financing", "adjustment"];
  const currencies = "USD GBP PLN CHF SEK NOK DKK CZK HUF RON AUD CAD NZD SGD HKD MXN BRL ZAR TRY".split(" ");
  for (const currency of currencies) await typeRate(app, currency, "0.5", "2026-11-30", "2026-12-31");
  await post(app, shop, on("2020-01-01", "payment", "1000", "USD"));
  await app.api("PATCH", "/journal-settings", { firstMonth: "2026-12" });
  const all = currencies.flatMap((currency, day) =>
    kinds.map((kind) => on(addDays("2026-12-01", day), kind, "8", currency)),
  );
  await post(app, shop, ...all);
  for (const by of ["day", "month"]) {
    const { name, lines } = await downloadJournal(app, "2026-12", "xero", { by });
    expect([name.slice(-4), lines.length]).toEqual([".zip", 304]);
  }
  expect(await refusal(app, "2020-01", "xero")).toBe("The journals begin with 2026-12.");
});

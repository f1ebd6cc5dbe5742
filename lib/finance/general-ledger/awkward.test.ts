import { unzipSync } from "fflate";
import { expect, test } from "vitest";
import { transaction } from "@/lib/kernel/context";
import { postTransfers } from "@/lib/registers/ledger/post";
import { startBanking } from "@/testing/bank";
import { startApp } from "@/testing/app";
import { askForJournal, closeMonth, downloadJournal, post, setEveryAccount } from "@/testing/general-ledger";
import { totalsOf } from "@/testing/journal-readers";
import { paidAt } from "@/testing/months";
import { payoutEvent } from "@/testing/payouts";

const on = (day, kind, amount, currency = "EUR") => {
  return { kind, amount, currency, at: `${day}T12:00:00Z`, walletId: "00000000-0000-7000-8000-000000000001" };
};

test("an awkward month keeps each format's rules, and the bank gets just what went there", async () => {
  const app = await startBanking();
  const shop = await app.addSource("paymentic", { slug: "shop" });
  const stripe = await app.addSource("stripe", { slug: "stripe" });
  await app.api("PATCH", "/company", { homeCurrency: "EUR" });
  await setEveryAccount(app);
  await app.api("PATCH", "/ledger/accounts", { codes: [{ account: "fees", name: 'Opłaty:"Żółć", a;=b' }] });
  const rate = (base, rate, day, lastDay) => app.api("POST", "/rates", { base, quote: "EUR", rate, day, lastDay });
  await rate("PLN", "0.25", "2026-11-01", "2026-12-02");
  await rate("PLN", "0.23456789", "2026-12-03", "2026-12-31");
  await rate("JPY", "0.00612345", "2026-12-01", "2026-12-31");
  await app.deliver(shop, paidAt("KNOWN", "100.00", "2026-11-10T10:00:00Z"));
  await closeMonth(app, "2026-11");

  await app.deliver(shop, paidAt("LATE", "40.00", "2026-11-20T10:00:00Z"));
  await post(
    app,
    shop,
    on("2026-12-01", "refund", "10", "PLN"),
    on("2026-12-01", "payment", "100"),
    on("2026-12-01", "fee", "1.5"),
    on("2026-12-02", "funding", "-20"),
    on("2026-12-05", "payment", "12345678", "JPY"),
    on("2026-12-07", "conversion", "12345000", "JPY"),
    on("2026-12-07", "conversion", "-75000"),
    on("2026-12-08", "usage", "0.0075"),
  );
  const payout = { source: "shop", amount: "118.50", currency: "EUR", day: "2026-12-04", reference: '=P"1;ż' };
  await app.api("POST", "/ledger/transfers", { ...payout, reason: "On the bank statement" });
  await app.deliver(stripe, payoutEvent("a", 100_000, "pending"));
  await app.deliver(stripe, payoutEvent("a", 100_000, "failed", { at: "2026-12-09T12:00:00Z" }));
  await app.bill("FV/2026/12/001", "200.00");
  await app.statement([[20_000, "FV/2026/12/001"]]);
  app.clock.set("2027-01-04T09:00:00Z");
  await closeMonth(app, "2026-12");

  const { lines } = await downloadJournal(app, "2026-12", "quickbooks", { by: "payout" });
  const inBank = (words) => totalsOf(lines.filter(({ text }) => text.includes(words))).bank;
  expect(inBank("from shop:"), "money sent to the provider is no part of a deposit").toBe(11850n);
  expect([inBank("po_a from"), inBank("po_a, returned")]).toEqual([25000n, -25000n]);
  // A customer's 200.00 PLN, less the 20.00 sent to the provider.
  expect(inBank("Outside payouts")).toBe(4691n - 2000n);
  expect(totalsOf(lines)).toMatchObject({ 'Opłaty:"Żółć", a;=b': 150n, revenue: -1n });

  await downloadJournal(app, "2026-12", "xero", { by: "payout" });
  const datev = await downloadJournal(app, "2026-12", "datev", { by: "payout" });
  const whole = lines.map(({ text }) => `${text} `);
  const cutWithinWord = datev.lines.filter(({ text }) => !whole.some((full) => full.includes(`${text} `)));
  expect(cutWithinWord).toEqual([]);
  expect(datev.bytes.toString("latin1")).toContain('"Payout po_a from stripe: Payout, stripe, ');
  const again = { replaces: 1, revalue: true, reason: "To see" };
  expect((await app.call("POST", "/months/2026-12/journal-editions", again)).json.message).toContain("Nothing has");
});

test("with only a home currency there is a file, whose accounts stand in until the first is set", async () => {
  const app = await startApp({ now: "2027-01-04T09:00:00Z" });
  const shop = await app.addSource("paymentic", { slug: "shop" });
  await app.deliver(shop, paidAt("A", "100.00", "2026-12-10T10:00:00Z"), paidAt("B", "5.00", "2027-01-02T10:00:00Z"));
  await app.api("PATCH", "/company", { homeCurrency: "PLN" });
  await closeMonth(app, "2026-12");
  const pack = unzipSync((await app.call("GET", "/months/2026-12/pack")).bytes);
  const standIns = { xero: "QUIT-01", quickbooks: "Quittance:Provider balance", datev: "99901" };
  for (const [format, account] of Object.entries(standIns)) {
    const { name, bytes, lines } = await downloadJournal(app, "2026-12", format);
    expect(name).toMatch(/2026-12-stand-in-accounts\.csv$/);
    expect(totalsOf(lines)[account]).toBe(10000n);
    expect(Buffer.from(pack[`general-ledger/${name}`])).toEqual(bytes);
    expect(totalsOf((await downloadJournal(app, "2027-01", format)).lines)[account]).toBe(500n);
  }
  expect((await app.api("GET", "/months/2026-12/journal-preview?format=xero")).gaps).toHaveLength(2);

  const reissue = (replaces) => app.api("POST", "/months/2026-12/journal-editions", { replaces, reason: "Accounts" });
  await app.api("PATCH", "/ledger/accounts", { codes: [{ account: "collections", code: "200" }] });
  await reissue(1);
  const { status, json } = await askForJournal(app, "2026-12", { format: "xero" });
  expect([status, json.message]).toEqual([409, expect.stringMatching(/need a code: provider_balance\..*reissue/)]);
  await setEveryAccount(app);
  await reissue(2);
  expect(totalsOf((await downloadJournal(app, "2026-12", "xero", { corrects: "1" })).lines)).toMatchObject({
    "QUIT-01": -10000n,
    1000: 10000n,
  });
});

/** Closes a December that has 100 of `currency`, behind a slow posting of 7 EUR. Gives the journal's debits. */
async function closeBehind(slowAt, currency, correctedRate = undefined) {
  const app = await startApp({ now: "2026-12-15T09:00:00Z" });
  const shop = await app.addSource();
  await app.api("PATCH", "/company", { homeCurrency: "EUR" });
  await setEveryAccount(app);
  await post(app, shop, on("2026-12-01", "payment", "100", currency));
  app.clock.set("2027-01-04T09:00:00Z");
  const setRate = (rate) =>
    app.api("POST", "/rates", { base: "PLN", quote: "EUR", rate, day: "2026-11-30", lastDay: "2026-12-31" });
  await setRate("0.52");

  let closing;
  await transaction(app.ctx, async (tx) => {
    const payment = { key: "slow", mode: "live", sourceId: shop.id, kind: "payment", currency: "EUR" } as const;
    await postTransfers(tx, [{ ...payment, amount: 7_000_000n, effectiveAt: new Date(slowAt) }]);
    closing = closeMonth(app, "2026-12");
    const waiting = () =>
      app.sql`select from pg_stat_activity where datname = current_database() and wait_event = 'advisory'`;
    await expect.poll(async () => (await waiting()).length, { timeout: 20_000 }).toBe(1);
    if (correctedRate) await setRate(correctedRate);
  });
  await closing;

  const { state, lines } = await app.api("GET", "/months/2026-12/journal-preview?format=plain&by=month");
  expect(state).toBe("fixed");
  return lines.flatMap(({ debit }) => debit ?? []);
}

test("what is posted while a close waits for the books is in the journal that it fixes", async () => {
  expect(await closeBehind("2026-12-02T12:00:00Z", "EUR")).toEqual(["107.00"]);
});

test("a rate that is corrected while a close waits for the books is in the journal that it fixes", async () => {
  expect(await closeBehind("2027-01-04T08:00:00Z", "PLN", "0.25")).toEqual(["25.00"]);
});

import { expect, test } from "vitest";
import { transaction } from "@/lib/kernel/context";
import { paymenticRefund } from "@/lib/providers/paymentic/samples";
import { postTransfers } from "@/lib/registers/ledger/post";
import { unzip } from "@/testing/downloads";
import { GROUNDS, openExceptions, raise } from "@/testing/exceptions";
import { paidAt, startInWarsaw, waiversOf } from "@/testing/months";
import { csv, row, statementForm } from "@/testing/reconciliation";
import { startWithProcessor } from "@/testing/wallets";

const SIGNED = { signedAs: "A Controller" };
const REPORTS = ["trial-balance", "provider-balances", "wallet-roll-forward", "daily-journal", "wallet-statements"];

const close = (app, month, fields = {}) => app.call("POST", `/months/${month}/close`, { ...SIGNED, ...fields });
const blockers = async (app, month = "2026-12") => (await app.api("GET", `/months/${month}`)).blockers;
const kinds = async (app, month?) => (await blockers(app, month)).map(({ kind }) => kind);

async function reconcile(app, from, to, ...rows) {
  const { id } = await app.api("POST", "/reconciliations", statementForm({ source: "shop", from, to }, csv(...rows)));
  await app.work();
  return id;
}

const KNOWN = row("KNOWN", "100.00", { at: "2026-12-30T12:00:00Z" });

/** 4 January, with one payment in a December that is not reconciled. */
async function startInJanuary() {
  const app = await startInWarsaw("2026-12-30T12:00:00Z");
  const shop = await app.addSource("paymentic", { slug: "shop" });
  await app.deliver(shop, paidAt("KNOWN", "100.00", "2026-12-30T12:00:00Z"));
  app.clock.set("2027-01-04T09:00:00Z");
  return { app, shop };
}

test("a payment of 31 December recovered after the close changes no closed figure", async () => {
  const { app, shop } = await startInJanuary();
  await app.api("PATCH", "/ledger/accounts", { codes: [{ account: "collections", code: "4000" }] });
  await reconcile(app, "2026-12-01", "2027-01-01", KNOWN);
  expect((await close(app, "2026-12")).json).toMatchObject({ status: "closed", signOff: { ...SIGNED, waived: [] } });
  const everything = async () => ({
    reports: await Promise.all(REPORTS.map((name) => app.list(`/months/2026-12/${name}`))),
    journal: await app.list("/ledger/transfers", { last: "2026-12-31" }),
    pack: unzip((await app.call("GET", "/months/2026-12/pack")).bytes),
  });
  const signed = await everything();
  expect(signed.reports[1]).toMatchObject([{ payments: "100.00", closing: "100.00" }]);

  app.clock.set("2027-01-09T09:00:00Z");
  const reconciliationId = await reconcile(
    app,
    "2026-12-01",
    "2027-01-01",
    KNOWN,
    row("LOST", "45.67", { at: "2026-12-31T22:30:00Z" }),
  );
  await app.api("POST", "/gaps/apply", { reconciliationId, reason: "Its notification never came" });
  await app.work();
  await app.deliver(shop, paymenticRefund("KNOWN", "R", "DONE", "5.00", { at: new Date("2026-12-31T10:00:00Z") }));
  await app.api("PATCH", "/ledger/accounts", { codes: [{ account: "collections", code: "4999" }] });
  await app.api("PATCH", "/sources/shop", { name: "Renamed" });

  expect(await everything()).toEqual(signed);
  expect(await app.list("/ledger/trial-balance", { asOf: "2026-12-31" })).toMatchObject([
    { debit: "100.00" },
    { credit: "100.00" },
  ]);
  const late = await app.list("/ledger/transfers", { belongsTo: "2026-12", limit: "1" });
  expect(late).toMatchObject([
    { kind: "refund", day: "2027-01-01" },
    { externalId: "LOST", amount: "45.67", day: "2027-01-01", belongsAt: "2026-12-31T22:30:00.000Z" },
  ]);
  expect(await app.list("/ledger/transfers", { late: "true", first: "2027-01-01", last: "2027-01-31" })).toEqual(late);
  expect(await app.list("/months/2027-01/provider-balances")).toMatchObject([
    { opening: "100.00", payments: "45.67", refunds: "5.00", closing: "140.67" },
  ]);
});

test("unreconciled days and a differing balance block until they are waived by name, with a reason", async () => {
  const { app } = await startInJanuary();
  const state = (amount) =>
    app.call("POST", "/months/2026-12/provider-balances", {
      source: "shop",
      currency: "PLN",
      amount,
      evidence: "Statement 12",
    });
  await state("99.99");
  expect(await blockers(app)).toMatchObject([
    { text: "shop: 2 days never reconciled, between 2026-12-30 and 2026-12-31" },
    { text: "shop: the books say 100.00 PLN, the provider 99.99 PLN" },
  ]);
  const waiver = { waive: await waiversOf(app, "2026-12"), note: "No statement yet" };
  expect((await close(app, "2026-12")).status).toBe(409);
  expect((await close(app, "2026-12", waiver)).json.message).toContain("the provider 99.99");
  await state("100.00");
  expect((await close(app, "2026-12", { ...waiver, note: " " })).status).toBe(400);
  expect((await close(app, "2026-12", { ...waiver, signedAs: " " })).status).toBe(400);
  expect((await close(app, "2026-12", waiver)).json.signOff.waived).toMatchObject([{ kind: "unreconciled_days" }]);
  expect((await state("1.00")).status).toBe(409);
});

test("a gap in the month cannot be waived, while later, operational and test exceptions block nothing", async () => {
  const { app, shop } = await startInJanuary();
  const trial = await app.addSource("paymentic", { mode: "test" });
  const lost = (id, at) => row(id, "5.00", { at });
  await reconcile(
    app,
    "2026-12-01",
    "2027-01-03",
    KNOWN,
    lost("DECEMBER", "2026-12-31T22:59:59Z"),
    lost("JANUARY", "2026-12-31T23:00:00Z"),
  );
  app.clock.set("2026-12-31T12:00:00Z");
  await raise(app, [
    { key: "quiet", kind: "source_quiet", cause: "Quiet", sourceId: shop.id },
    { key: "trial", kind: "invalid_data", cause: "Bad", sourceId: trial.id },
  ]);
  app.clock.set("2027-01-04T10:00:00Z");
  expect(await blockers(app)).toMatchObject([{ text: "1 open exception: Reconciliation gap (shop)", waivable: false }]);
  expect(
    (await close(app, "2026-12", { waive: await waiversOf(app, "2026-12", "open_exceptions"), note: "Please" })).status,
  ).toBe(409);

  const gap = (await openExceptions(app, { kind: "gap" })).find(({ cause }) => cause.includes("DECEMBER"));
  await app.api("POST", `/exceptions/${gap.id}/close`, { resolution: "accepted", ...GROUNDS });
  expect((await close(app, "2026-12")).status).toBe(200);
});

test("open top-ups, unprocessed notifications and waiting proposals of the month are named", async () => {
  const { app, newWallet } = await startWithProcessor({ now: "2026-12-31T12:00:00Z" });
  const shop = await app.addSource("paymentic", { slug: "shop" });
  await (await newWallet("25.00")).post("debits", "10.00");
  await app.send(shop, paidAt("QUEUED", "1.00", "2026-12-31T12:00:00Z"));
  await app.addPerson("finance");
  app.clock.set("2027-01-01T00:00:00Z");
  const payout = { source: "shop", amount: "1", currency: "PLN", reference: "B1", reason: "Seen" };
  await app.api("POST", "/ledger/transfers", { ...payout, day: "2027-01-01" });
  await app.addSource("paymentic", { slug: "trial", mode: "test" });
  await app.api("POST", "/ledger/transfers", { ...payout, source: "trial", day: "2026-12-31" });
  const others = ["unreconciled_days", "unreconciled_days", "open_top_ups", "unprocessed_notifications"];
  expect(await kinds(app)).toEqual(others);
  await app.api("POST", "/ledger/transfers", { ...payout, reference: "B2", day: "2026-12-31" });
  expect(await kinds(app)).toEqual([...others, "waiting_approvals"]);
});

test("months close once, in order, after they end, and the database keeps them closed", async () => {
  const app = await startInWarsaw("2026-10-05T12:00:00Z");
  await app.addSource("paymentic", { mode: "test" });
  app.clock.set("2026-12-31T22:59:59Z");
  expect((await close(app, "2026-12")).json.message).toBe("2026-12 has not ended in Europe/Warsaw.");
  expect((await app.call("GET", "/months/2026-10/pack")).status).toBe(409);
  const twins = await Promise.all([close(app, "2026-10"), close(app, "2026-10")]);
  expect(twins.map(({ status }) => status).sort()).toEqual([200, 409]);
  app.clock.advance(1000);
  expect((await close(app, "2026-12")).json.message).toBe("Months close in order. Close 2026-11 first.");
  expect((await close(app, "2026-09")).json.message).toBe("2026-09 is locked already.");
  expect((await close(app, "2026-13")).status).toBe(400);
  expect((await app.list("/months")).map(({ status }) => status)).toEqual(["running", "open", "open", "closed"]);

  await expect(app.sql`update company set closed_until = null`).rejects.toThrow("cannot be opened");
  await expect(app.sql`update company set time_zone = 'UTC'`).rejects.toThrow("cannot be opened");
  await expect(app.sql`update closings set reports = '{}'`).rejects.toThrow("append-only");
});

test("closing a month from long before the books does not force a close of every month since", async () => {
  const { app } = await startInJanuary();
  expect((await close(app, "2006-12")).status).toBe(200);
  expect((await close(app, "2026-12", { waive: await waiversOf(app, "2026-12"), note: "No statement" })).status).toBe(
    200,
  );
  expect((await app.list("/months")).map(({ month }) => month)).toEqual(["2027-01", "2026-12", "2006-12"]);
});

test("a close waits for a posting that is under way, and its reports include it", async () => {
  const { app, shop } = await startInJanuary();
  const waive = await waiversOf(app, "2026-12");
  let closing;
  await transaction(app.newContext(), async (tx) => {
    const effectiveAt = new Date("2026-12-31T12:00:00Z");
    await postTransfers(tx, [
      { key: "slow", kind: "fee", mode: "live", sourceId: shop.id, currency: "PLN", amount: 1_000_000n, effectiveAt },
    ]);
    closing = close(app, "2026-12", { waive, note: "No statement" });
    const waiting = () =>
      app.sql`select from pg_stat_activity where datname = current_database() and wait_event = 'advisory'`;
    await expect.poll(waiting).toHaveLength(1);
  });
  expect((await closing).status).toBe(200);
  expect(await app.list("/months/2026-12/provider-balances")).toMatchObject([{ fees: "1.00", closing: "99.00" }]);
});

test("a close is refused if a blocker or a figure is not the one that the signer saw", async () => {
  const { app, shop } = await startInJanuary();
  const state = (amount) =>
    app.api("POST", "/months/2026-12/provider-balances", { source: "shop", currency: "PLN", amount, evidence: "S1" });
  const look = async () => {
    const { blockers, digest } = await app.api("GET", "/months/2026-12");
    return { waive: blockers.map(({ id }) => id), digest, note: "Seen" };
  };
  const refusal = async (fields) => (await close(app, "2026-12", fields)).json.message;

  const first = await look();
  await app.deliver(shop, paidAt("SMALL", "1.00", "2026-12-31T12:00:00Z"));
  expect(await refusal(first)).toContain("have changed since you saw them");

  await state("100.99");
  const second = await look();
  await app.deliver(shop, paidAt("LARGE", "9000.00", "2026-12-31T12:00:00Z"));
  expect(await refusal({ ...second, digest: undefined })).toContain("the books say 9101.00 PLN, the provider 100.99");
  expect(await refusal({ waive: ["unreconciled_days", "balance_differences"], note: "All" })).toContain("not its kind");

  const third = await look();
  await app.deliver(shop, paidAt("JANUARY", "5.00", "2027-01-02T12:00:00Z"));
  expect((await close(app, "2026-12", third)).json.signOff.waived).toHaveLength(2);
});

test("the pack keeps an unsigned reconciliation's gaps, and closed exceptions, as they stood at the close", async () => {
  const { app } = await startInJanuary();
  const stating = (amount) => reconcile(app, "2026-12-01", "2027-01-01", KNOWN.replace("100.00", amount));
  const reconciliationId = await stating("101.00");
  await app.api("POST", "/gaps/accept", { reconciliationId, ...GROUNDS });
  expect((await close(app, "2026-12")).status).toBe(200);
  const pack = async () => unzip((await app.call("GET", "/months/2026-12/pack")).bytes);
  const signed = await pack();
  expect(signed["closed-exceptions.csv"]).toContain("101.00");
  expect(Object.entries(signed).find(([name]) => name.endsWith("gaps.csv"))[1]).toMatch(/101\.00.*accepted/);

  app.clock.advance(60_000);
  await stating("150.00");
  expect(await pack()).toEqual(signed);
  await app.api("POST", "/gaps/accept", { reconciliationId, ...GROUNDS });
  await app.api("POST", `/reconciliations/${reconciliationId}/sign`, {});
  expect(await pack()).toEqual(signed);
});

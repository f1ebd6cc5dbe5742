import { expect, test } from "vitest";
import { DAY_MS } from "@/lib/kernel/durations";
import { paymenticPaid } from "@/lib/providers/paymentic/samples";
import { tellStories } from "@/lib/oversight/samples/stories";
import { startWithProcessor } from "@/testing/wallets";
import { ROWS_PER_STEP } from "./contract/check";

async function startWithBooks(count = 10) {
  const { app, source, newWallet } = await startWithProcessor();
  const stories = tellStories({ provider: "stripe", seed: 1, count, to: app.clock.now() });
  await app.deliver(source, ...stories.flatMap(({ notifications }) => notifications));
  await app.api("POST", "/invoices", { reference: "FV/1", amount: "10.00", currency: "PLN", mode: "live" });
  await app.deliver(
    await app.addSource(),
    paymenticPaid("10.00", { externalReferenceId: "FV/1" }),
    paymenticPaid("ten"),
  );
  const wallet = await newWallet("25.00");
  await wallet.post("holds", "1.00");
  await wallet.post("debits", "5.00");
  await app.work();
  expect(await wallet.topUps()).toMatchObject([{ status: "settled" }]);
  return app;
}

async function verifyNow(app) {
  const { id } = await app.api("POST", "/verifications");
  await app.work();
  return app.api("GET", `/verifications/${id}`);
}

const raised = async (app) =>
  (await app.list("/exceptions", { status: "open" })).filter(({ kind }) => kind === "verification_failed");

/** Changes rows as only a bug or a person at the database could: with the triggers off. */
const tamper = (app, statement) =>
  app.sql.begin((sql) => sql.unsafe(`set local session_replication_role = replica; ${statement}`));

test("sound books pass every check, daily, over more than one step", async () => {
  const app = await startWithBooks(ROWS_PER_STEP + 1);
  expect(await app.list("/verifications")).toEqual([]);
  app.clock.advance(DAY_MS);
  await app.work();
  const [{ status, checks }, ...others] = await app.list("/verifications");
  expect([status, others, await raised(app)]).toEqual(["passed", [], []]);
  const tables = {
    ledger: "transfers",
    wallets_account: "wallets",
    balances: "transfers where 'provider_balance' in (debit, credit)",
    evidence: "payments",
    allocations: "payments",
    settlements: "invoices",
  };
  for (const { name, checked } of checks) {
    const [{ count }] = await app.sql.unsafe(`select count(*)::int from ${tables[name] ?? name}`);
    expect([name, checked]).toEqual([name, count]);
  }
});

test.each([
  [
    "update ledger_totals set amount = amount + 1 where kind = 'invoice_allocation'",
    ["ledger"],
    /The totals of 2027-03-10/,
  ],
  [
    "delete from transfers where kind = 'payment' and currency = 'PLN'",
    ["ledger", "payments", "evidence", "allocations"],
    /received in PLN by -10/,
  ],
  [
    `update notifications set facts = replace(facts::text, '"10"', '"11"')::json`,
    ["payments", "evidence"],
    /amount is 10; its facts give 11/,
  ],
  [
    `update notifications set facts = '{"payment": {"id": "x", "facts": 1}}' where facts is not null`,
    ["payments", "evidence"],
    /could not be checked/,
  ],
  ["update invoices set paid = 4", ["invoices"], /Invoice FV\/1: It shows 4 as paid; the ledger has 10/],
  [
    "update wallets set balance = balance + 1",
    ["wallets", "wallets_account"],
    /balance is 102; its entries come to 101/,
  ],
  ["update holds set status = 'released'", ["wallets"], /It holds 1; its open holds come to 0/],
  ["delete from wallet_entries where sequence = 2", ["wallet_entries"], /Entry 3 .* before it is missing/],
  [
    "update transfers set kind = 'wallet_allocation' where kind = 'top_up'",
    ["ledger", "top_ups"],
    /is settled and has 0 credits/,
  ],
  ["delete from exceptions where kind = 'invalid_data'", ["notifications"], /nobody has an exception/],
  ["update notifications set state = 'applied' where state = 'exception'", ["notifications"], /no attempt finished it/],
])("it finds and raises: %s", async (statement, failing, cause) => {
  const app = await startWithBooks();
  await tamper(app, statement);
  const { status, checks } = await verifyNow(app);
  expect([status, checks.filter(({ failed }) => failed).map(({ name }) => name)]).toEqual(["failed", failing]);
  expect(await raised(app)).toContainEqual(
    expect.objectContaining({ severity: "urgent", cause: expect.stringMatching(cause) }),
  );
});

test("its exception closes once the books are mended", async () => {
  const app = await startWithBooks();
  await tamper(app, "update invoices set paid = 4");
  await verifyNow(app);
  expect(await raised(app)).toHaveLength(1);
  await tamper(app, "update invoices set paid = 10");
  expect([(await verifyNow(app)).status, await raised(app)]).toEqual(["passed", []]);
});

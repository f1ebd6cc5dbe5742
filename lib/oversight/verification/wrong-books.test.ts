// Books that agree with themselves and are wrong all the same, which only the independent checks can see.
import { expect, test } from "vitest";
import { transaction } from "@/lib/kernel/context";
import { stripeEvent } from "@/lib/providers/stripe/samples";
import { stripePayment } from "@/lib/providers/stripe/sample-objects";
import { startDeciding } from "@/testing/decisions";
import { row } from "@/testing/reconciliation";
import { addWallet } from "@/testing/wallets";
import { CHECKS } from "./checks";

const INDEPENDENT = ["balances", "evidence", "movements", "decisions", "allocations", "settlements"];

/** What the independent checks say after a statement, which is then undone. */
async function findings(app, statement = "select") {
  const said = [];
  const undone = new Error("undone");
  const attempt = transaction(app.ctx, async (tx) => {
    await tx.db.execute(`set local session_replication_role = replica`);
    for (const one of statement.split(";")) await tx.db.execute(one);
    for (const name of INDEPENDENT)
      for (const { record, fault } of (await CHECKS[name].step(tx, null)).findings) said.push(`${record}: ${fault}`);
    throw undone;
  });
  await attempt.catch((error) => expect(error.cause ?? error).toBe(undone));
  return said;
}

/** Booking goes ahead as if the decisions were not there. */
async function unheeded(app, column: string, work: () => Promise<unknown>) {
  const [{ id, value }] = await app.sql`select id, ${app.sql(column)} as value from decisions`;
  await app.sql`update decisions set ${app.sql(column)} = null`;
  await work();
  await app.sql`update decisions set ${app.sql(column)} = ${value} where id = ${id}`;
}

const succeeded = (payment) => stripeEvent("payment_intent.succeeded", payment.intent("succeeded"));

test("an adjustment that did not follow its payment", async () => {
  const app = await startDeciding();
  await app.statement(row("T", "500.00"));
  await app.adjust();
  await unheeded(app, "external_id", () => app.pay("T", "500.00"));
  expect(await app.balanceOf("provider_balance")).toBe("1000");
  expect(await findings(app)).toEqual([
    "Adjustment of 500 PLN: It stands at 500 PLN, but the difference that it explained is gone.",
  ]);
});

test("a match that did not follow a merge", async () => {
  const app = await startDeciding();
  const [source, payment] = [await app.addSource("stripe"), stripePayment(10000)];
  const invoice = await app.bill("FV/1", "100.00", { currency: "USD" });
  const begun = payment.intent("processing", { latest_charge: null });
  await app.deliver(source, stripeEvent("payment_intent.created", begun));
  await app.deliver(source, stripeEvent("charge.succeeded", payment.charge({ payment_intent: null })));
  const [twin] = await app.list("/payments", { status: "paid" });
  await app.decide(`/invoices/${invoice.id}/match`, { paymentId: twin.id });
  await unheeded(app, "payment_id", () => app.deliver(source, succeeded(payment)));
  expect(await invoice.paid()).toBe("0.00");
  expect(await findings(app)).toEqual([expect.stringContaining("a match or a credit stayed behind")]);
});

test("a wallet that its payment credited after a person had, and not one that only waits for its credit", async () => {
  const app = await startDeciding();
  const source = await app.addSource("stripe");
  const naming = (wallet) => succeeded(stripePayment(5000, "usd", { metadata: { wallet } }));
  await app.deliver(source, naming("acme"));
  await app.decide(`/exceptions/${(await app.open())[0].id}/close`, { resolution: "resolved" });
  await app.deliver(source, naming("later"));
  await addWallet(app, undefined, { reference: "later" });
  const wallet = await addWallet(app, undefined, { reference: "acme" });
  expect(await findings(app)).toEqual([]);

  await unheeded(app, "exception_kind", async () => {
    await app.api("POST", "/replays", { filter: {}, reason: "Once more" });
    await app.settle();
  });
  expect((await wallet.read()).balance).toBe("50.00");
  expect(await findings(app)).toEqual([
    expect.stringContaining("Wallet acme has 50 USD of it; its facts and decisions give 0 USD."),
  ]);
});

const copyOf = (where: string, key: string, paymentId = "payment_id") => `
  insert into transfers (id, key, mode, source_id, kind, reversal, debit, credit, currency, amount, effective_at, recorded_at, payment_id)
  select gen_random_uuid(), '${key}', mode, source_id, kind, reversal, debit, credit, currency, amount, effective_at, recorded_at, ${paymentId}
  from transfers where ${where}`;
const idOf = (externalId: string) => `(select id from payments where external_id = '${externalId}')`;

const FAULTS: [string, RegExp][] = [
  [
    `${copyOf("kind = 'payment' and amount = 100", "again")}; update payments set received = 200 where external_id = 'T'`,
    /Payment T: The ledger has 200 PLN as received; its evidence gives 100\./,
  ],
  [copyOf("kind = 'refund'", "again"), /Payment U: The ledger has 10 PLN as refunded; its evidence gives 5\./],
  [`update notifications set facts = replace(facts::text, '"U"', '"T"')::json`, /U: .* a second time, as payment T/],
  [copyOf("kind = 'refund'", "stray", "null"), /Ledger entry stray: .* by -5 PLN, and nothing accounts for it/],
  [copyOf("kind = 'payout'", "recorded:1:again"), /Ledger entry recorded:1:again: .* nothing accounts/],
  ["update transfers set amount = 8 where kind = 'payout'", /Movement .* It is of 7 PLN; the ledger has 8 PLN/],
  ["update decisions set standing = 14 where account = 'provider_balance'", /stands at 14 PLN; the ledger has 15/],
  ["delete from transfers where kind = 'granted_credit'", /Grant of 3 PLN: It stands at 3 PLN; the ledger has 0/],
  [`update gaps set sides = replace(sides::text, '120.00', '110.00')::json`, /15 PLN .* the difference is 10 PLN/],
  ["update exceptions set amount = 4 where kind = 'gap'", /It leaves 5 PLN unexplained/],
  ["update decisions set follows = false where account = 'provider_balance'", /tied to no difference/],
  [`update payments set reference = 'B' where id = ${idOf("U")}`, /Invoice A has 45 PLN of it; .* give 0 PLN/],
  ["update decisions set standing = 1 where kind = 'match'", /Its match stands at 1 PLN, and should at 10 PLN/],
  ["update invoices set amount = 45 where reference = 'A'", /Adjustment of 2 PLN: .* is gone/],
  ["update invoices set kept = 0", /Invoice A: It shows 0 PLN as kept .* give 2 PLN/],
  ["update invoices set status = 'paid'", /Invoice B: It is paid; .* make it written off/],
  ["delete from exceptions where kind = 'invoice_overpaid'", /Invoice A: It is overpaid by 3 PLN/],
];

test("each other way in which the books can leave their evidence and decisions", async () => {
  const app = await startDeciding();
  const [, second] = [await app.bill("A", "40.00"), await app.bill("B", "30.00")];
  await app.pay("T", "100.00");
  await app.statement(row("T", "120.00"));
  await app.adjust({ amount: "15.00" });
  const { id: paymentId } = await app.pay("U", "60.00", "A");
  await app.refund("U", "5.00");
  await app.decide(`/invoices/${second.id}/match`, { paymentId, amount: "10.00" });
  await app.decide(`/invoices/${second.id}/write-off`);
  await app.adjust({ amount: "2.00" }, { kind: "invoice_overpaid" });
  await (await addWallet(app, undefined, { currency: "PLN" })).post("credits", "3.00");
  await app.decide("/ledger/transfers", {
    source: app.source.slug,
    amount: "7.00",
    currency: "PLN",
    day: "2026-12-01",
    reference: "W1",
  });
  await app.expectProof();
  for (const [statement, finding] of FAULTS)
    expect(await findings(app, statement), statement).toContainEqual(expect.stringMatching(finding));
});

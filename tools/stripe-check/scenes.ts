// What the check does with the account. Other traffic on it is left out of every count.
import assert from "node:assert/strict";
import type Stripe from "stripe";
import { HOUR_MS, later, SECOND_MS } from "@/lib/kernel/durations";
import { idOf } from "@/lib/providers/stripe/records-api";
import type { Scene } from "@/tools/drill/scene";
import type { Scratch } from "@/tools/scratch/installation";
import { until } from "@/tools/scratch/until";
import { SLUG, type Account } from "./account";

const PATIENTLY = { limitMs: 120 * SECOND_MS, everyMs: SECOND_MS / 2 };

/** Debits a new wallet to its floor, and waits for the top-up of 80.00 USD to end. */
async function topUpWith({ client }: Scratch, account: Account, card: "working" | "declining") {
  const topUp = {
    source: SLUG,
    customer: account.customer,
    paymentMethod: await account.saveCard(card),
    target: "100",
  };
  const { id } = await client.wallets.create({ reference: `check-${card}`, currency: "USD", mode: "test", topUp });
  await client.wallets.credit({ id, amount: "25", reason: "The check's opening balance", idempotencyKey: "opening" });
  await client.wallets.debit({ id, amount: "5", idempotencyKey: "crossing" });
  async function ended() {
    const [first] = (await client.topUps.list({ id })).data;
    if (first?.failure && /refused|is a live key/.test(first.failure)) throw new Error(first.failure);
    return first?.closedAt && first;
  }
  const { externalId, ...outcome } = await until("the top-up to end", ended, PATIENTLY);
  assert.ok(externalId, `Stripe made no PaymentIntent. ${outcome.declineReason}`);
  const intent = await account.read(() => account.sdk.paymentIntents.retrieve(externalId));
  return { ...outcome, intent, balance: (await client.wallets.get({ id })).balance };
}

const topUpScene = (account: Account): Scene => ({
  claim: "An off-session top-up is charged and credited once.",
  async play(scratch, saw) {
    const { status, declineReason, intent, balance } = await topUpWith(scratch, account, "working");
    assert.equal(status, "settled", `The top-up was declined. ${declineReason}`);
    assert.deepEqual([intent.status, intent.amount_received, balance], ["succeeded", 8000, "100.00"]);
    account.payments.set(intent.id, "80.00");
    saw(`${intent.id} took 80.00 USD, and the wallet holds ${balance} USD.`);
  },
});

const declineScene = (account: Account): Scene => ({
  claim: "A declined top-up credits nothing, and is made final at Stripe.",
  async play(scratch, saw) {
    const { status, declineCode, intent, balance } = await topUpWith(scratch, account, "declining");
    assert.deepEqual([status, intent.status, balance], ["declined", "canceled", "20.00"]);
    account.payments.set(intent.id, "0.00");
    saw(`${intent.id} was declined with ${declineCode} and canceled, and the wallet still holds ${balance} USD.`);
  },
});

function intentOf({ data }: Stripe.Event): string | undefined {
  const object = data.object as { id?: string; payment_intent?: string | null };
  return idOf(object.payment_intent) ?? object.id;
}

/** Stripe cannot reach this machine, so its events are fetched, and signed by its own library. */
async function deliver({ url }: Scratch, { sdk, secret }: Account, event: Stripe.Event): Promise<void> {
  const payload = JSON.stringify(event, null, 2);
  const headers = { "stripe-signature": sdk.webhooks.generateTestHeaderString({ payload, secret }) };
  const reply = await fetch(`${url}/api/hooks/${SLUG}`, { method: "POST", headers, body: payload });
  assert.equal(reply.status, 200, `Intake answered ${event.type} with ${reply.status}: ${await reply.text()}`);
}

const eventsScene = (account: Account): Scene => ({
  claim: "Stripe's own events, each sent twice and newest first, book every payment once.",
  async play(scratch, saw) {
    const { client } = scratch;
    const { sdk, customer, payments } = account;
    const metadata = { reference: "check-order" };
    const order = { amount: 1234, currency: "usd", customer, metadata, confirm: true, off_session: true };
    const card = await account.saveCard("working");
    const sale = await account.write((options) =>
      sdk.paymentIntents.create({ ...order, payment_method: card }, options),
    );
    payments.set(sale.id, "12.34");

    async function listed() {
      const all = await account.all((paging) => sdk.events.list({ ...paging, created: { gte: account.since } }));
      const own = all.filter((event) => payments.has(intentOf(event) ?? ""));
      return own.some((event) => event.type === "payment_intent.succeeded" && intentOf(event) === sale.id) && own;
    }
    const events = await until("Stripe to list the payment's events", listed, { ...PATIENTLY, everyMs: 2 * SECOND_MS });
    for (const event of [...events, ...events]) await deliver(scratch, account, event);

    const inbox = async () => (await client.notifications.list({ source: SLUG, limit: 200 })).data;
    await until("the events to be processed", async () => (await inbox()).every(({ state }) => state !== "queued"));
    const stuck = (await inbox()).filter(({ state }) => !["applied", "unchanged", "ignored"].includes(state));
    const causes = (await client.exceptions.list({ source: SLUG, status: "open" })).data.map(({ cause }) => cause);
    assert.ok(stuck.length === 0, `Not booked: ${stuck.map(({ type }) => type).join(", ")}. ${causes.join(" ")}`);
    const booked = (await client.payments.list({ source: SLUG })).data;
    assert.deepEqual(new Map(booked.map(({ externalId, received }) => [externalId, received])), payments);
    assert.equal(booked.find(({ externalId }) => externalId === sale.id)?.reference, metadata.reference);
    const types = [...new Set(events.map(({ type }) => type))].sort();
    saw(`${events.length} events in API version ${events[0]?.api_version}: ${types.join(", ")}.`);
    saw(`${sale.id} was known only by its events, and is booked for 12.34 USD with its reference.`);
  },
});

const pullScene = (account: Account): Scene => ({
  claim: "A pull reads the account's records, and agrees with the books.",
  async play({ client }, saw) {
    const from = new Date(account.since * SECOND_MS);
    const range = { from: later(from, -HOUR_MS).toISOString(), to: later(from, HOUR_MS).toISOString() };
    const { id } = await client.reconciliations.create({ source: SLUG, ...range });
    const finished = () => client.reconciliations.get({ id }).then((run) => run.status !== "running" && run);
    const { summary, error } = await until("the pull to end", finished, PATIENTLY);
    assert.ok(summary, `The pull failed. ${error}`);
    for (const externalId of account.payments.keys()) {
      const [gap] = (await client.gaps.list({ source: SLUG, q: externalId })).data;
      assert.ok(!gap, `${externalId} has the gap ${gap?.kind}.`);
    }
    const paid = [...account.payments.values()].filter((amount) => amount !== "0.00").length;
    assert.ok(
      paid > 0 && summary.agreed >= paid,
      `Of the check's ${paid} payments, the pull agreed ${summary.agreed}.`,
    );
    saw(`It read ${summary.records} records, and agreed ${summary.agreed} payments.`);
  },
});

/** In this order: each later one also looks at the payments of those before it. */
export const scenesFor = (account: Account): Scene[] =>
  [topUpScene, declineScene, eventsScene, pullScene].map((scene) => scene(account));

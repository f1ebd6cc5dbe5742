import { randomUUID } from "node:crypto";
import { expect } from "vitest";
import { fakeStripeProcessor } from "@/tools/fake-providers/stripe-processor";
import { startApp } from "./app";
import { serve } from "./loopback";

export const TOP_UP = { customer: "cus_sample", paymentMethod: "pm_sample", target: "100.00" };

/** A wallet with a granted balance, and shorthands for the calls about it. `client` has `api`, `call` and `list`. */
export async function addWallet(client, balance, settings = {}) {
  const made = await client.api("POST", "/wallets", {
    reference: randomUUID(),
    currency: "USD",
    mode: "live",
    ...settings,
  });
  const wallet = walletClient(client, made);
  if (balance) expect((await wallet.post("credits", balance)).status).toBe(200);
  return wallet;
}

export function walletClient(client, { id, reference }) {
  const path = `/wallets/${id}`;
  return {
    id,
    reference,
    path,
    post: (kind, amount, { key = randomUUID(), ...fields } = {}) =>
      client.call("POST", `${path}/${kind}`, { amount, reason: "test", ...fields }, { "idempotency-key": key }),
    read: () => client.api("GET", path),
    change: (settings) => client.api("PATCH", path, settings),
    entries: (query) => client.list(`${path}/entries`, { order: "oldest", ...query }),
    topUps: async () => (await client.list(`${path}/top-ups`)).toReversed(),
    exceptions: async () =>
      (await client.list("/exceptions", { wallet: id, status: "open" })).map(({ kind }) => kind).sort(),
  };
}

/** The app with a source whose API is the stand-in for Stripe. */
export async function startWithProcessor(options = {}) {
  const app = await startApp({ now: "2027-03-10T12:00:00Z", ...options });
  const stripe = fakeStripeProcessor({ now: app.clock.now });
  const source = await app.addSource("stripe", { api: { baseUrl: await serve(stripe.listener), key: stripe.apiKey } });
  const newWallet = (balance, topUp = {}, settings = {}) =>
    addWallet(app, balance, { topUp: { source: source.slug, ...TOP_UP, ...topUp }, ...settings });
  const charges = () => stripe.calls.filter(({ kind }) => kind === "charge");
  return { app, stripe, source, newWallet, charges };
}

/** Subscribes an endpoint, and gives a function that delivers what waits and lists the messages about wallets. */
export async function collectMessages(app) {
  const received = [];
  const url = await serve(async (request, response) => {
    received.push(JSON.parse(Buffer.concat(await request.toArray()).toString()));
    response.writeHead(200, { "content-type": "text/plain; charset=utf-8" }).end("OK");
  });
  await app.api("POST", "/endpoints", { url, mode: "live" });
  return async () => {
    await app.work();
    return received.filter(({ type }) => /^(wallet|top_up)\./.test(type));
  };
}

/** Every wallet's row agrees with its entries, its open holds and the ledger. */
export async function expectWalletsToAddUp(sql) {
  const wrong = await sql`
    select id from wallets where
      balance <> (select coalesce(sum(amount), 0) from wallet_entries where wallet_id = wallets.id)
      or held <> (select coalesce(sum(amount), 0) from holds where wallet_id = wallets.id and status = 'open')
      or balance <> (
        select coalesce(sum(case when credit = 'wallets' then amount else -amount end), 0) from transfers
        where wallet_id = wallets.id and 'wallets' in (debit, credit))`;
  expect([...wrong]).toEqual([]);
}

/** A wallet that has just crossed its floor, and so needs 80.00. */
export async function crossed(outcome) {
  const world = await startWithProcessor();
  world.stripe.controls.outcome = outcome;
  const wallet = await world.newWallet("25");
  await wallet.post("debits", "5");
  const [{ key }] = await wallet.topUps();
  const wait = async (ms) => {
    world.app.clock.advance(ms);
    // A top-up that the inbox has locked is passed over, and a test has no next poll to pick it up.
    await world.app.drainInbox();
    await world.app.work();
  };
  const statuses = async () => (await wallet.topUps()).map(({ status }) => status);
  async function expectOneChargeAndOneCredit() {
    expect(world.stripe.intents).toMatchObject([{ amount: 8000, metadata: { quittance_top_up: key } }]);
    expect(new Set(world.charges().map((call) => `${call.key} ${call.body}`)).size).toBe(1);
    expect([world.charges()[0].key, await statuses(), (await wallet.read()).balance]).toEqual([
      key,
      ["settled"],
      "100.00",
    ]);
    await expectWalletsToAddUp(world.app.sql);
  }
  return { ...world, wallet, key, wait, statuses, expectOneChargeAndOneCredit };
}

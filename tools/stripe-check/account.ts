// The user's Stripe test account, connected to a scratch installation.
import assert from "node:assert/strict";
import { newSecret } from "@/lib/oversight/samples/samplers";
import { randomHex } from "@/lib/providers/sampling/notification";
import { openStripeReader } from "@/lib/providers/stripe/records-api";
import { accessOf } from "@/lib/registers/sources/api-access";
import { findSource } from "@/lib/registers/sources/find";
import type { Scratch } from "@/tools/scratch/installation";

export const SLUG = "stripe-check";

/** Stripe's names for test cards. The second can be saved, and then declines every charge. */
const CARDS = { working: "pm_card_visa", declining: "pm_card_chargeCustomerFail" };

export const isTestKey = (key: string): boolean => /^[sr]k_test_\w+$/.test(key);

export type Account = Awaited<ReturnType<typeof openAccount>>;

/** Makes a customer with two saved cards. `close` deletes that customer. */
export async function openAccount({ client, ctx }: Scratch, api: { key: string; baseUrl?: string }) {
  const secret = newSecret("stripe");
  await client.sources.create({ slug: SLUG, provider: "stripe", mode: "test", secret, api });
  const reader = await openStripeReader(accessOf(ctx, await findSource(ctx, SLUG)));
  const { sdk } = reader;

  /** The reader tries again after a failure, so each write has a key. */
  function write<T>(call: (options: { idempotencyKey: string }) => Promise<T>): Promise<T> {
    const options = { idempotencyKey: randomHex(32) };
    return reader.read(() => call(options));
  }

  const balance = await reader.read(() => sdk.balance.retrieve());
  assert.equal(balance.livemode, false, "Stripe says that this key is a live one, so nothing was made.");
  const customer = await write((options) => sdk.customers.create({ description: "quittance check-stripe" }, options));
  return {
    ...reader,
    write,
    secret,
    customer: customer.id,
    /** By Stripe's clock, in seconds. */
    since: customer.created,
    /** The PaymentIntents that the check has made, and the money that each must bring. */
    payments: new Map<string, string>(),
    saveCard: async (card: keyof typeof CARDS) =>
      (await write((options) => sdk.paymentMethods.attach(CARDS[card], { customer: customer.id }, options))).id,
    close: () => reader.find(() => sdk.customers.del(customer.id)),
  };
}

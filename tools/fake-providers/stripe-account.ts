import type { RequestListener } from "node:http";
import { randomHex, secondsOf, type SimulatedNotification } from "@/lib/oversight/samples/notification";
import { stripeRecordsOf, type SimulatedObject } from "@/lib/oversight/samples/official";
import { stripePayment } from "@/lib/oversight/samples/stripe-objects";
import { stripeApi } from "./stripe-api";
import { fakeStripeProcessor } from "./stripe-processor";

/** One account in dollars behind one address: what its processor charges also shows in its records and is notified. */
export function stripeAccount(now: () => Date, notify: (notification: SimulatedNotification) => void) {
  const objects: SimulatedObject[] = [];
  const processor = fakeStripeProcessor({ now });
  const records = stripeApi(objects, { key: processor.apiKey });

  processor.controls.afterCharge = (intent) => {
    if (intent.status !== "succeeded") return;
    const { id, amount, metadata } = intent;
    const payment = stripePayment(amount, "usd", { metadata, createdAt: now(), suffix: id.slice("pi_".length) });
    objects.push(
      ...stripeRecordsOf(payment, { ending: "paid", amount, fee: Math.ceil(amount / 80), refunds: [], at: now }),
    );
    notify(processor.eventOf(intent));
  };

  const listener: RequestListener = (request, response) => {
    const { pathname, search, searchParams } = new URL(request.url ?? "/", "http://127.0.0.1");
    const isOwn = !search && processor.intents.some(({ id }) => pathname.endsWith(id));
    const forProcessor = request.method === "POST" || searchParams.has("customer") || isOwn;
    (forProcessor ? processor : records).listener(request, response);
  };

  function withdraw(amount: number, category: "payout" | "fee", description: string): void {
    const money = { currency: "usd", amount: -amount, fee: 0, net: -amount };
    const about = { reporting_category: category, description, source: null, created: secondsOf(now()) };
    if (amount > 0) objects.push({ id: `txn_${randomHex(24)}`, object: "balance_transaction", ...money, ...about });
  }

  const balance = () =>
    objects.reduce((sum, { object, net }) => sum + (object === "balance_transaction" ? Number(net) : 0), 0);

  return { listener, apiKey: processor.apiKey, controls: processor.controls, objects, withdraw, balance };
}

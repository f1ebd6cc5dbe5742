import type { RequestListener } from "node:http";
import { DAY_MS, later } from "@/lib/kernel/durations";
import { randomHex, type SimulatedNotification } from "@/lib/providers/sampling/notification";
import type { SimulatedObject } from "@/lib/providers/sampling/official";
import { secondsOf } from "@/lib/providers/toolkit/times";
import { stripeEvent } from "@/lib/providers/stripe/samples";
import { stripeRecordsOf } from "@/lib/providers/stripe/teller";
import { stripePayment } from "@/lib/providers/stripe/sample-objects";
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

  function withdraw(amount: number, category: "payout" | "fee", description: string, source: string | null = null) {
    const money = { currency: "usd", amount: -amount, fee: 0, net: -amount };
    const about = { reporting_category: category, description, source, created: secondsOf(now()) };
    const id = `txn_${randomHex(24)}`;
    objects.push({ id, object: "balance_transaction", ...money, ...about });
    return id;
  }

  /** Pays out the whole balance, and announces that. */
  function payOut(description: string): void {
    const [id, amount] = [`po_${randomHex(24)}`, balance()];
    if (amount <= 0) return;
    const payout = {
      id,
      object: "payout",
      amount,
      currency: "usd",
      status: "in_transit",
      description,
      created: secondsOf(now()),
      arrival_date: secondsOf(later(now(), DAY_MS)),
      balance_transaction: withdraw(amount, "payout", description, id),
      reconciliation_status: "completed",
    };
    for (const carried of objects) if (carried.object === "balance_transaction") carried.payout ??= id;
    objects.push(payout);
    notify(stripeEvent("payout.created", payout));
  }

  const balance = () =>
    objects.reduce((sum, { object, net }) => sum + (object === "balance_transaction" ? Number(net) : 0), 0);

  return { listener, apiKey: processor.apiKey, controls: processor.controls, objects, withdraw, payOut };
}

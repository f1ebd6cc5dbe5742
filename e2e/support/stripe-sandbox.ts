import { text } from "node:stream/consumers";
import { randomHex } from "@/lib/providers/sampling/notification";
import { secondsOf } from "@/lib/providers/toolkit/times";
import { stripePayment } from "@/lib/providers/stripe/sample-objects";
import { stripeEventBody } from "@/lib/providers/stripe/samples";
import { stripeRecordsOf } from "@/lib/providers/stripe/teller";
import { stripeApi } from "@/tools/fake-providers/stripe-api";
import { fakeStripeProcessor } from "@/tools/fake-providers/stripe-processor";

/** A Stripe test account with customers and test cards, whose charges also show in its records and its events. */
export function stripeSandbox() {
  const key = `sk_test_${randomHex(24)}`;
  const objects = [];
  const customers = new Set<string>();
  const declining = new Set<string>();
  const processor = fakeStripeProcessor({ apiKey: key });
  const records = stripeApi(objects, { key });

  processor.controls.beforeCall = ({ kind, body }) => {
    if (kind === "charge")
      processor.controls.outcome = declining.has(new URLSearchParams(body).get("payment_method"))
        ? "declined"
        : "succeeded";
  };
  processor.controls.afterCharge = (intent) => {
    const { id, amount, metadata, status } = intent;
    const type = `payment_intent.${status === "succeeded" ? status : "payment_failed"}`;
    objects.push(stripeEventBody(type, { ...intent }, { livemode: false }));
    if (status !== "succeeded") return;
    const payment = stripePayment(amount, "usd", { metadata, createdAt: new Date(), suffix: id.slice("pi_".length) });
    const made = stripeRecordsOf(payment, { ending: "paid", amount, fee: 30, refunds: [], at: new Date() });
    const charge = made.find(({ object }) => object === "charge");
    objects.push(...made, stripeEventBody("charge.succeeded", charge, { livemode: false }));
  };

  function answerAboutCustomer(method, resource, id, form) {
    if (resource === "payment_methods") {
      if (!customers.has(form.get("customer"))) return undefined;
      const card = { id: `pm_${randomHex(24)}`, object: "payment_method" };
      if (id === "pm_card_chargeCustomerFail") declining.add(card.id);
      return card;
    }
    if (method === "DELETE") return customers.delete(id) ? { id, deleted: true } : undefined;
    const customer = { id: `cus_${randomHex(14)}`, object: "customer", created: secondsOf(new Date()) };
    customers.add(customer.id);
    return customer;
  }

  async function listener(request, response) {
    const { pathname, search, searchParams } = new URL(request.url, "http://127.0.0.1");
    const [, , resource, id] = pathname.split("/");
    if (resource === "customers" || resource === "payment_methods") {
      const answer = answerAboutCustomer(request.method, resource, id, new URLSearchParams(await text(request)));
      const body = answer ?? { error: { type: "invalid_request_error", code: "resource_missing" } };
      return response.writeHead(answer ? 200 : 404, { "content-type": "application/json" }).end(JSON.stringify(body));
    }
    const forProcessor = resource === "payment_intents" && (!search || searchParams.has("customer"));
    (forProcessor ? processor : records).listener(request, response);
  }

  return { key, listener, customers, processor, records };
}

import { expect, test } from "vitest";
import { DAY_MS, HOUR_MS, later, MINUTE_MS } from "@/lib/kernel/durations";
import { stripePayment } from "@/lib/providers/stripe/sample-objects";
import { stripeEventBody, stripeSigned } from "@/lib/providers/stripe/samples";
import { startApp } from "@/testing/app";
import { addStripeHandler } from "@/testing/handlers";
import { serve } from "@/testing/loopback";
import { stripeApi, stripeError } from "@/tools/fake-providers/stripe-api";

async function startWithList(options = {}) {
  const app = await startApp({ now: "2026-12-01T06:00:00Z" });
  const listed = [];
  const stripe = stripeApi(listed);
  const api = { baseUrl: await serve(stripe.listener), key: "sk_live_sample" };
  const source = await app.addSource("stripe", { api });
  const handler = await addStripeHandler(app, source, { strictOrder: true, ...options });
  function happen(type, object, at = app.clock.now()) {
    listed.push(stripeEventBody(type, object, { at }));
    return listed.at(-1);
  }
  async function wait(ms) {
    app.clock.advance(ms);
    for (let round = 0; round < 2; round++) await app.work();
  }
  const open = async (kind) => app.list("/exceptions", { kind, status: "open" });
  return { app, source, handler, stripe, happen, wait, open };
}

const subscription = (id, more = {}) => ({ id, object: "subscription", ...more });

test("events that never came reach the handler once, whether or not they move money", async () => {
  const types = ["checkout.session.completed", "payment_intent.succeeded", "customer.subscription.*"];
  const { app, source, handler, happen, wait, open } = await startWithList({ types });
  const [told, untold] = [stripePayment(5000), stripePayment(700)];
  happen("customer.subscription.created", subscription("sub_before"), later(app.clock.now(), -MINUTE_MS));
  await app.deliver(source, stripeSigned(happen("payment_intent.succeeded", told.intent())));
  happen("customer.created", { id: "cus_1", object: "customer" });
  const lost = [
    happen("checkout.session.completed", told.session()),
    happen("customer.subscription.deleted", subscription("sub_1", { metadata: { email: "ann@example.com" } })),
    happen("payment_intent.succeeded", untold.intent()),
  ];
  await wait(50 * MINUTE_MS);
  expect(handler.requests).toHaveLength(1);
  await wait(20 * MINUTE_MS);
  expect(handler.shop.events.slice(1)).toEqual(JSON.parse(JSON.stringify(lost)));
  expect(handler.origins()).toEqual([undefined, "fetched", "fetched", "fetched"]);
  expect((await app.list("/payments")).map(({ received }) => received).sort()).toEqual(["50.00", "7.00"]);
  expect(await open("events_lost")).toMatchObject([{ cause: expect.stringContaining("fetched 3") }]);

  const inAnotherVersion = { ...lost[2], data: { object: { ...lost[2].data.object, invoice: "in_1" } } };
  await app.deliver(source, ...[lost[0], lost[1], inAnotherVersion].map(stripeSigned));
  await app.api("POST", "/erasures", { email: "ann@example.com", reason: "Asked" });
  await wait(HOUR_MS);
  expect([handler.requests.length, await open("conflicting_repeat"), await handler.missed()]).toEqual([4, [], []]);
  expect((await handler.messages()).map(({ expired }) => expired)).toEqual([false, false, true, false]);
});

test("a handler of all types is owed those that have come before, and a list that fails is read later", async () => {
  const { app, source, handler, stripe, happen, wait, open } = await startWithList();
  await app.deliver(source, stripeSigned(happen("customer.subscription.deleted", subscription("sub_1"))));
  happen("customer.created", { id: "cus_1", object: "customer" });
  happen("customer.subscription.deleted", subscription("sub_2"));
  happen("customer.subscription.deleted", subscription("sub_3"), later(app.clock.now(), 2 * DAY_MS));
  stripe.interfere = ({ pathname }) => (pathname === "/v1/events" ? stripeError(403) : undefined);
  for (let tries = 0; tries < 4; tries++) await wait(2 * HOUR_MS);
  expect(await open("events_unread")).toMatchObject([{ cause: expect.stringContaining("403") }]);

  stripe.interfere = () => undefined;
  await wait(3 * DAY_MS);
  expect(handler.shop.events.map(({ data }) => data.object.id)).toEqual(["sub_1", "sub_2", "sub_3"]);
  expect(await open("events_unread")).toEqual([]);
});

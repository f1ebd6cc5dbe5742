import Stripe from "stripe";
import { expect, test } from "vitest";
import { MINUTE_MS } from "@/lib/kernel/durations";
import { SCENARIOS } from "@/lib/oversight/samples/scenario-names";
import { startApp } from "@/testing/app";

const replyTo = ({ id, attempt }, status = 200) => ({ id, attempt, status, durationMs: 5, headers: {}, body: "" });

async function startListening() {
  const app = await startApp();
  const source = await app.addSource("stripe", { mode: "test" });
  const support = await app.addPerson("support");
  const input = { source: source.slug, url: "http://localhost:4242/webhook", format: "provider" };
  const { id } = await support.api("POST", "/listeners", input);
  const exchange = (replies = []) => support.api("POST", `/listeners/${id}/exchange`, { replies });
  async function play(scenario) {
    await app.api("POST", `/sources/${source.slug}/samples`, { scenario, reference: scenario });
    await app.drainInbox();
  }
  return { app, source, support, input, id, exchange, play };
}

test("a listener is never called, fetches in order, and counts a reply once", async () => {
  const { app, source, support, input, id, exchange, play } = await startListening();
  await play("paid");
  await app.work();
  const [first, ...none] = (await exchange()).requests;
  expect(none).toEqual([]);
  const body = Buffer.from(first.body, "base64");
  expect(Stripe.webhooks.constructEvent(body, first.headers["stripe-signature"], source.secret).type).toBe(first.type);
  expect((await exchange()).requests).toMatchObject([{ id: first.id, attempt: 1 }]);

  expect(await exchange([replyTo(first, 500)])).toMatchObject({ verdicts: [{ failure: "HTTP 500." }], requests: [] });
  expect((await exchange([replyTo(first, 500)])).verdicts).toEqual([]);
  app.clock.advance(MINUTE_MS);
  const [again] = (await exchange()).requests;
  expect((await exchange([replyTo(again)])).requests).toMatchObject([{ type: "payment_intent.succeeded" }]);
  expect(await app.api("GET", `/messages/${first.id}`)).toMatchObject({ state: "delivered", attempts: 2 });

  expect((await app.call("POST", `/listeners/${id}/exchange`, {})).status).toBe(404);
  expect((await app.call("POST", `/endpoints/${id}/test`)).status).toBe(422);
  const live = await app.addSource("stripe");
  expect((await support.call("POST", "/listeners", { ...input, source: live.slug })).status).toBe(422);
  const token = await app.addSource("configurable", { mode: "test", settings: { preset: "xendit" } });
  expect((await support.call("POST", "/listeners", { ...input, source: token.slug })).json.message).toContain(
    "secret:",
  );

  app.clock.advance(11 * MINUTE_MS);
  await app.work();
  expect(await app.list("/endpoints")).toEqual([]);
});

test("each scenario reaches a listener as its name says, and books accordingly", async () => {
  const { app, exchange, play } = await startListening();
  const seen = {};
  for (const scenario of SCENARIOS) {
    await play(scenario);
    const types = [];
    for (let { requests } = await exchange(); requests.length > 0;) {
      types.push(...requests.map(({ type }) => type));
      ({ requests } = await exchange(requests.map((request) => replyTo(request))));
    }
    const [{ status, refunded, disputed }] = await app.list("/payments", { reference: scenario });
    seen[scenario] = [types.length, types.at(-1), status, refunded, disputed].join(" ");
  }
  expect(seen).toEqual({
    paid: "2 payment_intent.succeeded paid 0.00 0.00",
    failed: "1 payment_intent.payment_failed failed 0.00 0.00",
    refund: "4 charge.refunded paid 42.00 0.00",
    "partial-refund": "4 charge.refunded paid 14.00 0.00",
    dispute: "4 charge.dispute.closed paid 0.00 42.00",
    "dispute-won": "4 charge.dispute.closed paid 0.00 0.00",
    "late-failure": "3 payment_intent.payment_failed paid 0.00 0.00",
    "out-of-order": "4 charge.succeeded paid 42.00 0.00",
    repeat: "2 payment_intent.succeeded paid 0.00 0.00",
  });
});

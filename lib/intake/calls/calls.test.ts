import { EventEmitter, once } from "node:events";
import { expect, test } from "vitest";
import { ROOM } from "@/lib/intake/holding/room";
import { processInbox } from "@/lib/intake/inbox/process";
import { receive } from "@/lib/intake/receiving/receive";
import { HOUR_MS, MINUTE_MS, SECOND_MS } from "@/lib/kernel/durations";
import { verify } from "@/lib/oversight/verification/run";
import { mollieCall, molliePart, molliePayment } from "@/lib/providers/mollie/samples";
import { paymenticPaid } from "@/lib/providers/paymentic/samples";
import { startApp } from "@/testing/app";
import { connectSource } from "@/testing/fake-account";
import { mollieError } from "@/tools/fake-providers/mollie";
import { MISSES_A_MINUTE } from "./budget";
import { CALL_LEASE_MS, CALLS_AT_ONCE_A_SOURCE, leaseCalls } from "./queue";
import { makeCalls } from "./run";

async function start() {
  const app = await startApp({ now: "2026-12-01T12:00:00Z" });
  const { source, account, api } = await connectSource(app, "mollie");
  return {
    app,
    source,
    account,
    api,
    newPayment(value = "60.00") {
      const payment = molliePayment(value, {}, app.clock.now());
      account.objects.push(payment);
      return payment;
    },
    fetchesOf: ({ id }) => account.api.calls.filter(({ pathname }) => pathname === `/payments/${id}`).length,
    balance: async () => (await app.list(`/sources/${source.slug}/balances`))[0],
    waiting: () => app.list(`/sources/${source.slug}/calls`),
    async timeline() {
      const { id } = (await app.list("/notifications", { source: source.slug })).at(-1);
      return { id, steps: (await app.api("GET", `/notifications/${id}`)).timeline };
    },
  };
}

/** Holds up the fake's answers until it is opened. `reached` settles once that many calls wait. */
function gate(account, callers = 1) {
  const events = new EventEmitter();
  const [reached, opened] = [once(events, "reached"), once(events, "open")];
  account.api.interfere = async () => {
    if (--callers === 0) events.emit("reached");
    await opened;
  };
  return { reached, open: () => events.emit("open") };
}

const briefly = (steps) => steps.map(({ step, outcome, kind }) => `${step} ${outcome ?? kind}`);

test("calls that arrive together share a fetch, and nothing shows or is passed on before its answer", async () => {
  const { app, source, newPayment, fetchesOf, balance, waiting, timeline } = await start();
  await app.api("POST", "/endpoints", { url: `${app.url}/unused`, mode: "live", originals: true, paused: true });
  const payment = newPayment();
  const replies = await Promise.all(Array.from({ length: 12 }, () => app.send(source, mollieCall(payment))));
  expect(new Set(replies.map(({ status }) => status))).toEqual(new Set([200]));
  while (await processInbox(app.ctx));
  expect(await waiting()).toMatchObject([{ subject: payment.id, requests: 12, tries: 0 }]);
  expect([await app.list("/notifications"), await app.list("/messages")]).toEqual([[], []]);

  app.clock.advance(SECOND_MS);
  await app.drainInbox();
  expect([fetchesOf(payment), (await balance()).received, await waiting()]).toEqual([1, "60.00", []]);
  const { id, steps } = await timeline();
  expect(briefly(steps)).toEqual(["receipt first", "call answered", "attempt applied"]);
  expect((await app.api("GET", `/notifications/${id}/content`)).body).toBe(`id=${payment.id}`);
  const answer = await app.api("GET", `/notifications/${id}/content?receipt=${steps[1].id}`);
  expect(JSON.parse(answer.body).payment).toMatchObject({ id: payment.id, status: "paid" });

  // A replay reads the evidence again, and calls nobody.
  await app.api("POST", `/notifications/${id}/replay`, { reason: "checking" });
  await app.drainInbox();
  expect([fetchesOf(payment), (await balance()).received]).toEqual([1, "60.00"]);
});

test("a call that arrives during a fetch causes another", async () => {
  const { app, source, account, newPayment, fetchesOf, balance } = await start();
  const payment = newPayment();
  account.api.interfere = async () => {
    account.api.interfere = undefined;
    const stale = JSON.parse(mollieCall(payment)().answer).payment;
    account.objects.push(molliePart("refund", payment, "15.00", { status: "refunded" }, app.clock.now()));
    await app.send(source, mollieCall(payment));
    return { status: 200, body: stale };
  };
  await app.deliver(source, mollieCall(payment));
  expect([fetchesOf(payment), (await balance()).refunded]).toEqual([2, "15.00"]);
});

test("a provider that hangs takes a few places of its own, and other sources are booked meanwhile", async () => {
  const { app, source, account, newPayment, balance } = await start();
  const [other, plain] = [await connectSource(app, "mollie"), await app.addSource("paymentic")];
  const { reached, open } = gate(account, CALLS_AT_ONCE_A_SOURCE);
  for (let count = 0; count < 10; count++) await app.send(source, mollieCall(newPayment("1.00")));
  app.startWorker();
  await reached;

  other.account.objects.push(molliePayment("5.00"));
  await app.send(other.source, mollieCall(other.account.objects[0]));
  await app.send(plain, paymenticPaid());
  await expect.poll(async () => (await app.list("/payments")).length, { timeout: 20_000 }).toBe(2);
  expect(account.api.calls).toHaveLength(CALLS_AT_ONCE_A_SOURCE);
  open();
  await expect.poll(async () => (await balance())?.received, { timeout: 20_000 }).toBe("10.00");
});

test("a crash between a call and its commit loses nothing, and a late worker writes nothing", async () => {
  const { app, source, account, newPayment, balance, timeline } = await start();
  await app.send(source, mollieCall(newPayment()));
  const { reached, open } = gate(account);
  const frozen = makeCalls(app.newContext());
  await reached;
  account.api.interfere = undefined;
  expect(await leaseCalls(app.ctx, [])).toEqual([]);

  app.clock.advance(CALL_LEASE_MS);
  await app.drainInbox();
  open();
  await frozen;
  await app.drainInbox();
  expect((await balance()).received).toBe("60.00");
  expect(briefly((await timeline()).steps)).toEqual([
    "receipt first",
    "call crashed",
    "call answered",
    "attempt applied",
  ]);
  expect((await verify(app.ctx)).results.flatMap(({ findings }) => findings)).toEqual([]);
});

test("failing calls back off, rest on a 429, reach the owner, and go on once the key is mended", async () => {
  const { app, source, account, api, newPayment, balance, waiting, timeline } = await start();
  const exceptions = async () =>
    (await app.list("/exceptions", { status: "open" })).filter(({ kind }) => kind === "calls_failing");
  account.api.interfere = () => mollieError(429, "Too many requests.", { "retry-after": "120" });
  await app.deliver(source, mollieCall(newPayment()));
  app.clock.advance(MINUTE_MS);
  await app.deliver(source, mollieCall(newPayment("1.00")));
  expect(account.api.calls).toHaveLength(1);

  account.api.interfere = undefined;
  await app.api("PATCH", `/sources/${source.slug}`, { api: { key: "access_mistyped" } });
  for (let hours = 0; hours < 3; hours++) {
    app.clock.advance(30 * HOUR_MS);
    await app.work();
  }
  expect(await waiting()).toMatchObject([{ tries: 3, lastSetback: expect.stringMatching(/401/) }, { tries: 4 }]);
  expect(await exceptions()).toMatchObject([
    { severity: "urgent", cause: expect.stringMatching(/wait: 2\. Mollie answered 401/) },
  ]);
  expect(await app.list("/rejections")).toEqual([]);

  await app.api("PATCH", `/sources/${source.slug}`, { api });
  await app.drainInbox();
  await app.work();
  expect([(await balance()).received, await exceptions()]).toEqual(["61.00", []]);
  expect(briefly((await timeline()).steps).filter((step) => step === "call failed")).toHaveLength(4);
});

test("a payment that the provider does not know is a rejection, which can be asked about again", async () => {
  const { app, source, account, balance } = await start();
  const payment = molliePayment("60.00");
  await app.deliver(source, mollieCall(payment));
  expect(await app.list("/rejections")).toMatchObject([
    { externalId: payment.id, cause: expect.stringMatching(/knows no such/) },
  ]);
  expect(await app.list("/notifications")).toEqual([]);

  account.objects.push(payment);
  const readmitted = await app.api("POST", `/sources/${source.slug}/readmit`, {
    reason: "the key was another profile's",
  });
  expect(readmitted).toEqual({ admitted: 0, held: 1, stillRejected: 0 });
  await app.drainInbox();
  expect([(await balance()).received, await app.list("/rejections")]).toEqual(["60.00", []]);
});

test("a flood of made-up ids fills only its own room, costs few fetches, and starves no real payment", async () => {
  const { app, source, account, newPayment, balance } = await start();
  const booked = newPayment("10.00");
  await app.deliver(source, mollieCall(booked));
  app.clock.advance(2 * HOUR_MS);
  await app.work();
  const flood = async (count, name) => {
    const post = (_, index) => receive(app.ctx, source.slug, {}, Buffer.from(`id=tr_${name}${index}`));
    return (await Promise.all(Array.from({ length: count }, post))).filter(({ status }) => status === 200).length;
  };

  const room = ROOM.strangers.requests;
  await flood(room - 100, "a");
  const [buried, turnedAway] = [newPayment("20.00"), newPayment("40.00")];
  await app.send(source, mollieCall(buried));
  expect(await flood(500, "b")).toBe(99);
  expect((await app.send(source, mollieCall(turnedAway))).status).toBe(503);
  account.objects.push(molliePart("refund", booked, "3.00", { status: "refunded" }));
  expect((await app.send(source, mollieCall(booked))).status).toBe(200);

  account.api.calls.length = 0;
  await app.drainInbox();
  expect(await balance()).toMatchObject({ received: "30.00", refunded: "3.00" });
  expect(account.api.calls.length).toBeLessThanOrEqual(MISSES_A_MINUTE + CALLS_AT_ONCE_A_SOURCE + 4);

  // Mollie's retry finds the room full again, and its payment expected.
  await flood(200, "c");
  await app.deliver(source, mollieCall(turnedAway));
  expect((await balance()).received).toBe("70.00");
  expect([...(await app.sql`select count(*)::int from held_requests`)]).toEqual([{ count: room }]);
});

test("a real id that is sent without end is soon fetched only within the budget, and its news still comes", async () => {
  const { app, source, account, newPayment, fetchesOf, balance } = await start();
  const payment = newPayment();
  for (let count = 0; count < MISSES_A_MINUTE + 10; count++) await app.deliver(source, mollieCall(payment));
  expect(fetchesOf(payment)).toBe(MISSES_A_MINUTE + 3);
  expect(await app.list("/notifications")).toMatchObject([{ receipts: 11 }]);

  account.objects.push(molliePart("refund", payment, "15.00", { status: "refunded" }));
  app.clock.advance(MINUTE_MS);
  await app.drainInbox();
  expect((await balance()).refunded).toBe("15.00");
});

test.each([
  ["refuses make room at once", 422, MINUTE_MS],
  ["fails on make room once it has stopped retrying", 500, 27 * HOUR_MS],
])("made-up ids that the provider %s", async (_rule, status, waitMs) => {
  const { app, source, account, newPayment, balance } = await start();
  account.api.interfere = ({ pathname }) => (pathname.includes("tr_junk") ? mollieError(status, "No.") : undefined);
  const post = (_, index) => receive(app.ctx, source.slug, {}, Buffer.from(`id=tr_junk${index}`));
  await Promise.all(Array.from({ length: ROOM.strangers.requests }, post));
  app.clock.advance(waitMs);
  await app.drainInbox();
  expect((await app.list("/rejections"))[0].cause).toMatch(new RegExp(`answered ${status}.*make room`));

  expect((await app.send(source, mollieCall(newPayment()))).status).toBe(200);
  app.clock.advance(10 * SECOND_MS);
  await app.drainInbox();
  expect((await balance()).received).toBe("60.00");
});

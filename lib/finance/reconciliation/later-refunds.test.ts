// A record shows a refund that is missing here, and other refunds or other records follow.
import { expect, test } from "vitest";
import { DAY_MS, HOUR_MS } from "@/lib/kernel/durations";
import { paymenticRefund } from "@/lib/providers/paymentic/samples";
import { stripePayment } from "@/lib/providers/stripe/sample-objects";
import { stripeEvent } from "@/lib/providers/stripe/samples";
import { startDeciding } from "@/testing/decisions";
import { serve } from "@/testing/loopback";
import { csv, HEADER, NOON, notified, row } from "@/testing/reconciliation";
import { stripeApi } from "@/tools/fake-providers/stripe-api";

const at = new Date(NOON);
const withTotal = (id, amount, refunded) => `${HEADER},refunded\n${row(id, amount)},${refunded}`;
const NEXT_DAY = { from: "2026-12-02", to: "2026-12-03" };

async function start() {
  const app = await startDeciding();

  function watch(source) {
    const gaps = () => app.list("/gaps", { source: source.slug, status: "open" });
    return {
      source,
      gaps,
      reconcile: (file?, range?) => app.reconcile(source, file, range),
      async send(...notifications) {
        await app.deliver(source, ...notifications);
        await app.settle();
      },
      /** The balance at the provider, and what each open exception puts at risk. */
      async books() {
        const [{ balance }] = await app.sql`
          select coalesce(sum(case when debit = 'provider_balance' then amount else -amount end), 0)::float as balance
          from transfers join sources on sources.id = source_id where slug = ${source.slug} and 'provider_balance' in (debit, credit)`;
        const raised = await app.raised({ source: source.slug });
        return [balance, ...raised.filter((one) => !/^(refund_failed|dispute) /.test(one))];
      },
      async close(how: "apply" | "adjust", some?) {
        for (const { id, exception } of some ?? (await gaps())) {
          if (!(await gaps()).some((gap) => gap.id === id)) continue;
          if (how === "apply") await app.apply({ id });
          else await app.decide(`/exceptions/${exception.id}/adjust`, { kind: "adjustment" });
        }
        await app.settle();
      },
    };
  }

  /** 200 is paid, and 30 of it is refunded without a word. */
  async function stripe(notifiedCents = 20000) {
    const p = stripePayment(20000, "pln", { createdAt: at });
    const objects = [p.intent(), p.charge({ amount_refunded: 3000 }), p.refund("lost", 3000)];
    const api = { baseUrl: await serve(stripeApi(objects).listener), key: "sk_live_sample" };
    const one = watch(await app.addSource("stripe", { api }));
    const say = (type, object) => one.send(stripeEvent(type, object, { at: app.clock.now() }));
    const paid = p.intent("succeeded", { amount: notifiedCents, amount_received: notifiedCents });
    await one.send(stripeEvent("payment_intent.succeeded", paid, { at }));
    return {
      ...one,
      id: p.id,
      p,
      objects,
      say,
      refund: (name, amount, when = app.clock.now()) =>
        say("refund.created", p.refund(name, amount * 100, "succeeded", { created: when.getTime() / 1000 })),
      late: () => say("refund.created", p.refund("lost", 3000)),
      fail: () => say("refund.failed", p.refund("lost", 3000, "failed")),
    };
  }

  async function paymentic() {
    const one = watch(await app.addSource());
    await one.send(notified("A", "200.00"));
    const refund = (name, amount, when = app.clock.now()) =>
      one.send(paymenticRefund("A", name, "DONE", `${amount}.00`, { at: when }));
    return { ...one, id: "A", refund };
  }

  return { app, watch, stripe, paymentic };
}

const RECORDS = {
  pull: () => undefined,
  total: (id) => withTotal(id, "200.00", "30.00"),
  rows: (id) => csv(row(id, "200.00"), row(id, "-30.00")),
};

test.for(["pull", "total", "rows"])("a new refund leaves alone the gap or adjustment that a %s gave", async (kind) => {
  const { app, stripe } = await start();
  for (const [size, how] of [
    [10, "adjust"],
    [30, "apply"],
    [30, "adjust"],
    [50, "apply"],
  ] as const) {
    const one = await stripe();
    await one.reconcile(RECORDS[kind](one.id));
    app.clock.advance(60_000);
    await one.refund("before", size);
    expect(await one.books(), `${size} before`).toEqual([200 - size, "gap 30.00"]);
    await one.close(how);
    app.clock.advance(60_000);
    await one.refund("after", size);
    expect(await one.books(), `${size} after ${how}`).toEqual([170 - 2 * size]);
    if (size === 10) await app.expectProof();
    await one.late();
    expect(await one.books(), `late after ${how}`).toEqual([170 - 2 * size]);
  }
  await app.expectProof();
});

test("a refund that was made between a file's days and its upload hides no missing one", async () => {
  const { stripe } = await start();
  for (const [kind, size] of [
    ["total", 50],
    ["rows", 30],
  ] as const) {
    const one = await stripe();
    await one.refund("new", size, new Date("2026-12-03T08:00:00Z"));
    await one.reconcile(RECORDS[kind](one.id));
    expect(await one.books(), kind).toEqual([200 - size, "gap 30.00"]);
    await one.close("apply");
    expect(await one.books(), kind).toEqual([170 - size]);
  }
});

test("nor does it count in the gap of an amount, or keep a corrected file from closing that", async () => {
  const { paymentic } = await start();
  const one = await paymentic();
  await one.refund("new", 50, new Date("2026-12-02T08:00:00Z"));
  await one.reconcile(withTotal("A", "205.00", "0.00"));
  expect(await one.books()).toEqual([150, "gap 5.00"]);
  await one.close("adjust");
  expect(await one.books()).toEqual([155]);
  await one.reconcile(withTotal("A", "200.00", "0.00"));
  expect(await one.books()).toEqual([150]);
});

test("a refund too young to have been announced does not excuse an older one", async () => {
  const { app, stripe } = await start();
  const one = await stripe();
  one.objects.push(one.p.refund("young", 500, "succeeded", { created: app.clock.now().getTime() / 1000 - 10 }));
  await one.reconcile();
  expect(await one.books()).toEqual([200, "gap 35.00"]);
});

test.for(["pull", "total"])("a missing refund that a %s showed and that fails is no longer missing", async (kind) => {
  const { app, stripe } = await start();
  for (const how of [undefined, "adjust", "apply"] as const) {
    const one = await stripe();
    await one.reconcile(RECORDS[kind](one.id));
    if (how) await one.close(how);
    app.clock.advance(HOUR_MS);
    await one.fail();
    expect(await one.books(), how).toEqual([200]);
  }
  await app.expectProof();
});

test("a file that was saved before a refund failed does not bring it back", async () => {
  const { app, stripe } = await start();
  const one = await stripe();
  await one.late();
  await one.fail();
  app.clock.advance(HOUR_MS);
  await one.reconcile(RECORDS.total(one.id));
  expect(await one.books()).toEqual([200]);
});

test("a missing dispute's adjustment goes when the dispute is won", async () => {
  const { app, stripe } = await start();
  const one = await stripe();
  await one.late();
  one.objects.push(one.p.dispute("needs_response", 1));
  await one.reconcile();
  await one.close("adjust");
  expect(await one.books()).toEqual([-30]);
  app.clock.advance(DAY_MS);
  await one.say("charge.dispute.closed", one.p.dispute("won", 2));
  expect(await one.books()).toEqual([170]);
});

test.for([
  ["pull", "total"],
  ["pull", "row"],
  ["total", "row"],
])("a refund that a %s and a %s both show is counted once, beside a wrong amount or not", async (pair) => {
  const { app, stripe } = await start();
  const records = { ...RECORDS, row: (id) => csv(row(id, "-30.00", { at: "2026-12-02T00:10:00Z" })) };
  for (const order of [pair, pair.toReversed()])
    for (const [notifiedCents, how] of [
      [20000, "adjust"],
      [20500, "adjust"],
      [20500, "apply"],
    ] as const) {
      const one = await stripe(notifiedCents);
      for (const kind of order) {
        app.clock.advance(1000);
        await one.reconcile(records[kind](one.id), kind === "row" ? NEXT_DAY : {});
      }
      const atRisk = (await one.gaps()).reduce((sum, { amount }) => sum + Number(amount), 0);
      expect(atRisk, `${order} ${notifiedCents}`).toBe(notifiedCents / 100 - 170);
      await one.close(how);
      expect(await one.books(), `${order} ${notifiedCents} ${how}`).toEqual([170]);
      await one.late();
      expect(await one.books(), `${order} ${notifiedCents} ${how}, late`).toEqual([170]);
    }
  await app.expectProof();
});

test("what a file shows beyond a pull is a gap of its own, whichever is closed first and however", async () => {
  const { app, stripe } = await start();
  for (const how of ["apply", "adjust"] as const)
    for (const first of ["pull", "file"]) {
      const one = await stripe();
      await one.reconcile();
      for (let upload = 0; upload < 2; upload++) {
        app.clock.advance(HOUR_MS);
        await one.reconcile(withTotal(one.id, "200.00", "80.00"));
        expect(await one.books()).toEqual([200, "gap 30.00", "gap 50.00"]);
      }
      await one.close(
        how,
        (await one.gaps()).filter(({ origin }) => origin === first),
      );
      await one.close(how);
      expect(await one.books(), `${how} ${first}`).toEqual([120]);
    }
  await app.expectProof();
});

test("rows of another period neither close a total's gap nor hide the rest of it, and can be discarded", async () => {
  const { app, paymentic } = await start();
  const one = await paymentic();
  const back = (amount) => row("A", `-${amount}.00`, { at: "2026-12-02T12:00:00Z" });
  await one.refund("known", 7, new Date("2026-12-02T12:00:00Z"));
  await one.reconcile(withTotal("A", "200.00", "57.00"));
  await one.reconcile(csv(back(7)), NEXT_DAY);
  expect(await one.books()).toEqual([193, "gap 50.00"]);
  const { id } = await one.reconcile(csv(back(7), back(30)), NEXT_DAY);
  expect(await one.books()).toEqual([193, "gap 20.00", "gap 30.00"]);
  await app.api("POST", `/reconciliations/${id}/discard`, { reason: "wrong file" });
  await app.settle();
  expect(await one.books()).toEqual([193, "gap 50.00"]);
  await one.close("apply");
  expect(await one.books()).toEqual([143]);
});

test("a total from before a refund's row does not close that row's gap", async () => {
  const { paymentic } = await start();
  const one = await paymentic();
  await one.reconcile(csv(row("A", "-30.00", { at: "2026-12-02T12:00:00Z" })), NEXT_DAY);
  await one.reconcile(withTotal("A", "200.00", "0.00"));
  expect(await one.books()).toEqual([200, "gap 30.00"]);
  await one.close("apply");
  expect(await one.books()).toEqual([170]);
});

test("a refund that two records both lack is counted once, and a new one does not disturb its adjustment", async () => {
  const { app, paymentic } = await start();
  const one = await paymentic();
  await one.refund("untrue", 30, at);
  await one.refund("true", 5, at);
  await one.reconcile(csv(row("A", "200.00"), row("A", "-5.00")));
  await one.reconcile(withTotal("A", "200.00", "5.00"));
  expect(await one.books()).toEqual([165, "gap 30.00"]);
  await one.close("adjust");
  app.clock.advance(2 * DAY_MS);
  await one.refund("new", 10);
  expect(await one.books()).toEqual([185]);
  await app.expectProof();
});

test.for(["total", "rows"])("where refunds are dated by their sending, doubt about a %s is raised", async (kind) => {
  const { app, paymentic } = await start();
  for (const how of ["apply", "adjust"] as const) {
    const [retried, resent, full] = [await paymentic(), await paymentic(), await paymentic()];
    for (const one of [retried, resent, full]) {
      await one.reconcile(RECORDS[kind]("A").replace("30.00", one === full ? "200.00" : "30.00"));
      await one.close(how);
    }
    app.clock.advance(HOUR_MS);
    await retried.refund("lost", 30);
    expect(await retried.books(), how).toEqual([170]);
    app.clock.advance(2 * DAY_MS);
    await resent.refund("lost", 30);
    expect(await resent.books(), how).toEqual([140, `${how === "apply" ? "refund_unclear" : "gap"} 30.00`]);
    await full.refund("lost", 200);
    expect(await full.books(), how).toEqual([0]);
  }
  await app.expectProof();
});

test("an adjusted total whose refunds are announced one by one is in doubt until they add up", async () => {
  const { app, paymentic } = await start();
  const one = await paymentic();
  await one.reconcile(RECORDS.total("A"));
  await one.close("adjust");
  app.clock.advance(HOUR_MS);
  await one.refund("first", 10);
  expect(await one.books()).toEqual([160, "gap 10.00"]);
  await app.expectProof();
  await one.refund("second", 20);
  expect(await one.books()).toEqual([170]);
});

import { expect, test } from "vitest";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "@/lib/kernel/durations";
import { paymenticPaid } from "@/lib/providers/paymentic/samples";
import { newSecret } from "@/lib/oversight/samples/samplers";
import { stripeEvent } from "@/lib/providers/stripe/samples";
import { stripePayment } from "@/lib/providers/stripe/sample-objects";
import { findSource } from "@/lib/registers/sources/find";
import { startApp } from "@/testing/app";
import { openExceptions, postedAs } from "@/testing/exceptions";
import { Allowance } from "./allowance";
import { CAP } from "./cap";
import { recordRejection } from "./record";

const now = "2027-03-01T10:00:00Z";
const healthOf = (app, { slug }) => app.api("GET", `/sources/${slug}/intake`);
const readmit = (app, { slug }, fields = {}) =>
  app.api("POST", `/sources/${slug}/readmit`, { reason: "Mended", ...fields });

test("rejections are verified again as of their arrival, days later, and admitted once", async () => {
  const app = await startApp({ now });
  const source = await app.addSource("stripe");
  const right = { ...source, secret: newSecret("stripe") };
  const event = () => stripeEvent("payment_intent.succeeded", stripePayment(1000).intent());
  await app.send(right, event());
  await app.send({ ...source, secret: newSecret("stripe") }, event());
  expect(await readmit(app, source)).toEqual({ admitted: 0, held: 0, stillRejected: 2 });
  app.clock.advance(5 * DAY_MS);
  await app.api("PATCH", `/sources/${source.slug}`, { secret: right.secret });
  expect(await readmit(app, source, { preview: true })).toEqual({ admitted: 1, held: 0, stillRejected: 1 });
  expect(await app.list("/notifications")).toEqual([]);
  expect([await readmit(app, source), await readmit(app, source)].map(({ admitted }) => admitted)).toEqual([1, 0]);
  await app.drainInbox();
  expect(await postedAs(app, "payment")).toHaveLength(1);

  const [{ id }] = await app.list("/rejections");
  const content = await app.api("GET", `/rejections/${id}/content`);
  expect(content.headers).toContain("stripe-signature");
  expect(JSON.stringify(content)).not.toContain("v1=");
  app.clock.advance(CAP.days * DAY_MS);
  await app.work();
  expect(await app.list("/rejections")).toEqual([]);
});

test("retries are one rejection, which shows when Paymentic gives up and reaches the source's owner", async () => {
  const app = await startApp({ now });
  const source = await app.addSource();
  const right = { ...source, secret: "the right secret" };
  const notification = paymenticPaid();
  for (let tries = 0; tries < 3; tries++, app.clock.advance(MINUTE_MS)) await app.send(right, notification);
  const givesUpAt = "2027-03-02T02:24:00.000Z";
  expect(await app.list("/rejections")).toMatchObject([{ tries: 3, givesUpAt, arrived: false }]);
  expect(await healthOf(app, source)).toMatchObject({
    rejecting: true,
    rejections: { kept: 1, lastDay: 3, givesUpAt },
  });
  await app.work();
  expect(await openExceptions(app)).toMatchObject([
    { kind: "source_rejecting", cause: expect.stringContaining("2027-03-02 02:24 UTC") },
  ]);

  await app.api("PATCH", `/sources/${source.slug}`, { secret: right.secret });
  await app.deliver(right, notification);
  await app.work();
  expect(await openExceptions(app)).toEqual([]);
  expect(await healthOf(app, source)).toMatchObject({ rejecting: false, rejections: { givesUpAt: null } });
});

test.each([
  ["small requests", 12_000, 10],
  ["large requests", 80, 1024 * 1024],
])(
  "a flood of %s stays within the cap, and spares what came before and after",
  async (_, count, bytes) => {
    const app = await startApp({ now });
    const source = await app.addSource();
    const stored = await findSource(app.ctx, source.slug);
    const right = { ...source, secret: "the right secret" };
    await app.send(right, paymenticPaid());
    const [{ cause }] = await app.list("/rejections");
    const junk = (index) =>
      recordRejection(
        app.ctx,
        stored,
        { headers: {}, body: Buffer.from(`${index}`.padEnd(bytes)), receivedAt: app.ctx.now() },
        cause,
      );
    const together = count / 10;
    for (let start = 0; start < count; start += together, app.clock.advance(MINUTE_MS))
      await Promise.all(Array.from({ length: together }, (_, index) => junk(start + index)));
    await app.send(right, paymenticPaid());

    const [kept] = await app.sql`select count(*)::int, sum(size)::int as bytes from rejections`;
    expect(kept.count).toBeLessThanOrEqual(CAP.requests);
    expect(kept.bytes).toBeLessThanOrEqual(CAP.bytes);
    expect((await healthOf(app, source)).rejections).toMatchObject({
      lastDay: count + 2,
      droppedLastDay: count + 2 - kept.count,
    });
    await app.api("PATCH", `/sources/${source.slug}`, { secret: right.secret });
    expect((await readmit(app, source)).admitted).toBe(2);
  },
  90_000,
);

test("a flood that goes on is written at a bounded rate", () => {
  const allowance = new Allowance();
  const passed = (at) => Array.from({ length: 50_000 }).filter(() => allowance.spend(100, new Date(at))).length;
  expect(passed(now)).toBeGreaterThanOrEqual(CAP.requests);
  expect([passed(now), passed(Date.parse(now) + 1000)]).toEqual([0, 128]);
});

test("repeats of what was acknowledged are raised, and a provider's instant doubles are not", async () => {
  const app = await startApp({ now });
  const source = await app.addSource();
  const five = Array.from({ length: 5 }, () => paymenticPaid());
  const lost = async () => (await app.work(), openExceptions(app, { kind: "acknowledgements_lost" }));
  await app.deliver(source, ...five, ...five);
  expect(await lost()).toEqual([]);
  app.clock.advance(MINUTE_MS);
  await app.deliver(source, ...five);
  expect(await lost()).toHaveLength(1);
  app.clock.advance(2 * HOUR_MS);
  expect(await lost()).toEqual([]);
});

test("a delay that lasts is raised", async () => {
  const app = await startApp({ now });
  const source = await app.addSource();
  for (let sent = 0; sent < 5; sent++, app.clock.advance(3 * MINUTE_MS))
    await app.deliver(source, paymenticPaid("1.00", {}, { at: new Date(app.ctx.now() - 9 * MINUTE_MS) }));
  expect(await healthOf(app, source)).toMatchObject({ late: true, delay: { medianMs: 9 * MINUTE_MS } });
  await app.work();
  expect(await openExceptions(app, { kind: "acknowledgements_lost" })).toHaveLength(1);
});

test("rejected payments are an exception with their sum until they are booked, whatever else gets in", async () => {
  const app = await startApp({ now });
  const source = await app.addSource();
  const right = { ...source, secret: "the right secret" };
  const after = async (ms) => (
    app.clock.advance(ms),
    await app.work(),
    openExceptions(app, { kind: "source_rejecting" })
  );
  await app.send(source, { headers: {}, body: "junk" });
  expect(await after(5 * MINUTE_MS)).toEqual([]);
  await app.deliver(source, paymenticPaid("1.00"));
  for (const amount of ["10.00", "20.00"]) await app.send(right, paymenticPaid(amount));
  expect(await after(5 * MINUTE_MS)).toMatchObject([{ amount: "30.00", currency: "PLN" }]);

  await app.api("PATCH", `/sources/${source.slug}`, { secret: right.secret });
  await app.deliver(right, paymenticPaid("2.00"));
  expect(await after((CAP.days + 1) * DAY_MS)).toMatchObject([{ amount: "30.00" }]);
  expect((await readmit(app, source)).admitted).toBe(2);
  expect(await after(MINUTE_MS)).toEqual([]);
});

test("the same body under other signatures does not displace the genuine try", async () => {
  const app = await startApp({ now });
  const source = await app.addSource("stripe");
  const right = { ...source, secret: newSecret("stripe") };
  const event = stripeEvent("payment_intent.succeeded", stripePayment(1000).intent());
  const other = () => app.send({ ...source, secret: newSecret("stripe") }, event);
  await other();
  app.clock.advance(HOUR_MS);
  await app.send(right, event);
  app.clock.advance(HOUR_MS);
  await Promise.all(Array.from({ length: 20 }, other));
  expect(await app.list("/rejections")).toMatchObject([{ tries: 22 }]);
  await app.api("PATCH", `/sources/${source.slug}`, { secret: right.secret });
  expect(await readmit(app, source)).toEqual({ admitted: 1, held: 0, stillRejected: 0 });
});

test("a secret that verified nothing gets no overlap, and the one before it keeps its own", async () => {
  const app = await startApp({ now });
  const source = await app.addSource();
  const setSecret = (secret) => app.api("PATCH", `/sources/${source.slug}`, { secret });
  const statusUnder = async (secret) => (await app.send({ ...source, secret }, paymenticPaid())).status;
  await setSecret("first");
  expect([await statusUnder(source.secret), await statusUnder("first")]).toEqual([401, 200]);
  await setSecret("mistyped");
  expect(await statusUnder("first")).toBe(200);
  await setSecret("second");
  expect([await statusUnder("mistyped"), await statusUnder("first"), await statusUnder("second")]).toEqual([
    401, 200, 200,
  ]);
});

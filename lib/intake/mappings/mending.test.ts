import { expect, test } from "vitest";
import { mappingSchema } from "@/db/formats/mapping/schema";
import { DAY_MS } from "@/lib/kernel/durations";
import { configuredEvent } from "@/lib/providers/configurable/samples";
import { startApp } from "@/testing/app";
import { openExceptions } from "@/testing/exceptions";
import { WINDOW } from "./window";

const money = { paymentId: "id", amount: "cents", unit: "hundredths" };
const PAYMENT = { kind: "payment", types: ["paid"], ...money, currency: "=EUR", status: "=paid" };
const REFUND = { kind: "refund", types: ["back"], ...money, id: "refund", status: "=moved" };

const mappingWith = (payment = {}, delivery = {}, refund = {}) => ({
  verify: { method: "hmac", signature: "header:x-mac" },
  delivery: { id: ["notice"], type: "type", ...delivery },
  rules: [
    { ...PAYMENT, ...payment },
    { ...REFUND, ...refund },
  ],
});

let notices = 0;
const event = (id, cents, fields = {}) =>
  configuredEvent(mappingSchema.parse(mappingWith()), { notice: ++notices, type: "paid", id, cents, ...fields });

async function start() {
  const app = await startApp();
  const approver = await app.addPerson("finance");
  const approve = ({ proposalId }) => approver.api("POST", `/approvals/${proposalId}/approve`, {});
  async function sourceWith(first, ...events) {
    const source = await app.addSource("configurable", { settings: { mapping: first } });
    for (const one of events) await app.deliver(source, one);
    const path = `/sources/${source.slug}/mapping`;
    const save = (mapping, more = {}) =>
      app.api("PUT", path, { mapping, reason: "It was wrong", rebook: true, ...more });
    const books = async () =>
      (await app.list(`/sources/${source.slug}/balances`))
        .map(({ received, refunded }) => `${received} ${refunded}`)
        .join();
    async function replayAll() {
      await app.api("POST", "/replays", { filter: { source: source.slug }, reason: "Once more" });
      await app.work();
    }
    return {
      source,
      save,
      books,
      replayAll,
      impact: (mapping) => app.api("POST", `${path}/impact`, { mapping }),
      open: () => openExceptions(app, { source: source.slug }),
      inbox: (query = {}) => app.list("/notifications", { source: source.slug, ...query }),
    };
  }
  return { app, approve, sourceWith };
}

test("one approval mends the books, and no replay moves money before or after it", async () => {
  const { app, approve, sourceWith } = await start();
  const byState = { status: "state", statuses: { open: "pending", cleared: "paid" } };
  const cases = [
    {
      wrong: mappingWith({ types: ["paid", "created"] }),
      events: [event("c1", 5000), event("c2", 9000, { type: "created" })],
      right: mappingWith(),
      listed: [{ change: "takenBack", before: "c2: payment 90.00 EUR (paid)", after: "ignored" }],
      books: ["140.00 0.00", "50.00 0.00"],
    },
    {
      wrong: mappingWith(),
      events: [event("c1", 100, { live: true }), event("c2", 99900, { live: false })],
      right: mappingWith({}, { testWhen: { path: "live", is: ["false"] } }),
      listed: [{ change: "takenBack", before: "c2: payment 999.00 EUR (paid)" }],
      books: ["1000.00 0.00", "1.00 0.00"],
    },
    {
      wrong: mappingWith(byState, { id: ["id"] }),
      events: [event("c1", 5000, { state: "open" }), event("c1", 5000, { state: "cleared" })],
      right: mappingWith(byState),
      listed: [{ change: "falseRepeats", after: "c1: payment 50.00 EUR (paid)" }],
      books: ["", "50.00 0.00"],
    },
    {
      wrong: mappingWith({ types: ["piad"] }),
      events: [event("c1", 700)],
      right: mappingWith(),
      listed: [{ change: "newlyRead", before: "ignored" }],
      books: ["", "7.00 0.00"],
    },
    {
      wrong: mappingWith({ unit: "major" }),
      events: [event("c1", 12550)],
      right: mappingWith(),
      listed: [{ change: "otherFacts", after: "c1: payment 125.50 EUR (paid)" }],
      books: ["12550.00 0.00", "125.50 0.00"],
    },
  ];
  for (const { wrong, events, right, listed, books } of cases) {
    const shop = await sourceWith(wrong, ...events);
    expect(await shop.impact(right)).toMatchObject({ listed, isProposal: true });
    const proposal = await shop.save(right);
    expect(proposal).toMatchObject({ status: "pending", version: 1 });
    await shop.replayAll();
    expect(await shop.books()).toBe(books[0]);
    await approve(proposal);
    expect(await shop.books()).toBe(books[1]);

    const stored = (await shop.inbox()).length;
    for (const again of events) await app.deliver(shop.source, again);
    await shop.replayAll();
    expect([await shop.books(), await shop.open(), (await shop.inbox()).length]).toEqual([books[1], [], stored]);
    expect(await shop.save(right)).toMatchObject({ status: "saved", version: 3 });
  }
}, 60_000);

test("a stale, withdrawn or overtaken proposal is not carried out, and going back mends the books again", async () => {
  const { app, approve, sourceWith } = await start();
  const shop = await sourceWith(mappingWith({ unit: "major" }), event("c1", 100));
  await expect(shop.save(mappingWith(), { rebook: false })).rejects.toThrow(/409.*rebook: is required/);
  const older = await shop.save(mappingWith({ types: ["other"] }));
  const newer = await shop.save(mappingWith());
  await expect(approve(older)).rejects.toThrow(/withdrawn/);
  await expect(app.api("POST", `/approvals/${newer.proposalId}/approve`, {})).rejects.toThrow(/403/);
  await app.deliver(shop.source, event("c2", 200));
  await expect(approve(newer)).rejects.toThrow(/another effect/);
  expect(await shop.save({ ...mappingWith({ unit: "major" }), title: "Tollgate" })).toMatchObject({
    status: "saved",
    withdraws: [{ id: newer.proposalId }],
  });

  await approve(await shop.save(mappingWith()));
  const [{ id }] = await shop.inbox();
  expect((await app.api("GET", `/notifications/${id}`)).says).toMatchObject([{ amount: "2.00", currency: "EUR" }]);
  await approve(await shop.save(mappingWith({ types: ["other"] })));
  expect([await shop.books(), (await shop.inbox({ state: "ignored" })).length]).toEqual(["0.00 0.00", 2]);
  await approve(await shop.save(mappingWith()));
  expect(await shop.books()).toBe("3.00 0.00");
});

test("what cannot be read again stays booked, under an exception with its amount", async () => {
  const { app, approve, sourceWith } = await start();
  const shop = await sourceWith(mappingWith(), event("c1", 5000), event("c1", 300, { type: "back", refund: "r1" }));
  await shop.save(mappingWith({}, {}, { amount: "missing" }));
  await shop.replayAll();
  expect(await shop.open()).toMatchObject([{ kind: "invalid_data", amount: "3.00", currency: "EUR" }]);
  await shop.save(mappingWith());
  expect([await shop.books(), await shop.open()]).toEqual(["50.00 3.00", []]);

  await approve(await shop.save(mappingWith({ types: ["other"] })));
  expect(await shop.inbox({ state: "waiting" })).toMatchObject([{ type: "back" }]);
  await approve(await shop.save(mappingWith()));
  expect(await shop.books()).toBe("50.00 3.00");

  await app.api("PUT", `/sources/${shop.source.slug}/retention`, { days: 7 });
  app.clock.advance(8 * DAY_MS);
  await app.work();
  const doubts = async () => (await shop.open()).filter(({ kind }) => kind === "mapping_unapplied");
  await shop.save(mappingWith({ types: ["paid", "settled"], statuses: { new: "paid" } }));
  expect(await doubts()).toEqual([]);
  await shop.save(mappingWith({ unit: "major" }));
  expect([await shop.books(), await doubts()]).toMatchObject(["50.00 3.00", [{ amount: "50.00" }]]);
});

test("beyond the window a change needs approval, which replays the older ones; ids cannot change there", async () => {
  const { app, approve, sourceWith } = await start();
  const shop = await sourceWith(mappingWith({ unit: "major" }), event("c1", 100, { order: "o1" }));
  await app.deliver(shop.source, event("c2", 0, { type: "large" }));
  await app.sql`update notifications set body_bytes = ${WINDOW.bytes} where type = 'large'`;
  await expect(shop.save(mappingWith({ paymentId: "order" }))).rejects.toThrow(/too much is booked/);
  const proposal = await shop.save(mappingWith({ paymentId: "id | order" }));
  await app.work();
  expect([proposal.status, await shop.books()]).toEqual(["pending", "100.00 0.00"]);
  await approve(proposal);
  await app.work();
  expect(await shop.books()).toBe("1.00 0.00");
});

import fc from "fast-check";
import { expect, test } from "vitest";
import { transaction } from "@/lib/kernel/context";
import { DAY_MS, HOUR_MS } from "@/lib/kernel/durations";
import { paymenticPaid } from "@/lib/providers/paymentic/samples";
import { startApp } from "@/testing/app";
import { GROUNDS, heal, historyOf, openExceptions, raise } from "@/testing/exceptions";
import { exceptionDuties } from "./duties";
import { handOver } from "./hand-over";

const gap = (key, fields = {}) => ({
  key,
  kind: "gap",
  cause: `Payment ${key} is missing.`,
  fault: "Missing",
  amount: 5_000_000n,
  currency: "EUR",
  ...fields,
});
const dismiss = (app, id) => app.api("POST", `/exceptions/${id}/close`, { resolution: "dismissed", ...GROUNDS });

test("the kind decides between a source's two owners, and without a source it goes to an admin", async () => {
  const app = await startApp();
  const [support, finance] = [await app.addPerson("support"), await app.addPerson("finance")];
  const source = await app.addSource("paymentic", { supportOwnerId: support.id, financeOwnerId: finance.id });
  await app.deliver(source, paymenticPaid("ten"));
  await raise(app, gap("a", { sourceId: source.id }), { key: "b", kind: "restored", cause: "Restored." });
  const owners = Object.fromEntries((await openExceptions(app)).map(({ kind, owner }) => [kind, owner.id]));
  expect(owners).toEqual({ invalid_data: support.id, gap: finance.id, restored: app.adminId });
});

test("an exception closes itself when its cause is gone, says why, and reopens when it recurs", async () => {
  const app = await startApp();
  await raise(app, gap("a"));
  await raise(app, gap("a"));
  await heal(app, "a");
  const [closed] = await app.list("/exceptions");
  expect(closed).toMatchObject({ status: "closed", resolution: "healed", closedBecause: "It is gone." });
  await raise(app, gap("a"));
  expect(await app.list("/exceptions")).toMatchObject([
    { id: closed.id, status: "open", reopenings: 1, resolution: null },
  ]);
  expect((await historyOf(app, closed.id)).map(({ type }) => type)).toEqual(["raised", "closed", "reopened"]);
});

test("a state that a person has closed stays closed until it changes, or ends and returns", async () => {
  const app = await startApp();
  await raise(app, gap("a"));
  const [{ id }] = await openExceptions(app);
  await dismiss(app, id);
  await raise(app, gap("a"));
  expect(await openExceptions(app)).toEqual([]);
  await raise(app, gap("a", { amount: 7_000_000n }));
  expect(await openExceptions(app)).toMatchObject([{ id, amount: "7.00" }]);
  await dismiss(app, id);
  await heal(app, "a");
  expect(await app.api("GET", `/exceptions/${id}`)).toMatchObject({ resolution: "dismissed" });
  await raise(app, gap("a", { amount: 7_000_000n }));
  expect(await openExceptions(app)).toMatchObject([{ id, reopenings: 2 }]);
});

test("a replay that fails reopens a dismissed exception, and makes it the replay's owner's", async () => {
  const app = await startApp();
  const support = await app.addPerson("support");
  await app.deliver(await app.addSource(), paymenticPaid("ten"));
  const [{ id, notificationId }] = await openExceptions(app);
  await dismiss(app, id);
  await support.api("POST", `/notifications/${notificationId}/replay`, { reason: "Once more" });
  await app.drainInbox();
  expect(await openExceptions(app)).toMatchObject([{ id, owner: { id: support.id } }]);
});

test("one key raised by many at once is one exception", async () => {
  const app = await startApp();
  await Promise.all(
    Array.from({ length: 8 }, (_, index) => raise(app, index % 2 ? [gap("a"), gap("b")] : [gap("b"), gap("a")])),
  );
  expect(await app.list("/exception-groups")).toMatchObject([
    { count: 2, amounts: [{ currency: "EUR", amount: "10.00" }] },
  ]);
});

test("a group is closed in one action, which spares what was raised after it was seen", async () => {
  const app = await startApp({ now: "2027-03-01T10:00:00Z" });
  await raise(
    app,
    Array.from({ length: 3000 }, (_, index) => gap(`k${index}`, { currency: index % 3 ? "EUR" : "PLN" })),
  );
  const [group, ...others] = await app.list("/exception-groups");
  expect(others).toEqual([]);
  expect(group).toMatchObject({
    count: 3000,
    amounts: [
      { currency: "EUR", amount: "10000.00" },
      { currency: "PLN", amount: "5000.00" },
    ],
  });
  expect(new Set((await openExceptions(app)).map(({ id }) => id)).size).toBe(3000);

  app.clock.advance(1000);
  await raise(app, gap("late"));
  const closure = { resolution: "accepted", ...GROUNDS };
  expect((await app.call("POST", "/exceptions/close", closure)).status).toBe(400);
  expect(await app.api("POST", "/exceptions/close", { groups: [group.id], asOf: group.asOf, ...closure })).toEqual({
    changed: 3000,
    more: false,
  });
  expect(await app.list("/exception-groups")).toMatchObject([
    { count: 1, first: { cause: "Payment late is missing." } },
  ]);
  const closed = await app.list("/exceptions", { status: "closed" });
  expect(new Set(closed.map(({ id }) => id)).size).toBe(3000);
  expect((await historyOf(app, closed[1234].id)).at(-1)).toMatchObject({
    type: "closed",
    evidence: "Ticket 88",
    by: { id: app.adminId },
  });
});

test("views follow the clock, and a snooze never hides what is overdue", async () => {
  const app = await startApp({ now: "2027-03-01T10:00:00Z" });
  const finance = await app.addPerson("finance");
  await raise(app, gap("normal"), gap("urgent", { severity: "urgent", ownerId: finance.id }));
  async function expectViews(counts) {
    expect(await app.api("GET", "/exception-counts")).toEqual(counts);
    for (const [view, count] of Object.entries(counts))
      expect(await app.list("/exceptions", { view }), view).toHaveLength(count);
  }
  await expectViews({ mine: 1, urgent: 1, overdue: 0, open: 2, snoozed: 0 });
  const [{ id }] = await app.list("/exceptions", { view: "urgent" });
  expect((await app.call("POST", `/exceptions/${id}/snooze`, { until: "2028-01-01T00:00:00Z" })).status).toBe(400);
  await app.api("POST", `/exceptions/${id}/snooze`, { until: "2027-03-02T10:00:00Z" });
  await expectViews({ mine: 1, urgent: 0, overdue: 0, open: 1, snoozed: 1 });
  app.clock.advance(4 * HOUR_MS);
  await expectViews({ mine: 1, urgent: 0, overdue: 1, open: 1, snoozed: 1 });
  app.clock.advance(2 * DAY_MS);
  await expectViews({ mine: 1, urgent: 1, overdue: 2, open: 2, snoozed: 0 });
  await app.api("POST", `/exceptions/${id}/reschedule`, {
    severity: "low",
    dueAt: "2027-04-01T00:00:00Z",
    reason: "Agreed",
  });
  await expectViews({ mine: 1, urgent: 0, overdue: 1, open: 2, snoozed: 0 });
});

test("the totals equal the rows after any run of changes", async () => {
  const app = await startApp({ now: "2027-03-01T10:00:00Z" });
  const owners = [app.adminId, (await app.addPerson("support")).id];
  const step = fc.record({
    verb: fc.constantFrom("raise", "raise", "heal", "close", "assign", "fold"),
    key: fc.constantFrom("a", "b", "c"),
    n: fc.nat(3),
  });
  for (const { verb, key, n } of fc.sample(step, { numRuns: 80, seed: 4 })) {
    app.clock.advance(n * 300_000);
    const ids = (await app.sql`select id from exceptions where key = ${key}`).map(({ id }) => id);
    if (verb === "raise")
      await raise(
        app,
        gap(key, { amount: BigInt(n) * 1_000_000n, currency: n % 2 ? "EUR" : "PLN", fault: n > 1 ? "x" : "y" }),
      );
    if (verb === "heal") await heal(app, key);
    if (verb === "close") await app.api("POST", "/exceptions/close", { ids, resolution: "dismissed", ...GROUNDS });
    if (verb === "assign") await app.api("POST", "/exceptions/assign", { ids, ownerId: owners[n % 2] });
    if (verb === "fold") await exceptionDuties[0].run(app.ctx, new AbortController().signal);
    expect(
      await app.sql`select group_id, owner_id, currency, sum(count) as count, sum(amount) as amount from exception_totals group by 1, 2, 3 having sum(count) <> 0 or sum(amount) <> 0 order by 1, 2, 3`,
    ).toEqual(
      await app.sql`select group_id, owner_id, currency, count(*), sum(amount) as amount from exceptions where status = 'open' group by 1, 2, 3 order by 1, 2, 3`,
    );
    expect(
      await app.sql`select resolution, sum(count) as count from closure_totals group by 1 having sum(count) <> 0 order by 1`,
    ).toEqual(await app.sql`select resolution, count(*) from exceptions where status = 'closed' group by 1 order by 1`);
  }
});

test("a leaver's work is handed over, and nothing goes to them or to a viewer afterwards", async () => {
  const app = await startApp();
  const [leaver, heir, viewer] = [
    await app.addPerson("finance"),
    await app.addPerson("finance"),
    await app.addPerson("viewer"),
  ];
  const { id: sourceId } = await app.addSource("paymentic", { financeOwnerId: leaver.id });
  await raise(app, gap("open", { sourceId }), gap("closed", { sourceId }));
  await heal(app, "closed");
  expect(await transaction(app.ctx, (tx) => handOver(tx, leaver.id, heir.id))).toBe(1);
  await app.sql`update users set removed_at = created_at where id = ${leaver.id}`;
  await raise(app, gap("closed", { sourceId }), gap("new", { sourceId, ownerId: leaver.id }));
  const open = await openExceptions(app);
  expect(open.map(({ owner }) => owner.id)).toEqual([heir.id, heir.id, heir.id]);
  for (const { id: ownerId } of [leaver, viewer])
    expect((await app.call("POST", `/exceptions/${open[0].id}/assign`, { ownerId })).status).toBe(422);
});

test("a closure needs a reason and evidence, is made once, and can be undone", async () => {
  const app = await startApp();
  await raise(app, gap("a"));
  const [{ id }] = await openExceptions(app);
  const close = async (fields) =>
    (await app.call("POST", `/exceptions/${id}/close`, { resolution: "dismissed", ...GROUNDS, ...fields })).status;
  for (const fields of [{ reason: " " }, { evidence: " " }, { evidence: undefined }, { resolution: "written_off" }])
    expect(await close(fields)).toBe(400);
  expect(await close({ fileId: id })).toBe(404);
  expect((await Promise.all([close({}), close({})])).sort()).toEqual([200, 409]);
  await app.api("POST", `/exceptions/${id}/comments`, { text: "Wrong one\0" });
  expect(await app.api("POST", `/exceptions/${id}/reopen`, { reason: "Closed in error" })).toMatchObject({
    status: "open",
  });
  expect((await historyOf(app, id)).map(({ type }) => type)).toEqual(["raised", "closed", "commented", "reopened"]);
});

test("support closes its own kinds, and leaves those about the books to finance", async () => {
  const app = await startApp();
  const support = await app.addPerson("support");
  await raise(app, gap("a"), gap("b", { kind: "invalid_data" }));
  const [finances, own] = (await openExceptions(app)).map(({ id }) => id);
  const closure = { resolution: "accepted", ...GROUNDS };
  expect((await support.call("POST", `/exceptions/${finances}/close`, closure)).status).toBe(403);
  expect((await support.call("POST", "/exceptions/close", { ids: [finances, own], ...closure })).status).toBe(403);
  await support.api("POST", `/exceptions/${own}/close`, closure);
  expect(await openExceptions(app)).toMatchObject([{ id: finances }]);
});

import { expect, test } from "vitest";
import { HOUR_MS, MINUTE_MS } from "@/lib/kernel/durations";
import { paymenticPaid } from "@/lib/providers/paymentic/samples";
import { raise } from "@/testing/alerts";
import { startApp } from "@/testing/app";

const NOW = "2026-03-02T10:00:00.000Z";

test("what is stuck is summed by currency and owner, apart from test money, and agrees with its lists", async () => {
  const app = await startApp({ now: NOW });
  const sam = await app.addPerson("support");
  const live = await app.addSource("paymentic", { supportOwnerId: sam.id });
  const sandbox = await app.addSource("paymentic", { mode: "test" });
  const eur = { amount: 10_500_000n, currency: "EUR" };
  await raise(
    app.ctx,
    { sourceId: live.id, ...eur },
    { sourceId: live.id, ...eur, kind: "processing_failed" },
    { sourceId: live.id, amount: 7_000_000n, currency: "JPY", kind: "gap" },
    { sourceId: sandbox.id, ...eur },
  );
  app.clock.advance(5 * HOUR_MS);
  const { exceptions } = await sam.api("GET", "/overview");
  const atRisk = [
    { currency: "EUR", amount: "21.00" },
    { currency: "JPY", amount: "7" },
  ];
  expect(exceptions).toMatchObject({
    all: { open: 4, urgent: 1, overdue: 1, atRisk, oldestAt: NOW },
    mine: { open: 2 },
    testAtRisk: [{ currency: "EUR", amount: "10.50" }],
    owners: [
      { owner: { id: sam.id }, open: 2, overdue: 1, atRisk: [atRisk[0]] },
      { owner: { id: app.adminId }, open: 2, overdue: 0, atRisk: [atRisk[1]] },
    ],
    gaps: { open: 1 },
  });
  expect(exceptions.causes[0].title).toBe("Processing failed");
  for (const view of ["open", "urgent", "overdue"])
    expect(await sam.list("/exceptions", { view })).toHaveLength(exceptions.all[view]);
});

test("a notification shows as queued until it is booked, and then as volume", async () => {
  const app = await startApp({ now: NOW });
  expect((await app.api("GET", "/overview")).started).toEqual({ source: false, notification: false });
  const [live, sandbox] = [await app.addSource("paymentic"), await app.addSource("paymentic", { mode: "test" })];
  for (const source of [live, sandbox]) await app.send(source, paymenticPaid("12.50"));
  app.clock.advance(5 * MINUTE_MS);
  expect(await app.api("GET", "/overview")).toMatchObject({
    inbox: { queued: 2, dueSince: NOW, behind: true },
    volume: [],
  });
  await app.drainInbox();
  expect(await app.api("GET", "/overview")).toMatchObject({
    inbox: { queued: 0, behind: false },
    volume: [{ currency: "PLN", received: "12.50", refunded: "0.00" }],
  });
});

test("a payment with several open exceptions is at risk once, by the largest of them", async () => {
  const app = await startApp({ now: NOW });
  const [sam, source] = [await app.addPerson("finance"), await app.addSource()];
  const about = { sourceId: source.id, currency: "EUR", paymentId: crypto.randomUUID() };
  await raise(app.ctx, { ...about, kind: "paid_late", amount: 10_000_000n });
  await raise(
    app.ctx,
    { ...about, kind: "conflicting_amounts", amount: 10_000_000n },
    { ...about, kind: "gap", amount: 3_000_000n, ownerId: sam.id },
    { ...about, kind: "gap", amount: 1_000_000n, paymentId: crypto.randomUUID() },
  );
  const atRisk = async () => {
    const { all, mine } = (await app.api("GET", "/overview")).exceptions;
    return [all.atRisk[0].amount, mine.atRisk[0].amount];
  };
  expect(await atRisk()).toEqual(["11.00", "11.00"]);
  const ids = (await app.list("/exceptions")).filter(({ kind }) => kind !== "gap").map(({ id }) => id);
  await app.api("POST", "/exceptions/close", { ids, resolution: "accepted", reason: "Checked", evidence: "Ticket 1" });
  expect(await atRisk()).toEqual(["4.00", "1.00"]);
});

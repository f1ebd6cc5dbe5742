import { expect, test } from "vitest";
import { HOUR_MS, MINUTE_MS } from "@/lib/durations";
import { paymenticPaid } from "@/lib/simulator/paymentic";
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

import { expect, test } from "vitest";
import { DAY_MS } from "@/lib/kernel/durations";
import { paymenticPaid } from "@/lib/providers/paymentic/samples";
import { startApp } from "@/testing/app";
import { GROUNDS, openExceptions } from "@/testing/exceptions";
import { acknowledge, addEndpoint, send } from "@/testing/outbox";

test("the list behind each delay has the rows that were counted, for a day and a source or all live ones", async () => {
  const app = await startApp({ now: "2027-03-01T10:00:00Z" });
  const sources = [await app.addSource(), await app.addSource(), await app.addSource("paymentic", { mode: "test" })];
  for (const mode of ["live", "test"]) await addEndpoint(app, acknowledge, { mode, types: ["payment.paid"] });
  for (let day = 0; day < 3; day++, app.clock.advance(DAY_MS)) {
    for (const source of sources) await app.deliver(source, paymenticPaid("10.00"), paymenticPaid("ten"));
    await send(app);
    const ids = (await openExceptions(app)).map(({ id }) => id);
    await app.api("POST", "/exceptions/close", { ids, resolution: "dismissed", ...GROUNDS });
  }
  for (const [source, count] of [
    [sources[0].slug, 1],
    [undefined, 2],
  ]) {
    const days = new URLSearchParams({ firstDay: "2027-03-02", lastDay: "2027-03-02", ...(source && { source }) });
    const { from, to, toBooking, toApp, toClose } = (await app.api("GET", `/trends?${days}`)).total;
    const filter = { from, to, ...(source ? { source } : { mode: "live" }) };
    const lists = [
      await app.list("/notifications", { ...filter, state: "applied" }),
      await app.list("/messages", { ...filter, state: "delivered" }),
      await app.list("/messages", filter),
      await app.list("/exceptions", { ...filter, status: "closed" }),
    ];
    expect([toBooking.count, toApp.count, toClose.count, ...lists.map(({ length }) => length)]).toEqual(
      Array(7).fill(count),
    );
  }
});

import { expect, test } from "vitest";
import { mappingSchema } from "@/db/formats/mapping/schema";
import { configuredEvent } from "@/lib/providers/configurable/samples";
import { startDeciding } from "@/testing/decisions";
import { HEADER, notified, row, transactionAt } from "@/testing/reconciliation";

const statuses = async (app) => (await app.decisions()).map(({ status, amount }) => `${amount} ${status}`).sort();

test("an accepted gap is compared again when its payment changes", async () => {
  const app = await startDeciding();
  await app.pay("C", "100.00");
  const { gaps } = await app.statement(row("A", "500.00"), row("B", "5.00"), row("C", "120.00"));
  await app.decide("/gaps/accept", { ids: gaps.map(({ id }) => id) });
  await app.pay("A", "500.00");
  await app.pay("B", "9000.00");
  await app.refund("C", "30.00");
  await app.settle();
  expect(await app.raised()).toEqual(["gap 8995.00"]);
  expect(await statuses(app)).toEqual(["20.00 standing", "5.00 lapsed", "500.00 lapsed"]);
  await app.expectProof();
});

test("an exception that has grown since a person saw it is not closed in their name", async () => {
  const app = await startDeciding();
  await app.bill("FV/1", "100.00");
  await app.pay("A", "120.00", "FV/1");
  const [[{ id, amount }], [group]] = [await app.open(), await app.list("/exception-groups")];
  app.clock.advance(1000);
  await app.pay("B", "9000.00", "FV/1");
  const close = (path, seen) => app.tried(path, { resolution: "accepted", ...seen });
  expect((await close(`/exceptions/${id}/close`, { amount })).status).toBe(409);
  expect((await close("/exceptions/close", { groups: [group.id], asOf: group.asOf })).status).toBe(200);
  expect(await app.raised()).toEqual(["invoice_overpaid 9020.00"]);
  expect((await close("/exceptions/close", { ids: [id], amount: "9020.00" })).status).toBe(200);
  expect(await statuses(app)).toEqual(["9020.00 standing"]);
});

test("the adjustment of a missing payment goes when the payment comes in another currency", async () => {
  const app = await startDeciding();
  await app.statement(row("A", "500.00"));
  await app.adjust();
  await app.deliver(app.source, notified("A", "120.00", { currency: "EUR" }));
  expect([await app.balanceOf("adjustments"), await app.raised()]).toEqual(["0", ["gap 500.00"]]);
  await app.settle();
  expect(await app.list("/gaps", { status: "open" })).toMatchObject([{ kind: "currency_differs" }]);
  await app.expectProof();
});

test("the fee of a missing payment is not forgotten when its notification comes without it", async () => {
  const app = await startDeciding();
  await app.reconcile(app.source, `${HEADER},fee\n${row("A", "500.00")},10.00\n${row("B", "100.00")},1.00`);
  await app.adjust();
  await app.pay("A", "500.00");
  await app.pay("B", "100.00");
  await app.settle();
  expect(await app.raised()).toEqual(["gap 1.00", "gap 10.00"]);
  await app.apply(...(await app.list("/gaps", { status: "open" })));
  expect([await app.balanceOf("provider_balance"), await app.raised()]).toEqual(["589", []]);

  const pulled = await app.addPulledSource([transactionAt("P", { commission: "0.19" })]);
  await app.reconcile(pulled);
  await app.deliver(pulled, notified("P"));
  await app.settle();
  await app.settle();
  expect([await app.balances(pulled), await app.raised()]).toEqual([["PLN 10.00 received, 0.19 fees"], []]);
  await app.expectProof();
});

test("a match closes only an exception that it answers, and its reversal opens that again", async () => {
  const app = await startDeciding();
  await app.deliver(app.source, notified("A", "100.00", { status: "EXPIRED" }));
  const [{ id: paymentId }, invoice] = [await app.pay("A", "100.00"), await app.bill("FV/1", "100.00")];
  await app.statement(row("A", "20.00"));
  const match = async (kind) =>
    app.tried(`/invoices/${invoice.id}/match`, { paymentId, exceptionId: (await app.open({ kind }))[0].id });
  expect([(await match("gap")).status, (await match("paid_late")).status]).toEqual([422, 200]);
  expect(await app.raised()).toEqual(["gap 80.00"]);
  await app.reverse();
  expect(await app.raised()).toEqual(["gap 80.00", "paid_late 100.00"]);
});

test("a match follows its payment to a mended id, and each refund in another currency counts", async () => {
  const app = await startDeciding();
  function mappingBy(paymentId) {
    const money = { paymentId, amount: "cents", unit: "hundredths" };
    return {
      verify: { method: "hmac", signature: "header:x-mac" },
      delivery: { id: ["notice"], type: "type" },
      rules: [
        { kind: "payment", types: ["paid"], ...money, currency: "=PLN", status: "=paid" },
        { kind: "refund", types: ["back"], ...money, id: "notice", currency: "currency", status: "=moved" },
      ],
    };
  }
  const source = await app.addSource("configurable", { settings: { mapping: mappingBy("order") } });
  const send = (fields) =>
    app.deliver(source, configuredEvent(mappingSchema.parse(mappingBy("order")), { order: "O", id: "P", ...fields }));
  await send({ notice: "n1", type: "paid", cents: 10000 });
  const [[payment], invoice] = [await app.list("/payments"), await app.bill("FV/1", "100.00")];
  await app.decide(`/invoices/${invoice.id}/match`, { paymentId: payment.id });
  await app.api("PUT", `/sources/${source.slug}/mapping`, { mapping: mappingBy("id"), reason: "Wrong", rebook: true });
  expect(await invoice.read()).toMatchObject({ status: "paid", payments: [{ externalId: "P", allocated: "100.00" }] });

  await send({ notice: "n2", type: "back", cents: 500, currency: "EUR" });
  await app.adjust({ kind: "write_off" });
  await send({ notice: "n3", type: "back", cents: 1500, currency: "EUR" });
  expect(await app.raised()).toEqual(["currency_differs 15.00"]);
  await app.adjust({ kind: "write_off" });
  expect([await app.balanceOf("write_offs"), await app.raised()]).toEqual(["20", []]);
  await app.expectProof();
});

test("a correction that waits for its payment holds no lock on its exception", async () => {
  const app = await startDeciding();
  await app.deliver(app.source, notified("A", "10.00", { status: "PENDING" }), notified("A", "ten"));
  const [{ id, notificationId }] = await app.open();
  const body = (await app.call("GET", `/notifications/${notificationId}/body`)).bytes
    .toString()
    .replace("ten", "10.00");
  let correcting;
  await app.sql.begin(async (holder) => {
    await holder`select from payments for update`;
    correcting = app.tried(`/exceptions/${id}/correct`, { body });
    const waiting = () =>
      app.sql`select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'`;
    await expect.poll(waiting, { timeout: 10_000 }).toHaveLength(1);
    expect(await holder`select from exceptions for update skip locked`).toHaveLength(1);
  });
  expect((await correcting).status).toBe(200);
  await app.settle();
  expect([await app.balanceOf("provider_balance"), await app.raised()]).toEqual(["10", []]);
});

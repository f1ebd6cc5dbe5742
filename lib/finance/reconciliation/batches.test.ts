// What no single statement shows: a payment that two of them list, or that neither does.
import { expect, test } from "vitest";
import { DAY_MS } from "@/lib/kernel/durations";
import { adyenEvent } from "@/lib/providers/adyen/samples";
import { stripeEvent } from "@/lib/providers/stripe/samples";
import { stripePayment } from "@/lib/providers/stripe/sample-objects";
import { csv, NOON, notified, row, startReconciling } from "@/testing/reconciliation";

const noon = (day) => `2026-11-${day}T12:00:00Z`;
const on = (day) => ({ at: new Date(noon(day)) });
const only = (day) => ({ from: `2026-11-${day}`, to: `2026-11-${day + 1}` });
const HEADER =
  "Psp Reference,Type,Modification Reference,Gross Currency,Gross Debit (GC),Gross Credit (GC),Net Currency,Net Debit (NC),Net Credit (NC),Creation Date,Batch Number";
const SETTLED = "P,Settled,C,EUR,,100,EUR,,100";
const REVERSED = "P,SettledReversed,C,EUR,100,,EUR,100,";

async function start() {
  const app = await startReconciling();
  return {
    ...app,
    batch: (source, day, number, ...rows) =>
      app.reconcile(source, [HEADER, ...rows.map((one) => `${one},${noon(day)},${number}`)].join("\n"), only(day)),
    open: async (source) =>
      (await app.list("/gaps", { source: source.slug, status: "open" })).map(({ kind, amount }) => `${kind} ${amount}`),
  };
}

test("a payment that two batches settle is a gap, until a reversal between them is read", async () => {
  const app = await start();
  for (const [first, second] of [
    [10, 10],
    [10, 14],
    [14, 10],
    [12, 14],
  ]) {
    const source = await app.addSource("adyen");
    await app.deliver(source, adyenEvent("AUTHORISATION", "P", 10000, on(10)));
    for (let round = 0; round < 2; round++) await app.batch(source, first, first, SETTLED);
    expect(await app.open(source)).toEqual([]);
    const again = first === second ? 11 : second;
    expect((await app.batch(source, second, again, SETTLED)).found).toEqual(["listed_twice P"]);
    await app.batch(source, first, first, SETTLED);
    expect(await app.open(source)).toEqual(["listed_twice 100.00"]);
    if (first === second) continue;
    await app.batch(source, 13, 13, REVERSED);
    expect([await app.open(source), await app.balances(source)]).toEqual([[], ["EUR 100.00 received"]]);
  }
});

test("a second batch of one day does not miss the first one's payments, and a corrected batch does", async () => {
  const app = await start();
  const source = await app.addSource("adyen");
  await app.deliver(source, ...["P", "Q"].map((id) => adyenEvent("AUTHORISATION", id, 10000, on(10))));
  await app.batch(source, 10, 1, SETTLED);
  await app.batch(source, 10, 2, SETTLED.replace("P", "Q"));
  expect(await app.open(source)).toEqual([]);
  expect((await app.batch(source, 10, 1, ",Fee,,,,,EUR,1,")).found).toEqual(["missing_at_provider P"]);
});

test("a payment that is begun one day, paid the next and listed by neither is a gap, whichever is read last", async () => {
  const app = await start();
  for (const days of [
    [10, 11],
    [11, 10],
  ]) {
    const source = await app.addSource();
    for (const id of ["NEITHER", "FIRST", "SECOND"])
      await app.deliver(
        source,
        notified(id, "10.00", { status: "PENDING", at: noon(10) }),
        notified(id, "10.00", { at: noon(11) }),
      );
    const read = (day, ...ids) =>
      app.reconcile(source, csv(...ids.map((id) => row(id, "10.00", { at: noon(day) }))), only(day));
    const usual = (day) => read(day, day === 10 ? "FIRST" : "SECOND");
    expect((await usual(days[0])).found).toEqual([]);
    expect((await usual(days[1])).found).toEqual(["missing_at_provider NEITHER"]);
    await usual(days[0]);
    expect(await app.open(source)).toEqual(["missing_at_provider 10.00"]);
    await read(10, "FIRST", "NEITHER");
    expect([(await usual(11)).found, await app.open(source)]).toEqual([[], []]);
  }
});

test("a converted payment that is settled again is converted again", async () => {
  const app = await start();
  const source = await app.addSource("adyen");
  await app.deliver(source, adyenEvent("AUTHORISATION", "P", 10000, on(10)));
  const batches = [
    [10, "P,Settled,C,EUR,,100,GBP,,85"],
    [15, "P,SettledReversed,C,EUR,100,,GBP,85,"],
    [20, "P,Settled,C,EUR,,100,GBP,,85"],
  ];
  for (const [day, text] of [...batches, ...batches])
    await app.apply(...(await app.batch(source, day, day, text)).gaps);
  const unnumbered = `${HEADER.replace(",Batch Number", "")}\n${batches[2][1]},${noon(20)}`;
  expect((await app.reconcile(source, unnumbered, only(20))).found).toEqual([]);
  expect(await app.list("/months/2026-11/provider-balances")).toMatchObject([
    { currency: "EUR", closing: "0.00" },
    { currency: "GBP", closing: "85.00" },
  ]);
});

test("a booked capture that no batch lists is a gap until one does", async () => {
  const app = await start();
  for (const day of [10, 15]) {
    const source = await app.addSource("adyen");
    const capture = (id, cents, when) => adyenEvent("CAPTURE", id, cents, { originalReference: "P", ...on(when) });
    await app.deliver(source, adyenEvent("AUTHORISATION", "P", 10000, on(10)), capture("C1", 6000, 10));
    if (day === 10) await app.deliver(source, capture("C2", 4000, day));
    await app.batch(source, 10, 1, "P,Settled,C1,EUR,,60,EUR,,60");
    if (day === 15) {
      await app.deliver(source, capture("C2", 4000, day));
      await app.batch(source, 15, 2, ",Fee,,,,,EUR,1,");
    }
    expect(await app.open(source)).toEqual(["capture_unlisted 40.00"]);
    const [{ id }] = await app.openExceptions(source);
    expect((await app.api("GET", `/exceptions/${id}`)).difference).toMatchObject({ side: "credit", amount: "40.00" });
    await app.batch(source, 17, 3, "P,Settled,C2,EUR,,40,EUR,,40");
    expect(await app.open(source)).toEqual([]);
  }
});

test("the row of a debit that may still fail cannot be applied, and its gap ends with the outcome", async () => {
  const app = await start();
  const source = await app.addSource("stripe");
  const [fails, silent, instant] = [1, 2, 3].map(() => stripePayment(5000, "usd", { createdAt: new Date(NOON) }));
  const header = "balance_transaction_id,created_utc,currency,gross,reporting_category,charge_id,payment_intent_id";
  const line = ({ id }) => `txn_${id},${NOON},usd,50.00,charge,py_${id},${id}`;
  const file = [header, line(fails), line(silent)].join("\n");
  const { gaps } = await app.reconcile(source, file);
  const waiting = { kind: "missing_here", canApply: false, cause: expect.stringContaining("still on its way") };
  expect(gaps).toMatchObject([waiting, waiting]);
  const named = await app.reconcile(source, `${header},payment_method_type\n${line(instant)},ideal`);
  expect(named.gap(instant.id).canApply).toBe(true);
  const card = await app.addSource("stripe");
  await app.apply(...(await app.reconcile(card, file.replaceAll("py_", "ch_"))).gaps);
  expect(await app.balances(card)).toEqual(["USD 100.00 received"]);

  const failure = fails.intent("requires_payment_method");
  await app.deliver(source, stripeEvent("payment_intent.payment_failed", failure, { at: app.clock.now() }));
  await app.settle();
  expect(await app.open(source)).toHaveLength(2);
  app.clock.advance(21 * DAY_MS);
  await app.apply(...(await app.reconcile(source, file)).gaps);
  expect(await app.balances(source)).toEqual(["USD 50.00 received"]);
});

test("Adyen's void of a pending refund undoes it, and offshore renminbi are booked and reconciled", async () => {
  const app = await start();
  for (const originalReference of ["R", "P"]) {
    const source = await app.addSource("adyen");
    const money = { currency: "CNH", ...on(10) };
    await app.deliver(source, adyenEvent("AUTHORISATION", "P", 12345, money));
    await app.deliver(source, adyenEvent("REFUND", "R", 2000, { originalReference: "P", ...money }));
    expect(await app.balances(source)).toEqual(["CNH 123.45 received, 20.00 refunded"]);
    await app.deliver(source, adyenEvent("VOID_PENDING_REFUND", "V", 2000, { originalReference, ...money }));
    expect(await app.balances(source)).toEqual(["CNH 123.45 received"]);
    await app.batch(source, 10, 1, "P,Settled,P,CNH,,123.45,CNH,,123.45");
    expect(await app.openExceptions(source)).toEqual([]);
  }
});

import { hash } from "node:crypto";
import { expect, test } from "vitest";
import { HOUR_MS, MINUTE_MS, SECOND_MS } from "@/lib/kernel/durations";
import { verify } from "@/lib/oversight/verification/run";
import { GROUNDS } from "@/testing/exceptions";
import { connectSource } from "@/testing/fake-account";
import { bareSource, NOW } from "@/testing/providers";
import { NOON, startReconciling } from "@/testing/reconciliation";
import { briefly, readEveryRow } from "@/testing/statements";
import { przelewy24Error } from "@/tools/fake-providers/przelewy24";
import {
  paymentNotification,
  przelewy24Refund,
  przelewy24Transaction,
  refundNotification,
  SAMPLE_POS,
} from "./samples";
import { signOf } from "./signature";

const AT = new Date(NOON);

async function start(options = {}) {
  const app = await startReconciling({ now: NOON });
  const { source, account } = await connectSource(app, "przelewy24", options);
  return {
    app,
    source,
    account,
    newPayment(amount = 15_000, fields = {}) {
      const transaction = przelewy24Transaction(amount, fields, AT);
      account.objects.push(transaction);
      return transaction;
    },
    calls: () => account.api.calls.map(({ pathname }) => (pathname.endsWith("/verify") ? "verify" : "look-up")),
    async wait(ms) {
      app.clock.advance(ms);
      await app.drainInbox();
    },
    unconfirmed: async () => (await app.openExceptions(source)).filter(({ kind }) => kind === "unconfirmed"),
  };
}

test("it signs as the known vectors do, with 64-bit ids, slashes and Polish letters", () => {
  const source = bareSource("przelewy24");
  const fields = `"merchantId":12345,"posId":123,"sessionId":"0beec7","amount":1500,"originAmount":1500,"currency":"PLN","orderId":123456789,"methodId":32,"statement":"p24-XXX-YYY-ZZZ"`;
  const arrival = (signed, sign) => ({
    headers: {},
    body: Buffer.from(`{${signed},"sign":"${sign}"}`),
    receivedAt: NOW,
  });
  const known = "703e946290d92230297c35d3bc8f554d4a458a4c97c9917665929c5ef5e682f7a868ac36e5dff20184c6a5302ef66c77";
  expect(source.verify(arrival(fields, known), "bar")).toBeUndefined();
  expect(signOf("verify", JSON.parse(`{${fields}}`), "bar")).toBe(
    "fed30656ca0fca157fa600670043c266058aceaf4bf57e678299ec2aa56a848fd331b2a05799d24265318e9ebe28a9c6",
  );
  const odd = fields.replace("123456789", "9007199254740993").replace("0beec7", "zam/ż");
  const escaped = arrival(odd.replace("zam/ż", "zam\\/\\u017c"), hash("sha384", `{${odd},"crc":"bar"}`));
  expect(source.verify(escaped, "bar")).toBeUndefined();
  expect(source.translateArrival(escaped)[0].payment.id).toBe("9007199254740993");
});

test("a payment is booked only once verified, and a refund's unsigned fields cannot double it", async () => {
  const { app, source, account, newPayment, calls, wait } = await start();
  const payment = newPayment();
  account.api.interfere = () => przelewy24Error(500, "Undefined error");
  const refund = przelewy24Refund(payment, 4000, {}, AT);
  await app.deliver(source, paymentNotification(payment), refundNotification(refund));
  expect(await app.list("/payments")).toMatchObject([
    { status: "authorized", received: "0.00", reference: payment.sessionId },
  ]);

  account.api.interfere = undefined;
  await wait(5 * SECOND_MS);
  const rejected = przelewy24Refund(payment, 1000, { status: 4 }, AT);
  const again = [
    paymentNotification(payment),
    refundNotification(refund, { requestId: "other" }),
    refundNotification(rejected),
  ];
  await app.deliver(source, ...again);
  expect(calls()).toEqual(["verify", "look-up", "verify", "look-up"]);
  expect(await app.balances(source)).toEqual(["PLN 150.00 received, 40.00 refunded"]);
  expect(await app.list("/payments")).toMatchObject([{ customer: { email: "anna.nowak@example.com" } }]);
});

test("after a verification whose reply is lost it looks the payment up, and does not verify again", async () => {
  const { app, source, account, newPayment, calls, wait } = await start();
  account.api.interfere = (_, number) => (number === 1 ? "lose reply" : undefined);
  await app.deliver(source, paymentNotification(newPayment()));
  expect(await app.balances(source)).toEqual([]);
  await wait(5 * SECOND_MS);
  expect([calls(), await app.balances(source)]).toEqual([["verify", "look-up"], ["PLN 150.00 received"]]);
});

test("where the shop verifies it only looks, and one that stays unverified is urgent until it is", async () => {
  const { app, source, newPayment, calls, wait, unconfirmed } = await start({ settings: { verifiedBy: "shop" } });
  const payment = newPayment();
  await app.deliver(source, paymentNotification(payment));
  await wait(31 * MINUTE_MS);
  expect(await unconfirmed()).toMatchObject([{ severity: "urgent", amount: "150.00" }]);

  payment.status = 2;
  await wait(HOUR_MS);
  expect([await unconfirmed(), await app.balances(source)]).toEqual([[], ["PLN 150.00 received"]]);
  expect(calls()).not.toContain("verify");
});

test("closing its exception stops the calls, and a replay starts them again with a look-up", async () => {
  const { app, source, account, newPayment, calls, wait, unconfirmed } = await start();
  account.api.interfere = () => "drop";
  await app.deliver(source, paymentNotification(newPayment()));
  await wait(31 * MINUTE_MS);
  const [{ id }] = await unconfirmed();
  await app.api("POST", `/exceptions/${id}/close`, {
    resolution: "dismissed",
    reason: "Sold out",
    evidence: "Ticket 7",
  });
  account.api.interfere = undefined;
  account.api.calls.length = 0;
  await wait(2 * HOUR_MS);
  expect([calls(), await app.list(`/sources/${source.slug}/calls`)]).toEqual([[], []]);

  const [notification] = await app.list("/notifications");
  await app.api("POST", `/notifications/${notification.id}/replay`, { reason: "Back in stock" });
  await app.drainInbox();
  expect([calls()[0], await app.balances(source)]).toEqual(["look-up", ["PLN 150.00 received"]]);
});

test("the history finds a lost payment, which is then verified, and a panel's refund, fees and payouts", async () => {
  const { app, source, account, newPayment } = await start();
  const [heard, lost] = [newPayment(15_000, { fee: 285, batchId: "77" }), newPayment(2000)];
  await app.deliver(source, paymentNotification(heard));
  const panel = przelewy24Refund(heard, 4000, { requestId: "" }, AT);
  account.objects.push(panel, { object: "batch", id: "77", amount: 14_715, currency: "PLN", created: AT.getTime() });
  account.controls.pageSize = 2;
  app.clock.advance(2 * 24 * HOUR_MS);

  const report = await app.reconcile(source);
  expect(report.found).toEqual([`missing_here ${lost.id}`, `refund_differs ${heard.id}`]);
  const preview = await app.api("POST", `/gaps/${report.gap(lost.id).id}/apply`, { reason: "checked", preview: true });
  expect([preview.unconfirmed, lost.status]).toEqual([1, 1]);
  expect(await app.openExceptions(source)).toContainEqual(expect.objectContaining({ kind: "gap", severity: "urgent" }));
  await app.apply(...report.gaps);
  expect(lost.status).toBe(2);
  // Should the panel's refund be notified after all, it is the same refund.
  await app.deliver(source, refundNotification(panel));
  expect(await app.balances(source)).toEqual(["PLN 170.00 received, 40.00 refunded, 2.85 fees"]);
  expect([...(await app.sql`select amount::float8 from movements where kind = 'payout'`)]).toEqual([
    { amount: 147.15 },
  ]);
  expect((await app.reconcile(source)).found).toEqual([]);
});

test("a pull reads the history of each point of sale, and what several list counts once", async () => {
  const furtherKeys = { Outlet: { secret: "crc", api: { key: "outlet-key", pointId: "2" } } };
  const { app, source, account, newPayment } = await start({ furtherKeys });
  account.controls.furtherPoints.set("2", "outlet-key");
  const [own, shared, outlet] = [{ listedAt: SAMPLE_POS }, {}, { listedAt: "2" }].map((fields) =>
    newPayment(2000, fields),
  );
  const payout = { object: "batch", amount: 1000, currency: "PLN", created: AT.getTime() };
  account.objects.push({ ...payout, id: "77" }, { ...payout, id: "78", listedAt: "2" });
  app.clock.advance(2 * 24 * HOUR_MS);
  const report = await app.reconcile(source);
  expect(report.found).toEqual([own, shared, outlet].map(({ id }) => `missing_here ${id}`).sort());
  expect(report.summary.records).toBe(5);
  expect(await app.sql`select from movements where kind = 'payout'`).toHaveLength(2);

  account.controls.furtherPoints.clear();
  expect(await app.reconcile(source)).toMatchObject({ status: "failed", error: expect.stringContaining("Outlet") });
});

test("without the history a pull checks the known payments, and says what it cannot", async () => {
  const { app, source, account, newPayment } = await start({ settings: { history: "disabled" } });
  account.controls.hasHistory = false;
  const payment = newPayment();
  await app.deliver(source, paymentNotification(payment));
  payment.amount = 14_000;
  app.clock.advance(2 * 24 * HOUR_MS);
  const report = await app.reconcile(source);
  expect(report.found).toEqual([`amount_differs ${payment.id}`]);
  expect(JSON.stringify(report)).toMatch(/they need the transaction history/);
});

test("its export needs no mapping, and a row whose unit or meaning is in doubt is not guessed", async () => {
  const header =
    '"Id transakcji";"Id sesji";"Data i czas wpłaty";"Waluta";"Kwota";"Prowizja";"Kwota bez prowizji";"Status"';
  async function read(amounts, settings = {}) {
    const rows = amounts.map(
      (each, index) => `${["700", "701,0", "702"][index]};order-${index};2026-12-01 12:00:00;PLN;${each};wykonane`,
    );
    return (await readEveryRow([header, ...rows].join("\n"), { provider: "przelewy24", settings })).map(briefly);
  }
  expect(await read(["150,00;2,85;147,15", "20;0,38;20", "-40,00;0;-40,00"])).toEqual([
    "payment 700 150 PLN fee 2.85",
    "payment 701 20 PLN",
    expect.stringMatching(/^unknown: It is not a payment/),
  ]);
  expect(await read(["15000;285;14715"])).toEqual([expect.stringMatching(/may be grosze/)]);
  expect(await read(["15000;285;14715"], { exportInGrosze: true })).toEqual(["payment 700 150 PLN fee 2.85"]);
});

test("one payment that a wrong CRC key rejects reaches a person, and is verified once the key is mended", async () => {
  const { app, source, newPayment, wait } = await start();
  await app.api("PATCH", `/sources/${source.slug}`, { secret: "mistyped", overlapHours: 0 });
  expect((await app.send(source, paymentNotification(newPayment()))).status).toBe(401);
  await wait(5 * MINUTE_MS);
  await app.work();
  expect(await app.openExceptions(source)).toMatchObject([{ kind: "source_rejecting", amount: "150.00" }]);

  await app.api("PATCH", `/sources/${source.slug}`, { secret: source.secret });
  await app.api("POST", `/sources/${source.slug}/readmit`, { reason: "The key was mistyped." });
  await wait(SECOND_MS);
  expect(await app.balances(source)).toEqual(["PLN 150.00 received"]);
});

test("a payout's charge is a fee where its contents bear it out, and is raised where they leave it open", async () => {
  const { app, source, account, newPayment } = await start();
  const terms = { withheld: [9500, 300], sum: [9800, 10_000], odd: [9000, 500] };
  const payouts = Object.values(terms).map(([amount, charge], index) => {
    return { object: "batch", id: `7${index}`, amount, charge, currency: "PLN", created: AT.getTime() };
  });
  for (const { id } of payouts)
    await app.deliver(source, paymentNotification(newPayment(10_000, { fee: 200, batchId: id })));
  account.objects.push(...payouts);
  app.clock.advance(2 * 24 * HOUR_MS);
  const fees = async () => [...(await app.sql`select amount::float8 from movements where kind = 'fee' order by 1`)];
  const unclear = () => app.list("/exceptions", { status: "open", kind: "charge_unclear" });
  for (let pull = 0; pull < 2; pull++) {
    expect((await app.reconcile(source)).found).toEqual([]);
    expect([await fees(), await unclear()]).toMatchObject([[{ amount: 3 }], [{ amount: "5.00" }]]);
  }
  const [{ id }] = await unclear();
  await app.api("POST", `/exceptions/${id}/adjust`, { kind: "adjustment", ...GROUNDS });
  await app.reconcile(source);
  const { results } = await verify(app.ctx, undefined, { rests: false });
  expect([await unclear(), results.flatMap(({ findings }) => findings)]).toEqual([[], []]);

  payouts[2].charge = 800;
  app.clock.advance(HOUR_MS);
  await app.reconcile(source);
  expect([await fees(), await unclear()]).toEqual([[{ amount: 3 }, { amount: 8 }], []]);
  expect([...(await app.sql`select standing::float8 from decisions`)]).toEqual([{ standing: 0 }]);
});

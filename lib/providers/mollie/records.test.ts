import { expect, test } from "vitest";
import { connectSource } from "@/testing/fake-account";
import { serve } from "@/testing/loopback";
import { DAY, NOON, NOW, startReconciling } from "@/testing/reconciliation";
import { MOLLIE_KEYS, mollieAccount, mollieError } from "@/tools/fake-providers/mollie";
import { mollieRecords } from "./records";
import { mollieCall, mollieEvent, molliePart, molliePayment, money } from "./samples";

const AT = new Date(NOON);
const RANGE = { from: new Date(DAY.from), to: new Date(DAY.to) };
const payoutOf = (value, fields = {}) => ({
  object: "payout",
  id: "payout_1",
  amount: money(value),
  status: "completed",
  createdAt: NOON,
  ...fields,
});

async function connect(objects, credentials = {}) {
  const account = mollieAccount();
  account.objects.push(...objects);
  const pauses = [];
  const pause = async (ms) => void pauses.push(ms);
  const given = {
    baseUrl: await serve(account.listener),
    mode: "live",
    settings: {},
    fetch,
    now: () => new Date(NOW),
    pause,
  };
  const access = { ...given, ...account.credentials, ...credentials };
  async function pull() {
    const records = [];
    for await (const page of mollieRecords.list(access, RANGE)) records.push(...page);
    return records;
  }
  return { account, access, pauses, pull };
}

test("a pull pages back past the range and no further, waits out a rate limit, and never ends short", async () => {
  const many = (count, at) => Array.from({ length: count }, () => molliePayment("1.00", {}, new Date(at)));
  const paidLate = molliePayment("2.00", { paidAt: NOON }, new Date("2026-11-25"));
  const objects = [...many(260, NOON), paidLate, ...many(600, "2026-10-01")];
  const { account, pauses, pull } = await connect(objects, { key: MOLLIE_KEYS.live, pointId: null });
  account.api.interfere = (_, number) =>
    number === 4 ? mollieError(429, "Slow down.", { "retry-after": "7" }) : undefined;
  expect(await pull()).toHaveLength(261);
  expect(pauses).toContain(7000);
  expect(account.api.calls.filter(({ pathname }) => pathname === "/payments")).toHaveLength(3);

  account.api.interfere = ({ searchParams }) => (searchParams.has("from") ? "drop" : undefined);
  await expect(pull()).rejects.toThrow(/Mollie could not be reached/);
});

test("a payout says what its settlement carried, and the balance is read as it stood", async () => {
  const paid = molliePayment("60.00", { fee: "0.29", settlementId: "stl_1", settlementAmount: money("60.00") }, AT);
  const costs = [{ amountGross: money("0.2900") }];
  const settlement = {
    ...payoutOf("59.71"),
    object: "settlement",
    id: "stl_1",
    status: "paidout",
    reference: "1234.2612.01",
  };
  const later = molliePayment("7.00", {}, new Date(NOW));
  const kept = molliePayment("5.00", {}, AT);
  const { access, pull } = await connect([
    paid,
    kept,
    later,
    payoutOf("59.71"),
    { ...settlement, periods: { 2026: { 12: { costs } } } },
  ]);
  expect((await pull()).flatMap(({ reading }) => reading.movements ?? [])).toMatchObject([
    {
      kind: "payout",
      amount: "59.71",
      payout: {
        status: "paid",
        bankReference: "1234.2612.01",
        items: [
          { payment: paid.id, amount: "60" },
          { kind: "fee", amount: "-0.29" },
        ],
      },
    },
  ]);
  expect(await mollieRecords.balance(access, RANGE.to)).toEqual({ EUR: "5" });
  expect(await mollieRecords.balance(access)).toEqual({ EUR: "12" });
});

test("a pull finds what was lost, and then the books hold what Mollie's balance does", async () => {
  const app = await startReconciling();
  const { source, account } = await connectSource(app, "mollie");
  const [heard, lost] = [molliePayment("60.00", { fee: "0.29" }, AT), molliePayment("25.00", { fee: "0.29" }, AT)];
  const dollars = molliePayment("", { amount: money("11.00", "USD"), settlementAmount: money("10.00") }, AT);
  const others = molliePayment("9.00", { profileId: "pfl_other", status: "open" }, AT);
  account.objects.push(heard, lost, dollars, others, payoutOf("30.00"));
  await app.deliver(
    source,
    mollieCall(heard),
    mollieCall(others),
    mollieEvent("payment.paid", dollars, { simple: true }),
  );
  expect(await app.list("/rejections")).toMatchObject([
    { cause: expect.stringMatching(/another of the organization's profiles/) },
  ]);
  account.objects.push(molliePart("refund", heard, "15.00", { status: "refunded", fee: "0.25" }, AT));

  const report = await app.reconcile(source);
  expect(report.found).toEqual([`missing_here ${lost.id}`, `refund_differs ${heard.id}`]);
  await app.apply(...report.gaps);
  expect((await app.reconcile(source)).gaps.filter(({ status }) => status === "open")).toEqual([]);
  expect(await app.balances(source)).toEqual(["EUR 85.00 received, 15.00 refunded, 0.83 fees", "USD 11.00 received"]);
  const held = await app.sql`
    select currency, sum(case when debit = 'provider_balance' then amount else -amount end)::float8 as amount
    from transfers where source_id = ${source.id} group by currency order by currency`;
  expect([...held]).toEqual([
    { currency: "EUR", amount: 49.17 },
    { currency: "USD", amount: 0 },
  ]);
});

test("with an API key the fees come from the export, and a pull does not miss them", async () => {
  const app = await startReconciling();
  const { source, account, api } = await connectSource(app, "mollie");
  await app.api("PATCH", `/sources/${source.slug}`, { api: { ...api, key: MOLLIE_KEYS.live, pointId: null } });
  const payment = molliePayment("60.00", { fee: "0.29" }, AT);
  const refund = molliePart("refund", payment, "15.00", { status: "refunded" }, AT);
  account.objects.push(payment, refund);
  await app.deliver(source, mollieCall(payment));
  const file = `Date,Currency,Amount,Status,ID,Description,Settlement amount
2026-12-01 12:00:00,EUR,60.00,paidout,${payment.id},Order,60.00
2026-12-01 12:00:00,EUR,-15.00,refunded,${refund.id},Order,-15.00
2026-12-01 13:00:00,EUR,-0.35,,,Withheld fees MOL-1,-0.35`;
  expect(await app.reconcile(source, file)).toMatchObject({ status: "done", found: [] });
  const pulled = await app.reconcile(source);
  expect(pulled).toMatchObject({ status: "done", found: [] });
  expect(JSON.stringify(pulled)).toMatch(/an API key cannot read them/);
});

test.each(["an API key", "an access token"])(
  "with %s, a month does not close unasked before its fees are read",
  async (key) => {
    const app = await startReconciling();
    const { source, account, api } = await connectSource(app, "mollie");
    const payment = molliePayment("60.00", { fee: "0.29" }, AT);
    account.objects.push(payment);
    await app.deliver(source, mollieCall(payment));
    const payments = `Date,Currency,Amount,Status,ID,Description,Settlement amount
2026-12-01 12:00:00,EUR,60.00,paidout,${payment.id},Order,60.00`;
    const settlement = `${payments}\n2026-12-01 13:00:00,EUR,-0.35,,,Withheld fees MOL-1,-0.35`;
    const [withoutFees, withFees] =
      key === "an API key" ? [[undefined, payments], settlement] : [[settlement], undefined];
    if (withFees)
      await app.api("PATCH", `/sources/${source.slug}`, { api: { ...api, key: MOLLIE_KEYS.live, pointId: null } });
    await app.api("PATCH", `/sources/${source.slug}/reconciliation`, { daily: false });
    app.clock.set("2027-01-02T12:00:00Z");
    const blockers = async () =>
      (await app.api("GET", "/months/2026-12")).blockers.filter(({ kind }) => kind === "unread_fees");
    for (const file of withoutFees) {
      await app.reconcile(source, file);
      expect(await blockers()).toMatchObject([{ waivable: true, text: expect.stringContaining("2026-12-01") }]);
    }
    await app.reconcile(source, withFees);
    expect(await blockers()).toEqual([]);
  },
);

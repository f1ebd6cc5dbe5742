import { Readable } from "node:stream";
import { expect, test } from "vitest";
import { beatForIntake } from "@/lib/finance/reconciliation/outages/notice";
import { DAY_MS, HOUR_MS, later } from "@/lib/kernel/durations";
import { tellStories, totalsOf } from "@/lib/oversight/samples/stories";
import { startDeciding } from "@/testing/decisions";
import { connectSource } from "@/testing/fake-account";
import { serve } from "@/testing/loopback";
import { NOON, NOW, startReconciling } from "@/testing/reconciliation";
import { paypalAccount } from "@/tools/fake-providers/paypal";
import { paypalApi } from "./api";
import { paypalRecords } from "./records";
import { paypalPayment, paypalRecord, paypalRow } from "./sample-objects";
import { paypalEvent } from "./samples";
import { paypalTeller } from "./teller";

const noon = new Date(NOON);
const sale = (id, at = noon) => paypalPayment(10_000, "EUR", { id, fee: 350, at });
const row = (id, code, gross, fields = {}) => paypalRow({ id, code, gross, currency: "EUR", at: noon, ...fields });

/** The fake, and access to it on a clock that each pause moves on. */
async function connect() {
  let time = Date.parse(NOW);
  const now = () => new Date(time);
  const account = paypalAccount({ now });
  async function pause(ms) {
    time += ms;
  }
  const access = { ...account.credentials, baseUrl: await serve(account.listener), mode: "live", fetch, now, pause };
  const pull = async (from = later(noon, -HOUR_MS), to = later(noon, HOUR_MS)) =>
    (await Readable.from(paypalRecords.list(access, { from, to })).toArray()).flat();
  const callsTo = (end) => account.calls.filter(({ pathname }) => pathname.endsWith(end)).length;
  return { account, access, pull, pause, callsTo };
}

test("a pull gets every row once through pages, month-long windows, halved ranges and a rate limit", async () => {
  const { account, pull, callsTo } = await connect();
  const sales = Array.from({ length: 40 }, (_, day) => sale(`P${day}`, later(noon, -2 * day * DAY_MS)));
  const disputes = sales
    .slice(0, 5)
    .map((one) => paypalRecord("dispute", `D${one.id}`, one.dispute(`D${one.id}`, noon)));
  account.objects.push(...sales.map((one) => one.row()), ...disputes);
  Object.assign(account.terms, { maxRows: 9, maxPageSize: 3, callsPerMinute: 10 });
  const records = await pull(later(noon, -78 * DAY_MS));
  const idsOf = (type) =>
    records
      .filter((one) => one.type === type)
      .map(({ reading }) => reading.payment.id)
      .sort();
  expect(idsOf("record.transaction")).toEqual(sales.map(({ id }) => id).sort());
  expect(idsOf("record.dispute")).toEqual(["P0", "P1", "P2", "P3", "P4"]);
  expect(callsTo("/token")).toBe(1);
});

test("a token is used until it runs out or is refused, and a failure names its cause", async () => {
  const { account, access, pull, pause, callsTo } = await connect();
  await pull();
  await pull();
  expect(callsTo("/token")).toBe(1);
  await pause(10 * HOUR_MS);
  await pull();
  account.revokeTokens();
  await pull();
  expect(callsTo("/token")).toBe(3);

  expect(await paypalApi.test(access)).toEqual([]);
  await expect(paypalApi.test({ ...access, key: "wrong" })).rejects.toThrow(/401: Client Authentication failed/);
  account.terms.features = ["disputes"];
  expect(await paypalApi.test(access)).toEqual([expect.stringMatching(/Transaction search/)]);
  await expect(pull()).rejects.toThrow(/Transaction search/);
});

test("a search or a balance that is further behind than PayPal says is refused, and not taken for empty", async () => {
  const { account, access, pull } = await connect();
  account.objects.push(sale("P").row(), row("W", "T0400", -5000, { at: later(noon, HOUR_MS) }));
  expect(await paypalRecords.balance(access, later(noon, HOUR_MS))).toEqual({ EUR: "96.5" });
  expect(await paypalRecords.balance(access)).toEqual({ EUR: "46.5" });
  expect(await pull(later(access.now(), -HOUR_MS), access.now())).toEqual([]);
  for (const behindMs of [2 * DAY_MS, 3 * DAY_MS]) {
    account.terms.lagMs = behindMs;
    await expect(pull()).rejects.toThrow(/has nothing after/);
    await expect(paypalRecords.balance(access, later(noon, HOUR_MS))).rejects.toThrow(/Try again later/);
  }
});

test("whatever was lost, a pull brings the books to PayPal's, and the late notifications change nothing", async () => {
  const app = await startReconciling();
  const { source, account, address } = await connectSource(app, "paypal");
  const { endings } = paypalTeller;
  const stories = tellStories({
    provider: "paypal",
    seed: 1,
    count: endings.length * 3,
    endings,
    from: noon,
    to: later(noon, HOUR_MS),
  });
  account.objects.push(...stories.flatMap((story) => story.records().objects));
  // Of a third all is heard, of a third all but the last, and of a third nothing.
  const heard = stories.flatMap(({ notifications }, index) =>
    notifications.slice(0, [Infinity, -1, 0][Math.floor(index / endings.length)]),
  );
  await app.deliver(source, ...heard.map(address));

  const run = await app.reconcile(source);
  expect(run.found.map((gap) => gap.split(" ")[0])).toEqual([
    "dispute_differs",
    ...Array(6).fill("missing_here"),
    "refund_differs",
    "refund_differs",
  ]);
  await app.apply(...run.gaps);
  const balances = () => app.list(`/sources/${source.slug}/balances`);
  expect(await balances()).toMatchObject(totalsOf(stories));
  await app.deliver(source, ...stories.flatMap(({ notifications }) => notifications).map(address));
  expect(await balances()).toMatchObject(totalsOf(stories));
  expect((await app.reconcile(source)).found).toEqual([]);
  const { id } = await app.api("POST", "/verifications");
  await app.work();
  expect(await app.api("GET", `/verifications/${id}`)).toMatchObject({ status: "passed" });
});

test("a pull books what no notification tells, follows a row to its payment, and agrees with the month's balance", async () => {
  const app = await startReconciling();
  const { source, account, address } = await connectSource(app, "paypal");
  const before = later(noon, -10 * DAY_MS);
  const [old, unknown] = [sale("OLD", before), sale("UNKNOWN", before)];
  await app.deliver(
    source,
    address(paypalEvent("PAYMENT.CAPTURE.COMPLETED", old.capture())),
    address(paypalEvent("PAYMENT.CAPTURE.REVERSED", old.refund("CB", 10_000, later(before, DAY_MS)))),
  );
  account.objects.push(
    ...[
      old.row(),
      old.partRow("T1201", "CB", -10_000, later(before, DAY_MS)),
      row("UNDONE", "T1202", 10_000, { referenceId: "CB" }),
    ],
    ...[unknown.row(), unknown.partRow("T1107", "R", -1000, noon)],
    ...[
      row("BOUGHT", "T0006", -2000),
      row("BACK", "T1107", 500, { referenceId: "BOUGHT" }),
      row("FEE", "T0106", -1600),
    ],
    ...[
      row("HOLD", "T1110", -700, { status: "P" }),
      row("W1", "T0400", -3000),
      row("W2", "T0400", -4000, { status: "D" }),
    ],
    row("W2BACK", "T1101", 4000, { referenceId: "W2" }),
  );
  const run = await app.reconcile(source);
  expect(run.found).toEqual(["dispute_differs OLD", "missing_here UNKNOWN"]);
  await app.apply(...run.gaps);
  expect(await app.balances(source)).toEqual(["EUR 200.00 received, 10.00 refunded, 23.00 fees"]);
  const payouts = await app.list("/payouts", { source: source.slug });
  expect(payouts.map(({ externalId, status }) => `${externalId} ${status}`).sort()).toEqual([
    expect.stringMatching(/^W1 (in_transit|paid)/),
    "W2 failed",
  ]);

  app.clock.set("2027-01-02T00:00:00Z");
  await app.api("POST", "/months/2026-12/provider-balances/pull", { source: source.slug });
  const [{ pulled }] = await app.sql`select amount::text as pulled from provider_figures`;
  const [{ booked }] = await app.sql`
    select sum(case when debit = 'provider_balance' then amount else -amount end)::text as booked
    from transfers where 'provider_balance' in (debit, credit)`;
  expect([Number(pulled), Number(booked)]).toEqual([115, 115]);
});

test("the daily pull waits for the search, and a pull of the last hours does not count as checking them", async () => {
  const app = await startReconciling({ now: NOON });
  const { source } = await connectSource(app, "paypal");
  app.clock.set("2026-12-02T02:00:00Z");
  await app.work();
  expect(await app.list("/reconciliations")).toEqual([]);
  const early = await app.reconcile(source);
  expect(early.summary.notes).toEqual([expect.stringMatching(/may not yet list what happened after/)]);
  const state = async () =>
    (await app.list(`/sources/${source.slug}/calendar`, { first: "2026-12-01", last: "2026-12-01" }))[0].state;
  expect(await state()).toBe("never_checked");
  app.clock.set("2026-12-02T04:01:00Z");
  await app.work();
  await app.work();
  expect(await state()).toBe("clean");
});

test("after an outage PayPal is pulled once its search has caught up, and PayU is also asked for a statement", async () => {
  const app = await startReconciling({ now: "2026-12-01T01:00:00Z" });
  const [{ source, account }, payu] = [await connectSource(app, "paypal"), await connectSource(app, "payu")];
  for (const { slug } of [source, payu.source])
    await app.api("PATCH", `/sources/${slug}/reconciliation`, { daily: false });
  const open = sale("LOST").dispute("PP-D-1", noon);
  account.objects.push(sale("LOST").row(), paypalRecord("dispute", open.dispute_id, open));
  for (const at of ["01:00", "13:00", "13:01"]) {
    app.clock.set(`2026-12-01T${at}:00Z`);
    await beatForIntake(app.ctx);
  }
  await app.settle();
  expect(await app.list("/reconciliations")).toMatchObject([{ source: payu.source.slug }]);
  const asked = expect.objectContaining({ kind: "file_needed", cause: expect.stringMatching(/PayU cannot list/) });
  expect(await app.openExceptions(payu.source)).toContainEqual(asked);

  app.clock.advance(3 * HOUR_MS);
  await app.settle();
  await app.apply(...(await app.list("/gaps", { source: source.slug })));
  expect(await app.list("/disputes")).toMatchObject([{ externalId: "PP-D-1", status: "needs_response" }]);
});

test.each(["before", "after"])(
  "a row under another id than the event that came %s it raises its amount",
  async (when) => {
    const app = await startDeciding();
    const { source, account, address } = await connectSource(app, "paypal");
    const paid = (id, reference, at = noon) => paypalPayment(10_000, "EUR", { id, reference, at });
    const completed = (one) => address(paypalEvent("PAYMENT.CAPTURE.COMPLETED", one.capture()));
    const [heard, renamed] = [paid("CAPTURE", "order-1"), paid("ROW", "order-1")];
    const lost = [paid("OTHER", "order-2"), paid("LATER", undefined, later(noon, HOUR_MS))];
    account.objects.push(
      paypalRecord("capture", heard.id, heard.capture()),
      ...[renamed, ...lost].map((one) => one.row()),
    );
    if (when === "before") await app.deliver(source, completed(heard));
    await app.apply(...(await app.reconcile(source)).gaps);
    if (when === "after") await app.deliver(source, completed(heard));
    async function open() {
      await app.work();
      return (await app.openExceptions(source)).filter(({ kind }) => kind.startsWith("pa"));
    }
    const [unclear, ...others] = await open();
    expect([unclear.kind, unclear.amount, others]).toEqual(["payment_unclear", "100.00", []]);
    expect(unclear.cause).toMatch(/^ROW .* CAPTURE /);
    await app.adjust({}, { kind: "payment_unclear" });
    await app.reverse({ kind: "adjustment" });
    await app.adjust({}, { kind: "payment_unclear" });
    await app.deliver(source, completed(heard));
    expect(await open()).toEqual([]);
    expect(await app.balanceOf("provider_balance")).toBe("300");
    await app.expectProof();

    // An event of its own shows that the customer did pay twice.
    await app.deliver(source, completed(renamed));
    expect((await open()).map(({ kind }) => kind)).toEqual(["paid_twice"]);
    expect(await app.balanceOf("provider_balance")).toBe("400");
    await app.expectProof();
  },
);

import { expect, test } from "vitest";
import { paymenticRefund } from "@/lib/providers/paymentic/samples";
import { tellStories, totalsOf } from "@/lib/oversight/samples/stories";
import { csv, DAY, HEADER, NOON, notified, row, startReconciling, statementForm } from "@/testing/reconciliation";
import { carryOutNext } from "./execution/carry-out";

const refund = (id, amount, at = NOON) => paymenticRefund(id, `R-${id}`, "DONE", amount, { at: new Date(at) });
const detailed = (...rows) => [`${HEADER},refunded,fee`, ...rows].join("\n");

test("a file shows every kind of gap, and they add up to the difference between the totals", async () => {
  const app = await startReconciling();
  const source = await app.addSource();
  await app.deliver(
    source,
    ...["SAME", "AMOUNT", "CURRENCY", "UNPAID", "REFUND", "TWICE", "ONLY-HERE"].map((id) => notified(id)),
    notified("STATUS", "10.00", { status: "PENDING" }),
    notified("FEE", "10.00", { commission: "0.20" }),
  );
  const run = await app.reconcile(
    source,
    detailed(
      ...[row("SAME"), row("AMOUNT", "12.50"), row("CURRENCY", "10.00", { currency: "EUR" }), row("STATUS")],
      ...[row("UNPAID", "10.00", { status: "failed" }), row("TWICE"), row("TWICE"), row("ONLY-THERE", "7.00")],
      ...[`${row("REFUND")},4.00`, `${row("FEE")},,0.30`, row("ABANDONED", "3.00", { status: "pending" })],
    ),
  );
  expect(run.found).toEqual([
    ...["amount_differs AMOUNT", "currency_differs CURRENCY", "fee_differs FEE", "listed_twice TWICE"],
    ...["missing_at_provider ONLY-HERE", "missing_here ONLY-THERE", "refund_differs REFUND"],
    ...["status_differs STATUS", "status_differs UNPAID"],
  ]);
  const [euros, zlotys] = run.summary.totals;
  expect(euros).toMatchObject({ difference: "10.00", explained: [{ reason: "currency_differs", amount: "10.00" }] });
  expect(zlotys).toMatchObject({
    official: { count: 8, paid: "79.50", refunded: "4.00", net: "75.50" },
    ours: { count: 8, net: "80.00" },
    difference: "-4.50",
  });
  expect(zlotys.explained.reduce((sum, { amount }) => sum + Number(amount), 0)).toBe(-4.5);

  expect(await app.api("POST", "/gaps/apply", { reconciliationId: run.id, reason: "checked" })).toMatchObject({
    count: 6,
  });
  await app.settle();
  const open = await app.list("/gaps", { status: "open" });
  expect(open.map(({ externalId }) => externalId).sort()).toEqual(["ONLY-HERE", "TWICE", "UNPAID"]);
  expect(await app.openExceptions(source)).toHaveLength(3);
  expect(await app.balances(source)).toEqual(["EUR 10.00 received", "PLN 89.50 received, 4.00 refunded, 0.30 fees"]);
});

test("a late notification doubles nothing that a row booked", async () => {
  const app = await startReconciling();
  const source = await app.addSource();
  await app.apply(...(await app.reconcile(source, detailed(`${row("A")},4.00,0.19`))).gaps);
  app.clock.advance(60_000);
  await app.deliver(
    source,
    notified("A", "10.00", { commission: "0.19", at: app.clock.now() }),
    refund("A", "4.00", app.clock.now()),
  );
  expect(await app.balances(source)).toEqual(["PLN 10.00 received, 4.00 refunded, 0.19 fees"]);
  expect(await app.openExceptions(source)).toEqual([]);
});

test.each(["paymentic", "stripe", "adyen"])(
  "%s: a statement fills in for lost notifications, and they may still come",
  async (provider) => {
    const app = await startReconciling();
    const source = await app.addSource(provider);
    const endings = ["paid", "retried", "failed", "partly_refunded", "refunded"];
    const stories = tellStories({
      provider,
      seed: 5,
      count: 40,
      from: new Date(NOON),
      to: new Date("2026-12-01T13:00:00Z"),
      endings,
    });
    const arrived = (story, index) => story.notifications.slice(0, index % (story.notifications.length + 1));
    await app.deliver(source, ...stories.flatMap(arrived));
    const file = detailed(
      ...stories.map(
        ({ externalId, amount, currency, status, refunded }) =>
          `${row(externalId, amount, { currency, status })},${refunded}`,
      ),
    );
    const days = { to: "2026-12-04" };
    const run = await app.reconcile(source, file, days);
    expect(run.gaps.length).toBeGreaterThan(5);
    await app.api("POST", "/gaps/apply", { reconciliationId: run.id, reason: "checked" });
    await app.settle();
    await app.deliver(source, ...stories.flatMap(({ notifications }) => notifications));
    expect((await app.reconcile(source, file, days)).found).toEqual([]);
    expect(await app.list("/gaps", { status: "open" })).toEqual([]);
    expect((await app.api("GET", `/sources/${source.slug}/balances`)).data).toMatchObject(totalsOf(stories));
  },
);

test("what straddles the range's edge, or is still on its way, is no gap", async () => {
  const app = await startReconciling();
  const source = await app.addSource();
  const [before, after] = ["2026-11-30T23:59:00Z", "2026-12-02T00:01:00Z"];
  await app.deliver(
    source,
    ...[notified("BEGUN-BEFORE", "10.00", { status: "PENDING", at: before }), notified("BEGUN-BEFORE")],
    ...[notified("PAID-AFTER", "10.00", { status: "PENDING" }), notified("PAID-AFTER", "10.00", { at: after })],
    ...[notified("TOLD-AFTER", "10.00", { at: after }), notified("DATED-BEFORE")],
    ...[notified("REFUNDED-AFTER"), refund("REFUNDED-AFTER", "4.00", after)],
  );
  await app.send(source, notified("QUEUED"));
  const rows = [
    row("PAID-AFTER", "10.00", { status: "pending" }),
    row("TOLD-AFTER"),
    row("REFUNDED-AFTER"),
    row("QUEUED"),
  ];
  rows.push(row("DATED-BEFORE", "10.00", { at: before }), row("ANOTHER-DAY", "10.00", { at: after }));
  const { id } = await app.api(
    "POST",
    "/reconciliations",
    statementForm({ source: source.slug, ...DAY }, detailed(...rows)),
  );
  await carryOutNext(app.ctx, "file", new AbortController().signal);
  expect(await app.report(id)).toMatchObject({ status: "done", found: [] });

  const [young, old] = ["2026-12-03T11:55:01Z", "2026-12-03T11:54:59Z"];
  await app.deliver(source, notified("YOUNG-HERE", "10.00", { at: young }));
  const today = csv(row("YOUNG", "1.00", { at: young }), row("OLD", "1.00", { at: old }));
  expect((await app.reconcile(source, today, { from: "2026-12-03", to: "2026-12-10" })).found).toEqual([
    "missing_here OLD",
  ]);
});

test("a day is cut in the company's time zone, also when it has 25 hours", async () => {
  const app = await startReconciling();
  await app.sql`update company set time_zone = 'Europe/Warsaw'`;
  const source = await app.addSource();
  const times = { A: "2026-10-24T22:00:00Z", B: "2026-10-25T22:59:59Z", C: "2026-10-25T23:00:00Z" };
  await app.deliver(source, ...Object.entries(times).map(([id, at]) => notified(id, "10.00", { at })));
  const run = await app.reconcile(source, HEADER, { from: "2026-10-25", to: "2026-10-26" });
  expect(run).toMatchObject({ range: "2026-10-25", found: ["missing_at_provider A", "missing_at_provider B"] });
});

test("a gap is raised once, stays accepted until it changes, and heals or turns by itself", async () => {
  const app = await startReconciling();
  const source = await app.addSource();
  const file = csv(row("HEALS"), row("TURNS"), row("ACCEPTED"));
  const first = await app.reconcile(source, file);
  await app.api("POST", "/gaps/accept", {
    ids: [first.gap("ACCEPTED").id],
    reason: "a test payment",
    evidence: "ticket 7",
  });
  const second = await app.reconcile(source, file);
  expect(second.gaps.map(({ id }) => id)).toEqual(first.gaps.map(({ id }) => id));
  expect(second.openGaps).toBe(2);

  await app.deliver(source, notified("HEALS"), notified("TURNS", "9.00"));
  await app.settle();
  expect((await app.list("/gaps", { status: "open" })).map(({ kind }) => kind)).toEqual(["amount_differs"]);
  expect((await app.api("GET", `/gaps/${first.gap("HEALS").id}`)).exception.resolution).toBe("healed");

  const corrected = await app.reconcile(source, csv(row("HEALS"), row("TURNS", "9.00"), row("ACCEPTED", "11.00")));
  expect(corrected).toMatchObject({ found: ["missing_here ACCEPTED"], openGaps: 1 });
  expect(await app.openExceptions(source)).toHaveLength(1);
});

test("a row, and a fee that only a file states, are a person's word", async () => {
  const app = await startReconciling();
  const source = await app.addSource();
  const [support, finance] = [await app.addPerson("support"), await app.addPerson("finance")];
  await app.deliver(source, notified("KNOWN"));
  const file = detailed(`${row("KNOWN")},,0.25`, row("A"), row("B"));
  expect(
    (await support.call("POST", "/reconciliations", statementForm({ source: source.slug, ...DAY }, file))).status,
  ).toBe(403);
  const run = await app.reconcile(source, file);
  expect(run).toMatchObject({ found: ["missing_here A", "missing_here B"], bookings: "proposed" });

  const order = { reconciliationId: run.id, reason: "checked" };
  expect((await support.call("POST", "/gaps/apply", order)).status).toBe(403);
  const proposed = await app.api("POST", "/gaps/apply", order);
  expect(proposed).toMatchObject({ status: "pending", effect: [{ kind: "payment", amount: "20.00" }] });
  await app.settle();
  expect(await app.balances(source)).toEqual(["PLN 10.00 received"]);

  // What changes after it was proposed is not covered by the approval.
  app.clock.advance(1000);
  await app.reconcile(source, csv(row("KNOWN"), row("A"), row("B", "9000.00")));
  const approve = (id) => finance.call("POST", `/approvals/${id}/approve`, { reason: "seen" });
  expect((await approve(proposed.proposalId)).status).toBe(409);
  await approve((await app.api("POST", `/gaps/${run.gap("A").id}/apply`, { reason: "checked" })).proposalId);
  await approve((await app.sql`select id from proposals where kind = 'book_statement_fees'`)[0].id);
  await app.settle();
  expect(await app.balances(source)).toEqual(["PLN 20.00 received, 0.25 fees"]);
});

test("a refund that only a file lists is booked in full on its own day, beside those of other months", async () => {
  const app = await startReconciling({ now: "2027-02-10T12:00:00Z" });
  const source = await app.addSource();
  const paid = { at: "2026-11-02T12:00:00Z" };
  await app.deliver(
    source,
    ...["EARLIER", "LATER", "RESENT"].map((id) => notified(id, "100.00", paid)),
    refund("EARLIER", "30.00", "2026-11-20T12:00:00Z"),
    refund("LATER", "30.00", "2027-02-05T12:00:00Z"),
    refund("RESENT", "7.00", "2027-02-05T12:00:00Z"),
  );
  const back = (id, amount, day) => row(id, `-${amount}`, { at: `${day}T12:00:00Z` });
  const december = [
    csv(
      back("EARLIER", "10.00", "2026-12-28"),
      back("LATER", "50.00", "2026-12-29"),
      back("RESENT", "7.00", "2026-12-30"),
    ),
    { from: "2026-12-01", to: "2027-01-01" },
  ] as const;
  const january = [csv(back("EARLIER", "5.00", "2027-01-15")), { from: "2027-01-01", to: "2027-02-01" }] as const;

  const run = await app.reconcile(source, ...december);
  expect(run.found).toEqual(["refund_differs EARLIER", "refund_differs LATER"]);
  await app.apply(...run.gaps);
  await app.apply(...(await app.reconcile(source, ...january)).gaps);
  for (const statement of [december, january]) expect((await app.reconcile(source, ...statement)).found).toEqual([]);
  const refundsIn = async (month) => (await app.list(`/months/${month}/provider-balances`))[0].refunds;
  expect(await Promise.all(["2026-12", "2027-01", "2027-02"].map(refundsIn))).toEqual(["60.00", "5.00", "37.00"]);
  expect(await app.openExceptions(source)).toEqual([]);
});

import { expect, test } from "vitest";
import { transaction } from "@/lib/kernel/context";
import { DAY_MS, HOUR_MS } from "@/lib/kernel/durations";
import { foldLedgerTotals } from "@/lib/registers/ledger/duties";
import { postTransfers } from "@/lib/registers/ledger/post";
import { GROUNDS, heal, openExceptions, raise } from "@/testing/exceptions";
import { startInWarsaw } from "@/testing/months";

test("under every filter and page size, the journal gives what a plain query gives", async () => {
  const app = await startInWarsaw("2026-11-10T12:00:00Z");
  const sources = [
    await app.addSource("paymentic", { slug: "one" }),
    await app.addSource("paymentic", { slug: "two" }),
  ];
  const drafts = Array.from({ length: 150 }, (_, n) => ({
    key: `t${n}`,
    kind: n % 29 === 0 ? "payout" : ["payment", "fee", "refund"][n % 3],
    mode: n % 11 === 0 ? "test" : "live",
    sourceId: sources[n % 2].id,
    currency: n % 7 === 0 ? "EUR" : "PLN",
    amount: n % 13 === 0 ? -5n : 5n,
    // Many share an instant, and some fall on midnight.
    effectiveAt: new Date(Date.parse("2026-10-20T22:00:00Z") + ((n * 37) % 50) * 6 * HOUR_MS),
  }));
  await transaction(app.ctx, (tx) => postTransfers(tx, drafts.slice(0, 100)));
  await foldLedgerTotals(app.ctx);
  await transaction(app.ctx, (tx) => postTransfers(tx, drafts.slice(100)));

  const { sql } = app;
  const day = sql`(effective_at at time zone 'Europe/Warsaw')::date`;
  for (const [filter, where] of [
    [{}, sql`true`],
    [{ kind: "payout" }, sql`kind = 'payout'`],
    [{ account: "fees", source: "two" }, sql`kind = 'fee' and source_id = ${sources[1].id}`],
    [{ currency: "eur", last: "2026-10-28" }, sql`currency = 'EUR' and ${day} <= '2026-10-28'`],
    [{ first: "2026-10-25", last: "2026-10-26" }, sql`${day} between '2026-10-25' and '2026-10-26'`],
  ]) {
    const expected =
      await sql`select id from transfers where mode = 'live' and ${where} order by effective_at desc, id desc`;
    expect(expected.length).toBeGreaterThan(3);
    for (const limit of ["2", "11", "200"])
      expect((await app.list("/ledger/transfers", { ...filter, limit })).map(({ id }) => id)).toEqual(
        expected.map(({ id }) => id),
      );
  }
  for (const query of ["cursor=x", "first=31.12.2026", "belongsTo=0000-01"])
    expect((await app.call("GET", `/ledger/transfers?${query}`)).status).toBe(400);
});

test("open exceptions age by owner and amount, and closures are timed by the company's day", async () => {
  const app = await startInWarsaw("2026-12-01T12:00:00Z");
  const { id: sourceId } = await app.addSource();
  const colleague = await app.addPerson("finance");
  const open = (key, amount) =>
    raise(app, { key, kind: "over_refunded", cause: key, sourceId, amount, currency: "PLN" });
  const idOf = async (cause) => (await openExceptions(app)).find((each) => each.cause === cause).id;
  await open("old", 10_000_000n);
  app.clock.advance(30 * DAY_MS);
  for (const key of ["a", "b", "closed", "healed", "given"]) await open(key, 2_500_000n);
  await app.api("POST", `/exceptions/${await idOf("given")}/assign`, { ownerId: colleague.id });
  app.clock.advance(11 * HOUR_MS);
  await app.api("POST", `/exceptions/${await idOf("closed")}/close`, { resolution: "accepted", ...GROUNDS });
  await heal(app, "healed");

  const ageing = (await app.list("/exception-ageing")).map(({ owner, age, count, amount }) => [
    owner.id,
    age,
    count,
    amount,
  ]);
  expect(ageing.toSorted()).toEqual(
    [
      [app.adminId, "under_1_day", 2, "5.00"],
      [app.adminId, "over_30_days", 1, "10.00"],
      [colleague.id, "under_1_day", 1, "2.50"],
    ].toSorted(),
  );
  expect(await app.list("/exception-closing-times", { days: "2" })).toMatchObject([
    { day: "2026-12-31", closed: 0, meanSeconds: null },
    { day: "2027-01-01", closed: 1, meanSeconds: 11 * 3600, healed: 1 },
  ]);
});

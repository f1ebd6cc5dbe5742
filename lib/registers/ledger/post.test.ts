import { expect, test } from "vitest";
import { transaction } from "@/lib/kernel/context";
import { paymenticPaid } from "@/lib/providers/paymentic/samples";
import { startApp } from "@/testing/app";
import { postTransfers } from "./post";

test("Postgres itself keeps the ledger append-only, and each key to one transfer", async () => {
  const app = await startApp();
  const source = await app.addSource();
  await app.deliver(source, paymenticPaid());
  for (const statement of [
    "update transfers set amount = 1",
    "delete from transfers",
    "truncate transfers cascade",
    "delete from audit_log",
    "update receipts set body = 'x'",
  ])
    await expect(app.sql.unsafe(statement)).rejects.toThrow("append-only");

  const [{ key }] = await app.sql`select key from transfers`;
  const again = {
    key,
    kind: "payment",
    mode: "live",
    sourceId: source.id,
    currency: "PLN",
    amount: 1n,
    effectiveAt: new Date(),
  };
  await expect(transaction(app.ctx, (tx) => postTransfers(tx, [again]))).rejects.toMatchObject({
    cause: { code: "23505" },
  });
});

test("what belongs to a closed month takes effect on the first open day, and says so", async () => {
  const app = await startApp();
  await app.sql`update company set closed_until = '2027-01-01T00:00:00Z'`;
  await app.deliver(await app.addSource(), paymenticPaid("10.00", {}, { at: new Date("2026-12-31T20:00:00Z") }));
  const [{ id }] = await app.list("/payments");
  expect((await app.api("GET", `/payments/${id}`)).transfers).toMatchObject([
    { effectiveAt: "2027-01-01T00:00:00.000Z", belongsAt: "2026-12-31T20:00:00.000Z" },
  ]);
});

test("days follow the company's time zone, through a clock change and when the zone is changed", async () => {
  const app = await startApp();
  const times = ["2026-10-24T22:00:00Z", "2026-10-25T22:59:59Z", "2026-10-25T23:00:00Z"];
  await app.deliver(await app.addSource(), ...times.map((time) => paymenticPaid("1.00", {}, { at: new Date(time) })));
  const days = async () =>
    Object.fromEntries(await app.sql`select day::text, sum(count)::int from ledger_totals group by 1`.values());
  expect(await days()).toEqual({ "2026-10-24": 1, "2026-10-25": 2 });
  await app.sql`update company set time_zone = 'Europe/Warsaw'`;
  expect(await days()).toEqual({ "2026-10-25": 2, "2026-10-26": 1 });
});

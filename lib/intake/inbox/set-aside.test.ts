import { sql } from "drizzle-orm";
import { expect, test } from "vitest";
import { lockedRecords, lockRecords } from "@/db/locks";
import { transaction } from "@/lib/kernel/context";
import { SECOND_MS } from "@/lib/kernel/durations";
import { paymenticPaid, paymenticRefund, paymenticTransaction } from "@/lib/providers/paymentic/samples";
import { startApp } from "@/testing/app";
import { addWallet } from "@/testing/wallets";

const STILL = { now: "2027-03-10T12:00:00Z", env: { QUITTANCE_LOG_LEVEL: "silent" } };

/** Another process takes locks, and keeps them for as long as `meanwhile` takes. */
const whileHeld = (app, lock, meanwhile) =>
  transaction(app.newContext(), async ({ db }) => {
    await db.execute(sql`set local idle_in_transaction_session_timeout = 0`);
    await lock(db);
    return meanwhile();
  });

test("notifications about a locked payment, name or invoice step aside, and lose no try", async () => {
  const app = await startApp(STILL);
  const source = await app.addSource();
  await app.api("POST", "/invoices", { reference: "held", amount: "10.00", currency: "PLN", mode: "live" });
  await app.deliver(
    source,
    paymenticTransaction("OLD", "PAID", "10.00"),
    paymenticTransaction("INVOICED", "PAID", "1.00", { externalReferenceId: "held" }),
  );
  const states = async () =>
    Object.fromEntries(await app.sql`select state, count(*)::int from notifications group by 1`.values());

  const lock = async (db) => {
    await db.execute(sql`select from payments where external_id = 'OLD' for update; select from invoices for update`);
    await lockRecords(db, [`payment:${source.id}:NEW`]);
  };
  await whileHeld(app, lock, async () => {
    const concerned = [
      paymenticRefund("OLD", "R", "DONE", "1.00"),
      // It does not name the invoice, and is found by halving.
      paymenticRefund("INVOICED", "R", "DONE", "1.00"),
      paymenticTransaction("NEW", "PAID", "10.00"),
      paymenticPaid("10.00", { externalReferenceId: "held" }),
    ];
    await app.deliver(source, ...concerned, ...Array.from({ length: 7 }, () => paymenticPaid()));
    expect(await states()).toEqual({ applied: 9, queued: 4 });
  });

  app.clock.advance(SECOND_MS);
  await app.drainInbox();
  expect(await states()).toEqual({ applied: 13 });
  expect(await app.sql`select distinct number, outcome from attempts`).toEqual([{ number: 1, outcome: "applied" }]);
});

test("a locked wallet holds up only its own debits, and a locked notification not even its repeat", async () => {
  const app = await startApp(STILL);
  const [source, held, free] = [await app.addSource(), await addWallet(app, "10"), await addWallet(app, "10")];
  const notification = paymenticPaid();
  await app.deliver(source, notification);
  const lock = (db) =>
    db.execute(sql.raw(`update notifications set tries = 0; select from wallets where id = '${held.id}' for update`));
  const { waiting } = await whileHeld(app, lock, async () => {
    const waiting = [held.post("debits", "1"), held.post("credits", "5")];
    const others = [free.post("debits", "1"), app.send(source, notification), app.send(source, paymenticPaid())];
    expect((await Promise.all(others)).map(({ status }) => status)).toEqual([200, 200, 200]);
    expect((await free.post("debits", "1")).status).toBe(200);
    return { waiting };
  });
  expect((await Promise.all(waiting)).map(({ status }) => status)).toEqual([200, 200]);
  expect([(await held.read()).balance, (await free.read()).balance]).toEqual(["14.00", "8.00"]);
});

test("records are locked in any number, without Postgres's shared memory, and leave nothing behind", async () => {
  const app = await startApp();
  const names = Array.from({ length: 50_000 }, (_, index) => `record ${index}`);
  await whileHeld(
    app,
    (db) => lockRecords(db, names).then(() => lockRecords(db, names.slice(0, 1))),
    async () => {
      expect(await lockedRecords(app.ctx.db, ["record 7", "another"])).toEqual(new Set(["record 7"]));
      const locks = await app.sql`
        select from pg_locks where database = (select oid from pg_database where datname = current_database())`;
      expect(locks.length).toBeLessThan(20);
    },
  );
  expect([await lockedRecords(app.ctx.db, ["record 7"]), await app.sql`select from record_locks`]).toEqual([
    new Set(),
    [],
  ]);
});

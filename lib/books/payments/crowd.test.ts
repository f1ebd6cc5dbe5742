import { expect, test } from "vitest";
import { MAX_BATCH_ROWS } from "@/lib/intake/inbox/claim";
import { processInbox } from "@/lib/intake/inbox/process";
import { paymenticRefund, paymenticTransaction } from "@/lib/oversight/samples/paymentic";
import { verify } from "@/lib/oversight/verification/run";
import { startApp } from "@/testing/app";
import { CROWD } from "./crowd";

test("a crowded payment is revised once a batch, and each transfer still names its own notification", async () => {
  const app = await startApp();
  const source = await app.addSource();
  const refunds = (from, count) =>
    Array.from({ length: count }, (_, index) =>
      paymenticRefund("T", `R${from + index}`, "DONE", `${from + index}.00`, { id: `N${from + index}` }),
    );
  const states = async () =>
    Object.fromEntries(await app.sql`select state, count(*)::int from notifications group by 1`.values());
  await app.deliver(source, ...refunds(1, CROWD + 10));
  expect(await states()).toEqual({ waiting: CROWD + 10 });

  await app.deliver(source, paymenticTransaction("T", "PAID", "90000.00", {}, { id: "paid" }));
  const [{ revision }] = await app.sql`select revision from payments`;
  const stale = [paymenticTransaction("T", "PENDING", "90000.00"), paymenticRefund("T", "R1", "DONE", "1.00")];
  await app.deliver(source, ...refunds(101, 100), ...stale);
  expect(await states()).toEqual({ applied: CROWD + 111, unchanged: 2 });
  expect(await app.sql`select revision, refunded::float from payments`).toEqual([
    { revision: revision + 1, refunded: 1830 + 15_050 },
  ]);
  const named = await app.sql`
    select from transfers join notifications on notifications.id = notification_id
    where kind = 'refund' and external_id = 'N' || amount::integer and amount > 100`;
  expect(named).toHaveLength(100);
  const { results } = await verify(app.ctx, undefined, { rests: false });
  expect(results.flatMap(({ findings }) => findings)).toEqual([]);
});

test("another source does not queue behind a crowd, whose batches grow, outlast a lock and gather what was set aside", async () => {
  const app = await startApp();
  const [crowded, other] = [await app.addSource(), await app.addSource()];
  await app.send(crowded, paymenticTransaction("T", "PAID", "90000.00"));
  const refund = (index) => paymenticRefund("T", `R${index}`, "DONE", "0.01");
  for (let sent = 0; sent < 1200; sent += 100)
    await Promise.all(Array.from({ length: 100 }, (_, index) => app.send(crowded, refund(sent + index))));
  await app.send(other, paymenticTransaction("U", "PAID", "1.00"));
  const queued = () => app.sql`select source_id, count(*)::int from notifications where state = 'queued' group by 1`;
  await processInbox(app.ctx);
  expect(await queued()).toEqual([{ source_id: crowded.id, count: 1201 - MAX_BATCH_ROWS }]);

  await app.sql.begin(async (anotherWorker) => {
    await anotherWorker`select from payments for update`;
    await processInbox(app.ctx);
  });
  expect(await queued()).toHaveLength(1);
  // These come back alone, and the batch that books them must not have shrunk.
  await app.sql`
    update notifications set lease_until = case when id in (select id from notifications where state = 'queued' limit 600)
      then null else due_at + interval '1 hour' end where state = 'queued'`;
  await processInbox(app.ctx);
  expect(await queued()).toEqual([{ source_id: crowded.id, count: 101 }]);
  await processInbox(app.ctx);
  expect(await queued()).toEqual([]);
});

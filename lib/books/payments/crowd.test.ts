import { expect, test } from "vitest";
import { MAX_BATCH_ROWS } from "@/lib/intake/inbox/claim";
import { processInbox } from "@/lib/intake/inbox/process";
import { paymenticRefund, paymenticTransaction } from "@/lib/providers/paymentic/samples";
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

test("no other payment queues behind a crowd, which any worker books in large batches once its lock is free", async () => {
  const app = await startApp();
  const [source, secondWorker] = [await app.addSource(), app.newContext()];
  await app.send(source, paymenticTransaction("T", "PAID", "90000.00"));
  const refund = (index) => paymenticRefund("T", `R${index}`, "DONE", "0.01");
  for (let sent = 0; sent < 1600; sent += 100)
    await Promise.all(Array.from({ length: 100 }, (_, index) => app.send(source, refund(sent + index))));
  await app.send(source, paymenticTransaction("U", "PAID", "1.00"));
  const booked = () => app.sql`select external_id, revision, refunded::float from payments order by 1`.values();
  await processInbox(app.ctx);
  const [[, revision]] = await booked();

  await app.sql.begin(async (busyWorker) => {
    await busyWorker`select from payments for update`;
    while (await processInbox(secondWorker));
  });
  expect(await booked()).toEqual([
    ["T", revision, (MAX_BATCH_ROWS - 1) / 100],
    ["U", 1, 0],
  ]);
  app.clock.advance(3000);
  while (await processInbox(secondWorker));
  expect((await booked())[0][2]).toBe(16);
  expect((await booked())[0][1]).toBeLessThanOrEqual(revision + 2);
  expect(await app.sql`select distinct state, attempts from notifications`).toEqual([
    { state: "applied", attempts: 1 },
  ]);
});

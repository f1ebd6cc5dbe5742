// The server's resident memory under a backlog, during an export, and when more comes than it can store.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { newTransactionId, paymenticPaid, paymenticTransaction } from "@/lib/providers/paymentic/samples";
import { openConnection } from "@/tools/scratch/connection";
import type { Scratch } from "@/tools/scratch/installation";
import { until } from "@/tools/scratch/until";
import { column, figure, inRounds, percentile, report, type Bench } from "./support/bench";
import { sendAll } from "./support/load";
import { peakMibDuring } from "./support/memory";
import { withScratch } from "./support/sides";
import { addShop, requestOf } from "./support/traffic";

const BACKLOG = 1_000_000;
const FLOOD_REQUESTS = 2000;
const FLOOD_BODY_BYTES = 256 * 1024;

/** One notification arrives with no worker running, and is copied with other ids. */
async function fillBacklog(scratch: Scratch, count: number): Promise<void> {
  const shop = await addShop(scratch, "paymentic");
  const server = await scratch.startServer({ QUITTANCE_WORKER: "off" });
  const transactionId = newTransactionId();
  await sendAll(scratch.port, [requestOf(shop, paymenticTransaction(transactionId, "PAID", "10.00"))], {
    connections: 1,
  });
  await server.stop();
  await scratch.sql`
    with copies as (
      select overlay(replace(id::text, '-', '') placing lpad(to_hex(n), 12, '0') from 21)::uuid as id, n
      from notifications, generate_series(2, ${count}::integer) n
    ), stored as (
      insert into notifications (id, source_id, external_id, type, origin, fingerprint, body_bytes, received_at, state, due_at)
      select copies.id, source_id, lpad(n::text, 26, '0'), type, origin, fingerprint, body_bytes, received_at, state, due_at
      from copies, notifications
    )
    insert into receipts (notification_id, id, source_id, kind, received_at, body)
    select copies.id, copies.id, source_id, kind, received_at,
      convert_to(replace(convert_from(body, 'utf8'), ${transactionId}, upper(left(md5(n::text), 17))), 'utf8')
    from copies, receipts`;
}

async function exportedLines({ url, key }: Scratch): Promise<number> {
  const reply = await fetch(`${url}/api/v1/exports/notifications`, { headers: { authorization: `Bearer ${key}` } });
  assert.ok(reply.ok && reply.body);
  let lines = 0;
  for await (const chunk of reply.body as unknown as AsyncIterable<Uint8Array>)
    for (let at = chunk.indexOf(10); at >= 0; at = chunk.indexOf(10, at + 1)) lines++;
  return lines;
}

/** Each part gets a new process. Both sizes work off the same number, so only the backlog's length differs. */
const peaks = (bench: Bench, count: number, workedOff: number) => () =>
  withScratch(bench, async (scratch) => {
    await fillBacklog(scratch, count);
    const worker = await scratch.startServer();
    const isBooked = async () =>
      (await scratch.sql`select from ledger_totals having sum(count) >= ${workedOff}`).length > 0;
    const backlogMib = await peakMibDuring(worker.pid, until("bookings", isBooked, { limitMs: 600_000, everyMs: 200 }));
    await worker.stop();

    const { pid } = await scratch.startServer({ QUITTANCE_WORKER: "off" });
    const started = performance.now();
    const lines = exportedLines(scratch);
    const exportMib = await peakMibDuring(pid, lines);
    // With the header and the control total.
    assert.equal(await lines, count + 2);
    return { backlogMib, exportMib, rowsPerSecond: (count * 1000) / (performance.now() - started) };
  });

/** The inbox is locked, as by a stalled database, while large requests keep coming. */
async function overload(scratch: Scratch): Promise<void> {
  const shop = await addShop(scratch, "paymentic");
  const { pid } = await scratch.startServer();
  const large = paymenticPaid("10.00", { padding: "x".repeat(FLOOD_BODY_BYTES) });
  const request = requestOf(shop, large);
  const held: Promise<unknown>[] = [];
  const refusalsMs: number[] = [];
  async function flood(): Promise<void> {
    for (let sent = 0; sent < FLOOD_REQUESTS; sent++) {
      const connection = openConnection(scratch.port);
      const sentAt = performance.now();
      const answered = connection.send(request).then(({ status }) => {
        if (status === 503) refusalsMs.push(performance.now() - sentAt);
        else assert.equal(status, 200);
        connection.close();
      });
      held.push(answered);
      await Promise.race([answered, sleep(2)]);
    }
    const { headers, body } = large(shop.secret);
    const reply = await fetch(`${scratch.url}/api/hooks/shop`, { method: "POST", headers, body: String(body) });
    assert.ok(reply.status === 503 && reply.headers.has("retry-after"));
  }
  const peakMib = await scratch.sql.begin(async (sql) => {
    await sql`lock table receipts`;
    return peakMibDuring(pid, flood());
  });
  await Promise.all(held);
  const [stored] = await scratch.sql`select count(*)::int from receipts`;
  assert.equal(stored?.count, FLOOD_REQUESTS - refusalsMs.length);
  console.log(
    `\nOverload: of ${FLOOD_REQUESTS} requests of 256 KiB, ${refusalsMs.length} got a 503 with a p99 of`,
    `${figure(percentile(refusalsMs, 0.99))} ms, and the others were stored. Peak memory ${figure(peakMib)} MiB.`,
  );
}

export async function run(bench: Bench): Promise<void> {
  const [many, few] = [bench.sized(BACKLOG), bench.sized(BACKLOG / 10)];
  const results = await inRounds(
    { rounds: 1 },
    { [many.toLocaleString("en")]: peaks(bench, many, few), [few.toLocaleString("en")]: peaks(bench, few, few) },
  );
  report(
    "Peak memory by the length of the backlog, MiB",
    column(results, ({ backlogMib }) => backlogMib),
  );
  report(
    "Peak memory by the rows of an export, MiB",
    column(results, ({ exportMib }) => exportMib),
  );
  report(
    "Rows exported per second",
    column(results, ({ rowsPerSecond }) => rowsPerSecond),
  );
  await withScratch(bench, overload);
}

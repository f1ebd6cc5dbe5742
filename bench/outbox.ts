// Deliveries to a loopback receiver, and a healthy endpoint's delay beside one that hangs.
import assert from "node:assert/strict";
import { once } from "node:events";
import { runMigrations } from "graphile-worker";
import { transaction } from "@/lib/kernel/context";
import { newId } from "@/lib/kernel/ids";
import { newTransactionId, paymenticPaid } from "@/lib/providers/paymentic/samples";
import { newSecret } from "@/lib/oversight/samples/samplers";
import { enqueueMessages, type MessageDraft } from "@/lib/registers/outbox/enqueue";
import { MAX_IN_FLIGHT } from "@/lib/registers/outbox/sending/pace";
import type { Scratch } from "@/tools/scratch/installation";
import { until } from "@/tools/scratch/until";
import { inRounds, median, report, type Bench } from "./support/bench";
import { addEndpoint, startReceiver } from "./support/receiver";
import { startBaseline, withScratch } from "./support/sides";

const MESSAGES = 40_000;
const TIMED_PAYMENTS = 150;
const WRITE_BATCH = 2000;

/** Every fourth message is the second about its payment, and must wait for the first. */
async function writeMessages({ ctx }: Scratch, count: number): Promise<void> {
  let subjectId = "";
  const drafts = Array.from({ length: count }, (_, index): MessageDraft => {
    const isRefund = index % 4 === 3;
    if (!isRefund) subjectId = newId(ctx.now());
    const amounts = { amount: "129.00", received: "129.00", refunded: isRefund ? "29.00" : "0.00", disputed: "0.00" };
    const ids = { id: subjectId, source: "shop", externalId: newTransactionId(), reference: `order-${index}` };
    const times = { createdAt: ctx.now(), paidAt: ctx.now() };
    const data = () => ({ ...ids, mode: "live", status: "paid", currency: "PLN", ...amounts, fees: [], ...times });
    return {
      type: isRefund ? "payment.refunded" : "payment.paid",
      mode: "live",
      subjectId,
      revision: isRefund ? 2 : 1,
      data,
    };
  });
  for (let from = 0; from < count; from += WRITE_BATCH)
    await transaction(ctx, (tx) => enqueueMessages(tx, drafts.slice(from, from + WRITE_BATCH), []));
}

/** Starts a sender on the messages that wait, and gives the table that it must empty. */
type Start = (scratch: Scratch, target: { url: string; secret: string }) => Promise<string>;

const quittance: Start = async (scratch) => {
  await scratch.startWorker();
  return "backlog";
};

const graphile =
  ({ keepAttempts }: { keepAttempts: boolean }): Start =>
  async (scratch, { url, secret }) => {
    await runMigrations({ connectionString: scratch.env.DATABASE_URL });
    await scratch.sql`
      select count(*) from graphile_worker.add_jobs(array(
        select ('deliver', json_build_object('id', id, 'body', body), null, null, null, null, null, null)::graphile_worker.job_spec
        from messages order by seq))`;
    await scratch.sql`analyze`;
    await startBaseline(scratch, "graphile-outbox", {
      RECEIVER_URL: url,
      SIGNING_SECRET: secret,
      KEEP_ATTEMPTS: keepAttempts ? "yes" : "",
    });
    return "graphile_worker._private_jobs";
  };

/** From the first request's arrival until the last result is stored. */
const deliveriesPerSecond =
  (bench: Bench, start: Start, { storesAttempts = true } = {}) =>
  () =>
    withScratch(bench, async (scratch) => {
      const count = bench.sized(MESSAGES);
      const { url, arrivals, close } = await startReceiver();
      const { secret } = await addEndpoint(scratch, url);
      await writeMessages(scratch, count);
      const queue = scratch.sql(await start(scratch, { url, secret: secret ?? "" }));
      await until("every message to arrive", () => arrivals.size === count, { limitMs: 600_000 });
      await until(
        "every result to be stored",
        async () => (await scratch.sql`select from ${queue} limit 1`).length === 0,
      );
      const [firstAt = NaN] = arrivals.values();
      const seconds = (performance.now() - firstAt) / 1000;
      close();
      const [stored] = await scratch.sql`select count(*)::int from message_attempts where status = 200`;
      assert.equal(stored?.count, storesAttempts ? count : 0);
      return count / seconds;
    });

/** The median time from a provider's notification to the message's arrival. */
const delayMs =
  (bench: Bench, { besideHanging }: { besideHanging: boolean }) =>
  () =>
    withScratch(bench, async (scratch) => {
      const [healthy, hanging] = [await startReceiver(), await startReceiver({ hangs: true })];
      if (besideHanging) {
        await addEndpoint(scratch, hanging.url);
        await writeMessages(scratch, bench.sized(MESSAGES));
      }
      await addEndpoint(scratch, healthy.url);
      await scratch.startServer();
      const secret = newSecret("paymentic");
      await scratch.client.sources.create({ slug: "shop", provider: "paymentic", mode: "live", secret });
      if (besideHanging) await until("requests to hang", () => hanging.arrivals.size >= MAX_IN_FLIGHT);
      const delays: number[] = [];
      while (delays.length < bench.sized(TIMED_PAYMENTS)) {
        const { headers, body } = paymenticPaid()(secret);
        const sentAt = performance.now();
        const arrived = once(healthy.server, "request").then(() => performance.now());
        const reply = await fetch(`${scratch.url}/api/hooks/shop`, {
          method: "POST",
          headers,
          body: String(body),
        });
        assert.ok(reply.ok, await reply.text());
        delays.push((await arrived) - sentAt);
      }
      for (const { close } of [healthy, hanging]) close();
      return median(delays);
    });

export async function run(bench: Bench): Promise<void> {
  report(
    "Outbox: deliveries per second",
    await inRounds(bench, {
      Quittance: deliveriesPerSecond(bench, quittance),
      "graphile-worker": deliveriesPerSecond(bench, graphile({ keepAttempts: true })),
      "the same, keeping no attempts": deliveriesPerSecond(bench, graphile({ keepAttempts: false }), {
        storesAttempts: false,
      }),
    }),
  );
  report(
    "Outbox: a healthy endpoint's median delay from the provider's request, in ms",
    await inRounds(bench, {
      "beside a hanging endpoint": delayMs(bench, { besideHanging: true }),
      alone: delayMs(bench, { besideHanging: false }),
    }),
  );
}

// Deliveries to a loopback receiver, alone and within its limits; booking beside many endpoints; one that hangs.
import assert from "node:assert/strict";
import { once } from "node:events";
import { runMigrations } from "graphile-worker";
import { request } from "undici";
import { transaction } from "@/lib/kernel/context";
import { newId } from "@/lib/kernel/ids";
import { newTransactionId, paymenticPaid } from "@/lib/providers/paymentic/samples";
import { newSecret } from "@/lib/oversight/samples/samplers";
import type { EndpointChanges } from "@/lib/registers/outbox/endpoints/save";
import { enqueueMessages, type MessageDraft } from "@/lib/registers/outbox/enqueue";
import { DEFAULT_IN_FLIGHT } from "@/lib/registers/outbox/limits";
import type { Scratch } from "@/tools/scratch/installation";
import { until } from "@/tools/scratch/until";
import { column, inRounds, median, report, secondsOf, type Bench } from "./support/bench";
import { sendPayments, withSide } from "./support/intake-sides";
import { addEndpoint, delivered, startReceiver } from "./support/receiver";
import { startBaseline, withScratch } from "./support/sides";

const MESSAGES = 40_000;
const TIMED_PAYMENTS = 150;
const WRITE_BATCH = 2000;
const BOOKED_PAYMENTS = 9000;
const MANY_ENDPOINTS = 20;
const SECONDS_AT_A_LIMIT = 10;

/** With `refunds`, every fourth message is the second about its payment, and must wait for the first. */
async function writeMessages({ ctx }: Scratch, count: number, { refunds = true } = {}): Promise<void> {
  let subjectId = "";
  const drafts = Array.from({ length: count }, (_, index): MessageDraft => {
    const isRefund = refunds && index % 4 === 3;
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

interface Case {
  count?: number;
  takesMs?: number;
  settings?: EndpointChanges;
  refunds?: boolean;
  storesAttempts?: boolean;
}

/** From the first request's arrival until the last result is stored. */
const deliveriesPerSecond =
  (
    bench: Bench,
    start: Start,
    { count: atFullScale = MESSAGES, takesMs, settings, refunds, storesAttempts = true }: Case = {},
  ) =>
  () =>
    withScratch(bench, async (scratch) => {
      const count = bench.sized(atFullScale);
      const { url, arrivals, close } = await startReceiver({ takesMs });
      const { secret } = await addEndpoint(scratch, url, settings);
      await writeMessages(scratch, count, { refunds });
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

/** One request after another from this process, with nothing signed or stored: the most that strict order allows. */
async function inSeriesPerSecond(count: number, takesMs: number): Promise<number> {
  const { url, close } = await startReceiver({ takesMs });
  const seconds = await secondsOf(async () => {
    for (let sent = 0; sent < count; sent++) await (await request(url, { method: "POST", body: "{}" })).body.text();
  });
  close();
  return count / seconds;
}

async function reportLimits(bench: Bench): Promise<void> {
  const atLimit = async (what: string, allowed: number, given: Case) =>
    report(
      `Outbox: deliveries per second ${what}`,
      await inRounds(bench, {
        Quittance: deliveriesPerSecond(bench, quittance, { ...given, count: allowed * SECONDS_AT_A_LIMIT }),
        "what the limit allows": () => Promise.resolve(allowed),
      }),
    );
  for (const maxInFlight of [DEFAULT_IN_FLIGHT, 500])
    await atLimit(`at 200 ms each, ${maxInFlight} at once`, maxInFlight * 5, {
      takesMs: 200,
      settings: { maxInFlight },
    });
  await atLimit("at a rate limit of 700", 700, { settings: { rateLimit: 700 } });

  for (const [takesMs, count] of [
    [5, 1500],
    [0, 10_000],
  ] as const)
    for (const refunds of [false, true])
      report(
        `Outbox: deliveries per second in strict order at ${takesMs} ms each` +
          (refunds ? ", every fourth about the same record as the one before" : ""),
        await inRounds(bench, {
          Quittance: deliveriesPerSecond(bench, quittance, {
            count,
            takesMs,
            refunds,
            settings: { strictOrder: true },
          }),
          "bare requests in series": () => inSeriesPerSecond(bench.sized(count), takesMs),
        }),
      );
}

/** Every endpoint takes every message, and the senders run throughout. One run gives both clocks. */
const notificationsPerSecond = (bench: Bench, endpoints: number) => () =>
  withSide(bench, "Quittance", "paymentic", async (scratch, shop) => {
    const receivers = await Promise.all(Array.from({ length: endpoints }, () => startReceiver()));
    for (const { url } of receivers) await addEndpoint(scratch, url);
    let secondsAfterBooking = 0;
    const { seconds, perSecond } = await sendPayments(scratch, shop, bench.sized(BOOKED_PAYMENTS), {
      andThen: async () => (secondsAfterBooking = await secondsOf(() => delivered(scratch))),
    });
    for (const { close } of receivers) close();
    const [written] = await scratch.sql`select count(*)::int from messages`;
    assert.equal(
      receivers.reduce((sum, { arrivals }) => sum + arrivals.size, 0),
      written?.count,
    );
    return { booked: (perSecond * seconds) / (seconds - secondsAfterBooking), delivered: perSecond };
  });

async function reportManyEndpoints(bench: Bench): Promise<void> {
  const sides = await inRounds(bench, {
    [`with ${MANY_ENDPOINTS} endpoints`]: notificationsPerSecond(bench, MANY_ENDPOINTS),
    "with none": notificationsPerSecond(bench, 0),
  });
  const measure = "Outbox: notifications per second, until the last";
  report(
    `${measure} is booked and its messages are written`,
    column(sides, ({ booked }) => booked),
  );
  report(
    `${measure} message is delivered`,
    column(sides, (side) => side.delivered),
  );
}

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
      if (besideHanging) await until("requests to hang", () => hanging.arrivals.size >= DEFAULT_IN_FLIGHT);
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
  await reportLimits(bench);
  await reportManyEndpoints(bench);
  report(
    "Outbox: a healthy endpoint's median delay from the provider's request, in ms",
    await inRounds(bench, {
      "beside a hanging endpoint": delayMs(bench, { besideHanging: true }),
      alone: delayMs(bench, { besideHanging: false }),
    }),
  );
}

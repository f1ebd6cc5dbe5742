// Too much of one thing at once. Each ends when the work that it made is done, and gives its own figures.
import { once } from "node:events";
import { connect, type Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import postgres from "postgres";
import { residentMib } from "@/bench/support/memory";
import { MAX_BODY_BYTES } from "@/lib/intake/receiving/receive";
import { randomHex, type SimulatedNotification } from "@/lib/providers/sampling/notification";
import { paymenticRefund, paymenticTransaction } from "@/lib/providers/paymentic/samples";
import { newSecret } from "@/lib/oversight/samples/samplers";
import { stripeEvent } from "@/lib/providers/stripe/samples";
import { stripePayment } from "@/lib/providers/stripe/sample-objects";
import { postRequest } from "@/tools/scratch/connection";
import { until } from "@/tools/scratch/until";
import { apiClient } from "../../support/api";
import { centsOf } from "../findings";
import { PROMISE_MS, secondsOf } from "../progress";
import { SHOP } from "../provider";
import { PATIENCE, type Stage } from "../stage";

const LANES = 64;
const MAX_RESIDENT_MIB = 512;

async function inLanes(count: number, work: (number: number) => Promise<unknown>): Promise<void> {
  let next = 0;
  await Promise.all(
    Array.from({ length: LANES }, async () => {
      while (next < count) await work(next++);
    }),
  );
}

/** A source of its own, and the function that sends to it. */
async function addSource(stage: Stage, provider: "paymentic" | "stripe") {
  const [slug, secret] = [`flood-${randomHex(8)}`, newSecret(provider)];
  await stage.create("/sources", { slug, provider, mode: "live", secret });
  function send(notification: SimulatedNotification) {
    const { headers, body } = notification(secret);
    return stage.insist(postRequest(`/api/hooks/${slug}`, headers, body));
  }

  /** Waits for all to be processed once; the staff's replays never end. Gives how long that took, and the books' cents. */
  async function settled() {
    const { sql } = stage.scratch;
    const began = performance.now();
    const ofSource = sql`source_id = (select id from sources where slug = ${slug})`;
    const totals = () =>
      sql`select sum(received) as received, sum(refunded) as refunded from payments where ${ofSource}
        having not exists (select from notifications where ${ofSource} and state in ('queued', 'retrying') and processed_at is null)`.catch(
        () => [],
      );
    const row = await until(`${slug} to be booked`, async () => (await totals())[0], { ...PATIENCE, everyMs: 250 });
    return { waitedMs: performance.now() - began, received: centsOf(row.received), refunded: centsOf(row.refunded) };
  }
  return { send, settled };
}

export async function crowdOnePayment(stage: Stage, count: number) {
  const { send, settled } = await addSource(stage, "paymentic");
  const began = performance.now();
  await send(paymenticTransaction("CROWDED", "PAID", "1000000.00"));
  await inLanes(count, (number) => send(paymenticRefund("CROWDED", `R-${number}`, "DONE", "0.01")));
  const { waitedMs, refunded } = await settled();
  stage.findings.compare("What the crowded payment refunded", refunded, count);
  return {
    "notifications about one payment": count,
    "s to send and book them": secondsOf(performance.now() - began),
    "s from the last one to its booking": secondsOf(waitedMs),
  };
}

/** A table that stays locked makes each read of it as slow as a read can be. Whoever is refused asks again. */
export async function readSlowly(stage: Stage, count: number) {
  const { key } = await stage.create("/keys", { name: `Slow reader ${randomHex(8)}`, role: "admin" });
  const holder = postgres(stage.scratch.env.DATABASE_URL, { max: 1, onnotice: () => {} });
  let reading = true;
  stage.beforeJudging(() => {
    reading = false;
    return holder.end({ timeout: 0 });
  });
  // It may be locked already, or Postgres may be down.
  await holder.unsafe("begin; lock table erasures nowait").catch(() => holder.end({ timeout: 0 }));
  const webs = stage.members.filter(({ role }) => role === "web");
  for (const web of webs)
    for (let reader = 0; reader < count; reader++)
      void (async () => {
        for (; reading; await sleep(1000)) {
          await apiClient(`http://127.0.0.1:${web.port}`, key)
            .call("GET", "/erasures")
            .catch(() => {});
        }
      })();
  const stuck = () => stage.scratch.sql`select from pg_locks where not granted and relation = 'erasures'::regclass`;
  await until("reads to be slow", async () => (await stuck().catch(() => [1])).length > 0, { limitMs: 5000 }).catch(
    () => {},
  );
  return { "slow reads of each web process": count };
}

/** Unsigned bodies of the largest size, each short of its last byte. */
export async function stallBodies(stage: Stage, count: number) {
  const web = stage.members.find(({ role, isUp }) => role === "web" && isUp) ?? stage.members[0];
  const unfinished = postRequest(`/api/hooks/${SHOP}`, {}, Buffer.alloc(MAX_BODY_BYTES, " ")).subarray(0, -1);
  const sockets = new Set<Socket>();
  stage.defer(() => sockets.forEach((socket) => socket.destroy()));
  const { port, pid } = web;
  let [peakMib, sending] = [0, true];
  const sent = inLanes(count, async () => {
    const socket = connect(port, "127.0.0.1").resume();
    sockets.add(socket.on("error", () => {}).on("close", () => sockets.delete(socket)));
    await Promise.race([
      new Promise((written) => socket.write(unfinished, written)),
      once(socket, "close"),
      sleep(PROMISE_MS.unconcerned, undefined, { ref: false }),
    ]).catch(() => {});
  })
    .then(() => sleep(1000))
    .finally(() => {
      sending = false;
    });
  for (; sending; await sleep(200)) peakMib = Math.max(peakMib, await residentMib(pid).catch(() => 0));
  await sent;
  if (peakMib > MAX_RESIDENT_MIB) stage.findings.add("wrong", `A web process grew to ${Math.round(peakMib)} MiB`);
  return { "unfinished bodies": count, "MiB, the most that the web process held": Math.round(peakMib) };
}

/** Every worker takes a full batch of payments with aliases at the same moment. */
export async function addWorkers(stage: Stage, count: number) {
  const { scratch, findings } = stage;
  // The private cluster allows twice the usual connections, so this gives it the usual room for locks.
  await scratch.sql`alter system set max_locks_per_transaction = 32`;
  await stage.crashPostgres();
  const { send, settled } = await addSource(stage, "stripe");
  const workers = [];
  while (workers.length < count)
    workers.push(await scratch.startWorker({ DATABASE_URL: stage.databaseUrl, QUITTANCE_POOL_SIZE: "2" }));
  const own = stage.members.filter(({ role }) => role === "worker");
  await Promise.all(own.map((member) => member.kill()));
  const payments = count * 1000;
  for (const worker of workers) worker.signal("SIGSTOP");
  await inLanes(payments, () => send(stripeEvent("charge.succeeded", stripePayment(100).charge())));
  for (const worker of workers) worker.signal("SIGCONT");
  const { waitedMs, received } = await settled();
  findings.compare("What the workers booked", received, payments * 100);
  if (scratch.log().includes("out of shared memory")) findings.add("wrong", "Postgres ran out of shared memory");
  return { workers: count, "payments that waited for them": payments, "s to book those": secondsOf(waitedMs) };
}

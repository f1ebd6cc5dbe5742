// Many wallets top up at once for a charge that is two days off, while a busy one at the same processor runs dry.
import type { RequestListener } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { MAX_IMPORTED } from "@/lib/books/wallets/inputs";
import { DAY_MS, later } from "@/lib/kernel/durations";
import { randomHex } from "@/lib/providers/sampling/notification";
import { newSecret } from "@/lib/oversight/samples/samplers";
import { fakeStripeProcessor } from "@/tools/fake-providers/stripe-processor";
import { postRequest } from "@/tools/scratch/connection";
import { serveOnLoopback } from "@/tools/scratch/loopback";
import { until } from "@/tools/scratch/until";
import { PROMISE_MS, secondsOf } from "../progress";
import { PATIENCE, type Stage } from "../stage";

/** Between Stripe's limits for a sandbox and for a live account. A top-up takes two calls. */
const CALLS_PER_SECOND = 50;
const CALL_MS = 500;
const IMPORTED_AT_ONCE = MAX_IMPORTED / 10;

function rateLimited(listener: RequestListener, onRefusal: () => void): RequestListener {
  let [allowance, at] = [CALLS_PER_SECOND, performance.now()];
  return (request, response) => {
    const now = performance.now();
    allowance = Math.min(CALLS_PER_SECOND, allowance + ((now - at) * CALLS_PER_SECOND) / 1000);
    at = now;
    if (allowance >= 1) {
      allowance--;
      return listener(request, response);
    }
    onRefusal();
    const error = { type: "invalid_request_error", code: "rate_limit", message: "Too many requests." };
    response.writeHead(429, { "content-type": "application/json" }).end(JSON.stringify({ error }));
  };
}

/** Sets the scene, and gives the function that starts the wave. */
export async function prepareTopUpWave(stage: Stage, count: number) {
  const { sql } = stage.scratch;
  const stripe = fakeStripeProcessor();
  stripe.controls.beforeCall = () => sleep(CALL_MS);
  let refusals = 0;
  const processor = await serveOnLoopback(rateLimited(stripe.listener, () => refusals++));
  stage.defer(processor.close);
  const slug = `wave-${randomHex(8)}`;
  const api = { baseUrl: processor.url, key: stripe.apiKey };
  await stage.create("/sources", { slug, provider: "stripe", mode: "live", secret: newSecret("stripe"), api });

  const caps = { dailyCap: "1000000", monthlyCap: "1000000" };
  const nextDueOn = later(new Date(), 2 * DAY_MS)
    .toISOString()
    .slice(0, 10);
  const walletOf = (name: string | number) => ({
    reference: `${slug}-${name}`,
    currency: "USD",
    mode: "live",
    openingBalance: "25",
    topUp: { source: slug, customer: `cus_${name}`, paymentMethod: "pm_card", target: "100", ...caps },
    recurringCharges: name === "busy" ? [] : [{ reference: "line", amount: "10", nextDueOn }],
  });
  const wallets = ["busy", ...Array(count).keys()].map(walletOf);
  while (wallets.length > 0)
    await stage.api().post("/wallets/import", { wallets: wallets.splice(0, IMPORTED_AT_ONCE), reason: "The soak" });
  const [busy] = await sql`select id from wallets where reference = ${`${slug}-busy`}`;
  const ofWave = sql`source_id = (select id from sources where slug = ${slug})`;
  const ask = (what: string, query: () => Promise<unknown[]>) =>
    until(what, async () => (await query().catch(() => []))[0], { ...PATIENCE, everyMs: 200 });

  /** Takes the busy wallet to its floor, and gives how long its money took to come. */
  async function runDry(number: number): Promise<number> {
    const headers = {
      authorization: `Bearer ${stage.scratch.key}`,
      "content-type": "application/json",
      "idempotency-key": `debit-${number}`,
    };
    const body = JSON.stringify({ amount: number === 0 ? "5" : "80" });
    await stage.insist(postRequest(`/api/v1/wallets/${busy.id}/debits`, headers, body));
    const began = performance.now();
    await ask("the busy wallet's money", () => sql`select from wallets where id = ${busy.id} and balance = 100`);
    return performance.now() - began;
  }

  return async ({ timed = false } = {}) => {
    // As at midnight, when a day's charges all come into sight.
    await ask(
      "the wave",
      () => sql`update wallets set top_ups_on = true, charges_check_at = now() where ${ofWave} returning id`,
    );
    await ask("the wave to open", () => sql`select from top_ups where ${ofWave} limit 1`);
    const began = performance.now();
    let [slowestMs, rounds, settled] = [0, 0, 0];
    while (settled < count) {
      slowestMs = Math.max(slowestMs, await runDry(rounds++));
      const more = () => sql`
        select count(*)::int from top_ups where ${ofWave} and wallet_id <> ${busy.id} and status = 'settled'
        having count(*) > ${settled}`;
      ({ count: settled } = await ask("more top-ups to settle", more));
    }
    const seconds = secondsOf(performance.now() - began);
    stage.findings.compare("The count of the wave's charges", stripe.intents.length, count + rounds);
    if (timed && slowestMs > PROMISE_MS.unconcerned)
      stage.findings.add("stalled", `The busy wallet waited ${secondsOf(slowestMs)} s for its money`);
    return {
      "wallets topped up in the wave": count,
      [`a second, where the processor allows ${CALLS_PER_SECOND / 2}`]: Math.round(count / seconds),
      "calls that it refused for their rate": refusals,
      "s, the busy wallet's longest wait for its money": secondsOf(slowestMs),
    };
  };
}

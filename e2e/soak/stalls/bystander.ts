// Another source, other wallets and another reader, which no fault is aimed at. It times everything that they ask for.
import { setTimeout as sleep } from "node:timers/promises";
import { json } from "node:stream/consumers";
import { paymenticTransaction } from "@/lib/providers/paymentic/samples";
import { newSecret } from "@/lib/oversight/samples/samplers";
import { postRequest } from "@/tools/scratch/connection";
import { serveOnLoopback } from "@/tools/scratch/loopback";
import { until } from "@/tools/scratch/until";
import { PROMISE_MS, secondsOf } from "../progress";
import type { Stage } from "../stage";

const SLUG = "bystander";
const EVERY_MS = 400;
/** Enough that a wallet is not debited again while its last debit may still hold it. */
const WALLETS = 40;
const GIVE_UP = { limitMs: PROMISE_MS.concerned + 2000, everyMs: 100 };

export type Errand = "acknowledgement" | "booking" | "message" | "debit" | "read";

export async function addBystander(stage: Stage) {
  const [api, secret] = [stage.api(), newSecret("paymentic")];
  const told = new Set<string>();
  const app = await serveOnLoopback(async (request, response) => {
    const message = await json(request).catch(() => undefined);
    told.add(message?.data.externalId);
    response.writeHead(200, { "content-type": "text/plain" }).end("OK");
  });
  stage.defer(app.close);
  await api.post("/sources", { slug: SLUG, provider: "paymentic", mode: "live", secret });
  await api.post("/endpoints", { url: app.url, mode: "live", source: SLUG });
  const { key } = await api.post("/keys", { name: "The bystander", role: "app" });
  const wallets: string[] = [];
  for (let number = 0; number < WALLETS; number++) {
    const { id } = await api.post("/wallets", { reference: `${SLUG}-${number}`, currency: "USD", mode: "live" });
    await api.post(`/wallets/${id}/credits`, { amount: "1000", reason: "Opening", idempotencyKey: "opening" });
    wallets.push(id);
  }

  const longest: Record<string, number> = {};
  let running = false;
  let errands: Promise<unknown>[] = [];

  /** What was under way when a fault struck may have been in the hands that it struck. */
  async function time(errand: Errand, exposed: Errand[], work: () => Promise<unknown>): Promise<void> {
    const began = performance.now();
    await Promise.race([work().catch(() => {}), sleep(GIVE_UP.limitMs, undefined, { ref: false })]);
    const tookMs = performance.now() - began;
    const concerned = exposed.includes(errand) || stage.struckAt >= began;
    const name = `s, the bystander's slowest ${errand}${concerned ? " that the fault concerned" : ""}`;
    longest[name] = Math.max(longest[name] ?? 0, secondsOf(tookMs));
    if (tookMs > PROMISE_MS[concerned ? "concerned" : "unconcerned"])
      stage.findings.add("stalled", `The bystander's ${errand} took ${secondsOf(tookMs)} s`);
  }

  function runErrands(number: number, exposed: Errand[]): Promise<unknown> {
    const id = `B-${number}`;
    const { headers, body } = paymenticTransaction(id, "PAID", "1.00")(secret);
    const authorization = `Bearer ${key}`;
    const isBooked = async () => (await stage.scratch.sql`select from payments where external_id = ${id}`).length > 0;
    const wallet = `/api/v1/wallets/${wallets[number % WALLETS]}`;
    const asJson = { authorization, "content-type": "application/json", "idempotency-key": id };
    const read = `GET ${wallet} HTTP/1.1\r\nhost: 127.0.0.1\r\nauthorization: ${authorization}\r\n\r\n`;
    return Promise.all([
      time("acknowledgement", exposed, () => stage.insist(postRequest(`/api/hooks/${SLUG}`, headers, body))),
      time("booking", exposed, () => until(id, isBooked, GIVE_UP)),
      time("message", exposed, () => until(id, () => told.has(id), GIVE_UP)),
      time("debit", exposed, () => stage.insist(postRequest(`${wallet}/debits`, asJson, '{"amount":"0.01"}'))),
      time("read", exposed, () => stage.insist(Buffer.from(read))),
    ]);
  }

  return {
    /** `exposed` are the errands that the fault concerns whenever they begin. */
    async start(exposed: Errand[]): Promise<void> {
      running = true;
      for (let number = 0; running; number++) {
        errands.push(runErrands(number, exposed));
        await sleep(EVERY_MS);
      }
    },
    async stop(): Promise<Record<string, number>> {
      running = false;
      await Promise.all(errands);
      errands = [];
      return Object.fromEntries(Object.entries(longest).sort());
    },
  };
}

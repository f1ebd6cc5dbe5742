// The app that debits wallets, and the card processor that tops them up. Each keeps its own account, in cents.
import { setTimeout as sleep } from "node:timers/promises";
import { seededRandom } from "@/lib/providers/sampling/random";
import { newSecret } from "@/lib/oversight/samples/samplers";
import { fakeStripeProcessor, type ChargeOutcome, type Intent } from "@/tools/fake-providers/stripe-processor";
import { postRequest } from "@/tools/scratch/connection";
import { serveOnLoopback } from "@/tools/scratch/loopback";
import { amountOf } from "./findings";
import type { Defer, Stage } from "./stage";

export const CARDS = "cards";
export const OPENING_CENTS = 50_500;
const WALLETS = 16;
const NO_CAP = "100000000";
const OUTCOMES: [ChargeOutcome, ...ChargeOutcome[]] = ["succeeded", "succeeded", "dropped", "error500", "lost"];

export type Customers = Awaited<ReturnType<typeof addCustomers>>;

export async function addCustomers(stage: Stage, seed: string, defer: Defer) {
  const random = seededRandom(`${seed}:customers`);
  const stripe = fakeStripeProcessor();
  const processor = await serveOnLoopback(stripe.listener);
  defer(processor.close);
  const [api, secret] = [stage.api(), newSecret("stripe")];
  const access = { baseUrl: processor.url, key: stripe.apiKey };
  await api.post("/sources", { slug: CARDS, provider: "stripe", mode: "live", secret, api: access });
  const { key } = await api.post("/keys", { name: "The app", role: "app" });

  const unnotified: Intent[] = [];
  stripe.controls.beforeCall = () => (stripe.controls.outcome = random.pick(OUTCOMES));
  stripe.controls.afterCharge = (intent) => random.chance(0.5) && unnotified.push(intent);

  const wallets: { id: string; customer: string; debits: number; debited: number }[] = [];
  for (let number = 0; number < WALLETS; number++) {
    const customer = `cus_${number}`;
    const caps = { dailyCap: NO_CAP, monthlyCap: NO_CAP };
    const topUp = { source: CARDS, customer, paymentMethod: "pm_card", floor: "500", target: "520", ...caps };
    const { id } = await api.post("/wallets", { reference: customer, currency: "USD", mode: "live", topUp });
    const credit = { amount: amountOf(OPENING_CENTS), reason: "Opening", idempotencyKey: "opening" };
    await api.post(`/wallets/${id}/credits`, credit);
    wallets.push({ id, customer, debits: 0, debited: 0 });
  }

  const customers = {
    wallets,
    charges: stripe.intents,
    debits: 0,

    /** One debit, sent until it is taken. One in five is sent twice at once, and both must get the same entry. */
    async debit(): Promise<void> {
      const [wallet, cents] = [wallets[random.below(WALLETS)], 1 + random.below(200)];
      const headers = {
        authorization: `Bearer ${key}`,
        "content-type": "application/json",
        "idempotency-key": `debit-${customers.debits++}`,
      };
      const request = postRequest(`/api/v1/wallets/${wallet.id}/debits`, headers, `{"amount":"${amountOf(cents)}"}`);
      const copies = random.chance(0.2) ? [request, request] : [request];
      const replies = await Promise.all(copies.map((copy) => stage.insist(copy, [402, 503])));
      const entries = new Set(replies.map(({ text }) => /"id":"([^"]+)"/.exec(text)?.[1]));
      if (entries.size > 1) stage.findings.add("doubled", `${headers["idempotency-key"]} made two entries`);
      wallet.debits++;
      wallet.debited += cents;
    },

    /** Half of the charges are notified, and race the reply and the look-up. */
    async notifyCharge(): Promise<void> {
      const intent = unnotified.shift();
      if (!intent) return sleep(50);
      const { headers, body } = stripe.eventOf(intent)(secret);
      await stage.insist(postRequest(`/api/hooks/${CARDS}`, headers, body));
    },
  };
  return customers;
}

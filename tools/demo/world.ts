// All that is outside Quittance in the demo: four providers and the company's own systems, on loopback.
import { text } from "node:stream/consumers";
import type { SettlementRow, SimulatedTransaction } from "@/lib/oversight/samples/official";
import { seededRandom } from "@/lib/oversight/samples/random";
import { newSecret } from "@/lib/oversight/samples/samplers";
import { createCourier, type Destination } from "@/tools/fake-providers/courier";
import { paymenticApi } from "@/tools/fake-providers/paymentic-api";
import { stripeAccount } from "@/tools/fake-providers/stripe-account";
import { serveOnLoopback } from "@/tools/scratch/loopback";

export type Slug = "paymentic" | "stripe" | "adyen" | "paddle";
export type World = Awaited<ReturnType<typeof openWorld>>;

const PAYMENTIC_KEY = "demo-key";

export async function openWorld(now: () => Date) {
  const random = seededRandom("demo");
  const courier = createCourier(random);
  const destination = (slug: Slug): Destination => ({ slug, secret: newSecret(slug) });
  const sources = {
    paymentic: destination("paymentic"),
    stripe: destination("stripe"),
    adyen: destination("adyen"),
    paddle: destination("paddle"),
  };
  const transactions: SimulatedTransaction[] = [];
  const stripe = stripeAccount(now, (notification) => courier.add(sources.stripe, notification, now()));
  /** While it is set, the accounting system fails on messages that hold this text. */
  const accounting: { failsOn?: string } = {};

  const [paymenticServer, stripeServer, systems] = await Promise.all([
    serveOnLoopback(paymenticApi(transactions, { key: PAYMENTIC_KEY }).listener),
    serveOnLoopback(stripe.listener),
    serveOnLoopback((request, response) => {
      function answer(body: string): void {
        const fails = request.url === "/accounting" && accounting.failsOn && body.includes(accounting.failsOn);
        response.writeHead(fails ? 500 : 200, { "content-type": "text/plain; charset=utf-8" });
        response.end(fails ? "The order is locked by an import." : "OK");
      }
      text(request).then(answer, () => response.destroy());
    }),
  ]);

  return {
    random,
    courier,
    sources,
    transactions,
    stripe,
    /** The rows that no statement has listed yet. */
    settlements: { adyen: [] as SettlementRow[], paddle: [] as SettlementRow[] },
    accounting,
    apis: {
      paymentic: { baseUrl: paymenticServer.url, key: PAYMENTIC_KEY, pointId: "5a3c90de" },
      stripe: { baseUrl: stripeServer.url, key: stripe.apiKey },
    },
    systemsUrl: systems.url,
    close: () => [paymenticServer, stripeServer, systems].forEach((server) => server.close()),
  };
}

// All that is outside Quittance in the demo: the providers and the company's own systems, on loopback.
import { text } from "node:stream/consumers";
import type { SettlementRow, SimulatedTransaction } from "@/lib/providers/sampling/official";
import { seededRandom } from "@/lib/providers/sampling/random";
import { newSecret } from "@/lib/oversight/samples/samplers";
import { PROVIDERS } from "@/lib/providers/registry";
import type { OpenAccount } from "@/tools/fake-providers/account";
import { ACCOUNTS } from "@/tools/fake-providers/accounts";
import { createCourier, type Destination } from "@/tools/fake-providers/courier";
import { paymenticApi } from "@/tools/fake-providers/paymentic-api";
import { ratePublishers } from "@/tools/fake-providers/rate-publishers";
import { stripeAccount } from "@/tools/fake-providers/stripe-account";
import { serveOnLoopback } from "@/tools/scratch/loopback";

export type Slug = "paymentic" | "stripe" | "adyen" | "paddle";
export type World = Awaited<ReturnType<typeof openWorld>>;

const PAYMENTIC_KEY = "demo-key";

/** A provider that needs no more of the demo than its fake and its stories. */
async function openGuest(slug: string, open: OpenAccount, now: () => Date) {
  const secret = newSecret(slug);
  const account = open({ secret, now });
  return { slug, secret, account, server: await serveOnLoopback(account.listener) };
}

export type Guest = Awaited<ReturnType<typeof openGuest>>;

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

  const [paymenticServer, stripeServer, rates, systems] = await Promise.all([
    serveOnLoopback(paymenticApi(transactions, { key: PAYMENTIC_KEY }).listener),
    serveOnLoopback(stripe.listener),
    serveOnLoopback(ratePublishers(now).listener),
    serveOnLoopback((request, response) => {
      function answer(body: string): void {
        const fails = request.url === "/accounting" && accounting.failsOn && body.includes(accounting.failsOn);
        response.writeHead(fails ? 500 : 200, { "content-type": "text/plain; charset=utf-8" });
        response.end(fails ? "The order is locked by an import." : "OK");
      }
      text(request).then(answer, () => response.destroy());
    }),
  ]);

  const builtIn = Object.entries(ACCOUNTS).filter(([slug]) => Object.hasOwn(PROVIDERS, slug));
  const guests = await Promise.all(builtIn.map(([slug, open]) => openGuest(slug, open, now)));

  return {
    guests,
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
    ratesUrl: rates.url,
    systemsUrl: systems.url,
    close: () =>
      [paymenticServer, stripeServer, rates, systems, ...guests.map(({ server }) => server)].forEach((server) =>
        server.close(),
      ),
  };
}

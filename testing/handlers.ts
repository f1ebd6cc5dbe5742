import Stripe from "stripe";
import { serve } from "./loopback";

const received = (response) => response.writeHead(200, { "content-type": "application/json" }).end('{"received":true}');

/** An endpoint with the format `provider` on a loopback server. Set `answer` to change how it replies. */
export async function addHandler(app, source, { answer = received, ...options } = {}) {
  const handler = { answer, requests: [] };
  const url = await serve(async (request, response) => {
    const one = { headers: request.headers, body: Buffer.concat(await request.toArray()) };
    handler.requests.push(one);
    handler.answer(response, one);
  });
  const input = { url, mode: source.mode, source: source.slug, format: "provider", ...options };
  const { id } = await app.api("POST", "/endpoints", input);
  return Object.assign(handler, {
    id,
    bodies: () => handler.requests.map(({ body }) => JSON.parse(body)),
    origins: () => handler.requests.map(({ headers }) => headers["quittance-origin"]),
    messages: async () => (await app.list("/messages", { endpoint: id })).reverse(),
    missed: () => app.list("/missed-notifications", { endpoint: id }),
    change: (changes) => app.api("PATCH", `/endpoints/${id}`, changes),
  });
}

/** A handler as Stripe's guide writes one: it believes only what Stripe's own library does. */
export async function addStripeHandler(app, source, options = {}) {
  const shop = { secret: options.secret ?? source.secret, events: [] };
  function answer(response, { headers, body }) {
    try {
      const signature = headers["stripe-signature"];
      shop.events.push(Stripe.webhooks.constructEvent(body, signature, shop.secret, 300, undefined, +app.clock.now()));
      received(response);
    } catch (error) {
      response.writeHead(400).end(error.message);
    }
  }
  const handler = await addHandler(app, source, { answer, ...options });
  return Object.assign(handler, { shop, types: () => shop.events.map(({ type }) => type) });
}

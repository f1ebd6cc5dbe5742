// Handlers that check a request as their provider's documents say to, with none of the product's own code.
import { createHmac, hash, verify, X509Certificate } from "node:crypto";
import { crc32 } from "node:zlib";
import { expect, test } from "vitest";
import { DAY_MS } from "@/lib/kernel/durations";
import { payuOrder } from "@/lib/providers/payu/samples";
import { startApp } from "@/testing/app";
import { connectSource } from "@/testing/fake-account";
import { addHandler } from "@/testing/handlers";
import { send } from "@/testing/outbox";
import { SUBJECTS } from "@/testing/providers";

const payuBelieves = ({ headers, body }, key) =>
  headers["openpayu-signature"].includes(`signature=${hash("md5", `${body}${key}`)};algorithm=MD5`);

const BELIEVES = {
  payu: payuBelieves,
  mollie: ({ headers, body }, key) =>
    headers["x-mollie-signature"] === `sha256=${createHmac("sha256", key).update(body).digest("hex")}`,
  przelewy24({ body }, crc) {
    const { sign, merchantId, posId, sessionId, amount, originAmount, currency, orderId, methodId, statement } =
      JSON.parse(body);
    const signed = { merchantId, posId, sessionId, amount, originAmount, currency, orderId, methodId, statement, crc };
    return sign === hash("sha384", JSON.stringify(signed));
  },
  midtrans({ body }, key) {
    const { signature_key, order_id, status_code, gross_amount } = JSON.parse(body);
    return signature_key === hash("sha512", order_id + status_code + gross_amount + key);
  },
  async paypal({ headers, body }, webhookId) {
    const { publicKey } = new X509Certificate(await (await fetch(headers["paypal-cert-url"])).text());
    const signed = [headers["paypal-transmission-id"], headers["paypal-transmission-time"], webhookId, crc32(body)];
    const signature = Buffer.from(headers["paypal-transmission-sig"], "base64");
    return verify("sha256", Buffer.from(signed.join("|")), publicKey, signature);
  },
};

test("each believes what it is sent a day late, under the source's secret or its own", async () => {
  const app = await startApp();
  for (const [name, believes] of Object.entries(BELIEVES)) {
    const { provider, settings, records, paid } = SUBJECTS[name];
    const { source, account, address } = await connectSource(app, provider, { account: name, settings });
    account.objects.push(...(records?.("P1") ?? []));
    const secrets = name === "paypal" ? [undefined] : [undefined, "a-secret-of-its-own"];
    const handlers = await Promise.all(secrets.map((secret) => addHandler(app, source, { secret })));
    const { answer, ...sent } = address(paid("P1")[0])(source.secret, app.clock.now());
    await app.deliver(source, sent);
    app.clock.advance(DAY_MS);
    await send(app);
    for (const [index, { requests }] of handlers.entries()) {
      expect(requests, name).toHaveLength(1);
      expect(await believes(requests[0], secrets[index] ?? source.secret), name).toBe(true);
      expect(await believes(requests[0], "another"), name).toBe(false);
    }
  }
});

test("PayU's notifications keep the key of their point of sale", async () => {
  const app = await startApp();
  const source = await app.addSource("payu", { furtherKeys: { EUR: { secret: "the-euro-key" } } });
  const handler = await addHandler(app, source, { strictOrder: true });
  const keys = { PLN: source.secret, EUR: "the-euro-key" };
  for (const [currency, secret] of Object.entries(keys))
    await app.deliver({ ...source, secret }, payuOrder(1250, currency).notification("COMPLETED"));
  await send(app);
  expect(Object.values(keys).map((key, index) => payuBelieves(handler.requests[index], key))).toEqual([true, true]);
});

test("a configured provider's batch is passed on once, and again only with a new event", async () => {
  const app = await startApp();
  const verifying = { method: "hmac", signature: "header:x-sign", signed: "{body}", encoding: "hex" };
  const mapping = { verify: verifying, delivery: { events: "events", id: ["events[0].id"] } };
  const source = await app.addSource("configurable", { settings: { mapping } });
  const handler = await addHandler(app, source, { strictOrder: true });
  const batches = ["ABC", "BC", "CD"].map((ids) => JSON.stringify({ events: [...ids].map((id) => ({ id })) }));
  for (const body of batches) {
    const headers = { "x-sign": createHmac("sha256", source.secret).update(body).digest("hex") };
    await app.deliver(source, { headers, body });
  }
  await send(app);
  expect(handler.requests.map(({ body }) => body.toString())).toEqual([batches[0], batches[2]]);
});

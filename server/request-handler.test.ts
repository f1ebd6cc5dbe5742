import { once } from "node:events";
import { readFileSync } from "node:fs";
import { request } from "node:http";
import { describe, expect, test } from "vitest";
import { MAX_BODY_BYTES } from "@/lib/intake/receiving/receive";
import { MINUTE_MS } from "@/lib/kernel/durations";
import { paymenticEvent, paymenticPaid } from "@/lib/providers/paymentic/samples";
import { startApp } from "@/testing/app";
import { stampClientAddress } from "./client-address";

const bearer = (key) => ({ authorization: `Bearer ${key}` });

/** Sends the start of a request and never ends it, so only a server that does not wait for the rest can answer. */
async function statusOfUnfinished(url, headers, bytes) {
  const sent = request(url, { method: "POST", headers }).on("error", () => {});
  sent.write(Buffer.alloc(bytes, " "));
  const [reply] = await once(sent, "response");
  sent.destroy();
  return reply.statusCode;
}

describe("the size of a body", () => {
  test("intake takes exactly 1 MiB, and refuses more without waiting for it", async () => {
    const app = await startApp();
    const source = await app.addSource();
    const url = `${app.url}/api/hooks/${source.slug}`;
    expect((await app.send(source, paymenticEvent("OTHER", "{}".padEnd(MAX_BODY_BYTES)))).status).toBe(200);
    expect((await app.send(source, paymenticEvent("OTHER", "{}".padEnd(MAX_BODY_BYTES + 1)))).status).toBe(413);
    expect(await statusOfUnfinished(url, { "content-length": 10 ** 10 }, 1)).toBe(413);
    expect(await statusOfUnfinished(url, {}, MAX_BODY_BYTES + 1)).toBe(413);
  });

  test("the API reads 1 MiB from a stranger, and more from a key's holder", async () => {
    const app = await startApp();
    const url = `${app.url}/api/v1/erasures`;
    const headers = { "content-type": "application/json" };
    expect(await statusOfUnfinished(url, headers, 2 ** 20 + 1)).toBe(413);
    expect(await statusOfUnfinished(url, { ...bearer(app.key), "content-length": 17 * 2 ** 20 }, 1)).toBe(413);
    const body = JSON.stringify({ email: "ann@example.com", reason: "Asked" }).padEnd(3 * 2 ** 20);
    expect((await fetch(url, { method: "POST", headers: { ...headers, ...bearer(app.key) }, body })).status).toBe(200);
  });
});

test("a write that a browser sends for another site is refused", async () => {
  const app = await startApp();
  const erase = async (headers) =>
    (await app.call("POST", "/erasures", { email: "ann@example.com", reason: "Asked" }, headers)).status;
  expect(await erase({ "sec-fetch-site": "cross-site" })).toBe(403);
  expect(await erase({ "sec-fetch-site": "same-site" })).toBe(403);
  expect(await erase({ origin: "http://other.example" })).toBe(403);
  expect(await erase({ origin: "null" })).toBe(403);
  expect(await app.list("/erasures")).toEqual([]);
  expect(await erase({ "sec-fetch-site": "same-origin" })).toBe(200);
  expect(await erase({ origin: app.url })).toBe(200);
});

test.each([
  [0, "198.51.100.1", "192.0.2.9"],
  [1, "198.51.100.1, 198.51.100.2", "198.51.100.2"],
  [2, "198.51.100.1, 198.51.100.2", "198.51.100.1"],
  [1, undefined, "192.0.2.9"],
])("behind %i proxies, X-Forwarded-For %s means the caller %s", (proxies, forwardedFor, caller) => {
  const headers = { "x-forwarded-for": forwardedFor, "x-quittance-client-ip": "forged" };
  stampClientAddress(headers, proxies, "192.0.2.9");
  expect(headers["x-quittance-client-ip"]).toBe(caller);
});

test.each(["GET", "POST"])("%s /api/process does due work, for a key only", async (method) => {
  const app = await startApp();
  await app.send(await app.addSource(), paymenticPaid());
  expect((await fetch(`${app.url}/api/process`, { method })).status).toBe(401);
  expect(await app.list("/payments")).toEqual([]);
  const reply = await fetch(`${app.url}/api/process`, { method, headers: bearer(app.key) });
  expect(await reply.json()).toEqual({ finished: true, failed: [] });
  expect(await app.list("/payments")).toHaveLength(1);
});

test("a database that answers but cannot write is not healthy", async () => {
  const app = await startApp({ env: { QUITTANCE_POOL_SIZE: "1" } });
  expect((await fetch(`${app.url}/api/health`)).status).toBe(200);
  await app.ctx.pools.reserved.client`set default_transaction_read_only = on`;
  expect((await fetch(`${app.url}/api/health`)).status).toBe(503);
});

test("metrics need a key, tell the state of work, and hold every name that the example rules use", async () => {
  const app = await startApp({ now: "2027-01-04T10:00:00Z" });
  const source = await app.addSource("paymentic", { slug: "shop" });
  await app.deliver(source, paymenticPaid(), paymenticPaid("ten"));
  await app.send(source, paymenticPaid());
  await app.send({ ...source, secret: "wrong" }, paymenticPaid());
  app.clock.advance(3 * MINUTE_MS);

  const read = async (key) => fetch(`${app.url}/api/metrics`, { headers: bearer(key) });
  expect((await read("wrong")).status).toBe(401);
  expect((await read((await app.addPerson("app")).key)).status).toBe(403);
  const text = await (await read((await app.addPerson("viewer")).key)).text();
  expect(text.split("\n")).toEqual(
    expect.arrayContaining([
      "quittance_backlog_age_seconds 180",
      'quittance_notifications{source="shop",state="queued"} 1',
      'quittance_notifications{source="shop",state="retrying"} 0',
      'quittance_notifications_received_total{source="shop"} 3',
      'quittance_rejections_total{source="shop"} 1',
      'quittance_intake_replies_total{status="401"} 1',
      'quittance_exceptions_open{severity="normal"} 1',
    ]),
  );
  for (const [name] of readFileSync("docs/alert-rules.yml", "utf8").matchAll(/quittance_\w+/g))
    expect(text).toContain(`# TYPE ${name} `);
});

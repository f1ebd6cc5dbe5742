// Each stated limit, on a real process whose heap is capped. Input past one is refused; below it, the process lives.
import { execFile } from "node:child_process";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { adyenBatch } from "@/lib/providers/adyen/samples";
import { paymenticEvent } from "@/lib/providers/paymentic/samples";
import { newSecret } from "@/lib/oversight/samples/samplers";
import { stripeSigned } from "@/lib/providers/stripe/samples";
import { addShop } from "./support/payments";
import { ROOT } from "./support/processes";
import { expect, test as base } from "./support/test";
import { MIB, WORKBOOK_BOMBS } from "./support/workbook-bombs";

const HEAP_MIB = 256;
const MAX_RESIDENT_MIB = 768;

const test = base.extend({
  async product({ idleProduct }, provide) {
    const server = await idleProduct.startServer({ NODE_OPTIONS: `--max-old-space-size=${HEAP_MIB}` });
    let [peakMib, watching] = [0, true];
    const watch = async () => {
      for (; watching; await sleep(200)) {
        const { stdout } = await promisify(execFile)("ps", ["-o", "rss=", "-p", String(server.pid)]);
        peakMib = Math.max(peakMib, Number(stdout) / 1024);
      }
    };
    const watched = watch().then(
      () => "alive",
      () => "ended",
    );
    await provide(idleProduct);
    watching = false;
    test.info().annotations.push({ type: "peak resident MiB", description: peakMib.toFixed() });
    expect(await watched).toBe("alive");
    expect(peakMib).toBeLessThan(MAX_RESIDENT_MIB);
  },
});
test.describe.configure({ timeout: 180_000 });

/** `unit` as often as fits between the two ends. */
const filled = (bytes, head, unit, tail) =>
  head + unit.repeat(Math.floor((bytes - head.length - tail.length) / unit.length)) + tail;

const costlyJson = (bytes) => ({
  objects: filled(bytes, '{"ids":[', "{},", "{}]}"),
  numbers: filled(bytes, '{"ids":[', "1,", "1]}"),
  nesting: "[".repeat(bytes / 2) + "]".repeat(bytes / 2),
  digits: filled(bytes, '{"amount":', "9", "}"),
  escapes: filled(bytes, '{"reason":"', "\\u0000", '"}'),
});

function form(file, fields) {
  const data = new FormData();
  for (const [name, value] of Object.entries(fields)) data.set(name, value);
  data.set("file", new Blob([file]), "file");
  return data;
}

test("intake takes 1 MiB of the costliest JSON, many at once, and 100 of Adyen's items", async ({ product, api }) => {
  const secrets = {};
  for (const provider of ["paymentic", "stripe", "adyen"]) {
    secrets[provider] = newSecret(provider);
    await api.post("/sources", { slug: provider, provider, mode: "live", secret: secrets[provider] });
  }
  const send = async (slug, notification, secret = secrets[slug]) => {
    const reply = await fetch(`${product.url}/api/hooks/${slug}`, { method: "POST", ...notification(secret) });
    return { status: reply.status, text: await reply.text() };
  };
  const paymentic = (body) => paymenticEvent("PAYMENT.TRANSACTION_STATUS_CHANGED", body);
  const bodies = Object.values(costlyJson(MIB));
  const replies = await Promise.all(
    [...bodies, ...bodies, ...bodies].flatMap((body) => [
      send("paymentic", paymentic(body)),
      send("stripe", stripeSigned(body)),
    ]),
  );
  expect(new Set(replies.map(({ status }) => status))).toEqual(new Set([200]));
  expect((await send("paymentic", paymentic(`${bodies[2]} `))).status).toBe(413);

  const forged = paymentic(bodies[0]);
  const flood = await Promise.all(Array.from({ length: 100 }, () => send("paymentic", forged, "another secret")));
  expect(new Set(flood.map(({ status }) => status))).toEqual(new Set([401]));

  const items = (length) =>
    adyenBatch(
      Array.from({ length }, (_, index) => ({ eventCode: "AUTHORISATION", pspReference: `P${index}`, value: 100 })),
    );
  for (const count of [101, 2800])
    expect(await send("adyen", items(count))).toMatchObject({ status: 401, text: expect.stringContaining("100") });
  expect((await send("adyen", items(100))).status).toBeLessThan(300);

  const unfinished = () => product.sql`select from notifications where state in ('queued', 'retrying')`;
  await expect.poll(unfinished, { timeout: 120_000 }).toHaveLength(0);
  expect(await api.list("/sources/adyen/balances")).toMatchObject([{ received: "100.00" }]);
});

test("the API answers 16 MiB of the costliest JSON with a short refusal", async ({ product }) => {
  const headers = { authorization: `Bearer ${product.key}`, "content-type": "application/json" };
  const bodies = {
    ...costlyJson(16 * MIB),
    "too long": " ".repeat(16 * MIB + 1),
    "1 MiB of objects": costlyJson(MIB).objects,
    "100,000 wrong ids": JSON.stringify({ ids: Array(100_000).fill("x") }),
  };
  for (const [shape, body] of Object.entries(bodies)) {
    const reply = await fetch(`${product.url}/api/v1/replays`, { method: "POST", headers, body });
    expect([400, 413], shape).toContain(reply.status);
    expect((await reply.json()).message.length, shape).toBeLessThan(1000);
  }
});

test("the largest lists are taken, and one more is refused", async ({ api }) => {
  const wallets = (length) =>
    Array.from({ length }, (_, index) => ({
      reference: `w${index}`,
      currency: "USD",
      mode: "live",
      openingBalance: "50",
    }));
  expect((await api.call("POST", "/wallets/import", { wallets: wallets(10_001), reason: "test" })).status).toBe(400);
  await api.post("/wallets/import", { wallets: wallets(10_000), reason: "test" });

  const [{ id }] = (await api.get("/wallets")).data;
  const debits = (length) => Array.from({ length }, (_, index) => ({ amount: "0.01", idempotencyKey: `k${index}` }));
  expect((await api.call("POST", `/wallets/${id}/debits/batch`, { debits: debits(1001) })).status).toBe(400);
  await api.post(`/wallets/${id}/debits/batch`, { debits: debits(1000) });
  expect(await api.get(`/wallets/${id}`)).toMatchObject({ balance: "40.00" });
});

test("evidence of 25 MiB comes back whole, and a larger upload is refused", async ({ api }) => {
  const file = Buffer.alloc(25 * MIB, "evidence");
  const { id } = await api.post("/files", form(file, {}));
  expect((await api.call("GET", `/files/${id}`)).bytes.equals(file)).toBe(true);
  for (const size of [25 * MIB + 1, 31 * MIB, 255 * MIB])
    expect((await api.call("POST", "/files", form(Buffer.alloc(size), {}))).status).toBe(413);
});

base("plain `next start` does not cut an upload short", async ({ idleProduct: product }) => {
  const next = [process.execPath, path.join(ROOT, "node_modules/next/dist/bin/next"), "start", "-H", "127.0.0.1"];
  await product.run(next, { NEXT_TELEMETRY_DISABLED: "1" }, { cwd: ROOT }).printed("/join#");
  expect(await product.api.post("/files", form(Buffer.alloc(12 * MIB), {}))).toMatchObject({ size: 12 * MIB });
});

for (const [name, makeBomb] of Object.entries(WORKBOOK_BOMBS))
  test(`a small workbook with ${name} is refused, as a statement and as an import`, async ({ product, api }) => {
    await addShop(product);
    const file = makeBomb();
    const { id } = await api.post(
      "/reconciliations",
      form(file, { source: "shop", from: "2026-01-01", to: "2026-02-01" }),
    );
    await expect
      .poll(() => api.get(`/reconciliations/${id}`), { timeout: 120_000 })
      .toMatchObject({ status: "failed", error: expect.not.stringContaining("worker") });
    const imported = await api.call("POST", "/wallets/import/file", form(file, { mode: "live", reason: "test" }));
    expect([imported.status, imported.json.message]).toEqual([422, expect.stringMatching(/^file: .{10,1000}$/)]);
  });

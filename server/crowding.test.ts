import { once } from "node:events";
import { request } from "node:http";
import { PassThrough } from "node:stream";
import { expect, onTestFinished, test, vi } from "vitest";
import { MAX_BODY_BYTES } from "@/lib/intake/receiving/receive";
import { paymenticPaid } from "@/lib/providers/paymentic/samples";
import { startApp } from "@/testing/app";
import { addWallet } from "@/testing/wallets";
import { readBody } from "./read-body";

test("one caller's slow reads hold up neither intake, nor debits, nor another caller's reads", async () => {
  const app = await startApp();
  const [source, wallet, reader] = [await app.addSource(), await addWallet(app, "10"), await app.addPerson("viewer")];
  const stuck = () =>
    app.sql`select from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock'`;
  const { reads } = await app.newContext().client.begin(async (tx) => {
    await tx`lock table invoices`;
    const reads = Array.from({ length: 24 }, () => reader.call("GET", "/invoices"));
    await expect.poll(stuck).toHaveLength(3);
    const others = [app.send(source, paymenticPaid()), wallet.post("debits", "1"), app.call("GET", wallet.path)];
    expect((await Promise.all(others)).map(({ status }) => status)).toEqual([200, 200, 200]);
    return { reads };
  });
  expect(new Set((await Promise.all(reads)).map(({ status }) => status))).toEqual(new Set([200]));
});

test("intake and its health check go on while every ordinary connection is taken", async () => {
  const app = await startApp({ env: { QUITTANCE_POOL_SIZE: "1" } });
  const source = await app.addSource();
  await app.sql.begin(async () => {
    const replies = [await app.send(source, paymenticPaid()), await fetch(`${app.url}/api/health`)];
    expect(replies.map(({ status }) => status)).toEqual([200, 200]);
  });
});

test.each(["/api/hooks/any", "/api/v1/invoices"])("unfinished bodies to %s make way for a whole one", async (path) => {
  const app = await startApp();
  const source = await app.addSource();
  const allButOne = Buffer.alloc(MAX_BODY_BYTES - 1, " ");
  const headers = { "content-length": MAX_BODY_BYTES, "content-type": "application/json" };
  const stalled = Array.from({ length: 70 }, () => request(app.url + path, { method: "POST", headers }));
  onTestFinished(() => stalled.forEach((sent) => sent.destroy()));
  for (const sent of stalled) sent.on("error", () => {}).write(allButOne);
  const [dropped] = await Promise.any(stalled.map((sent) => once(sent, "response")));
  expect([dropped.statusCode, (await app.send(source, paymenticPaid())).status]).toEqual([503, 200]);
});

test("a body that stops coming is refused", async () => {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  const body = new PassThrough();
  const reading = readBody({ method: "POST", url: "/", headers: { "content-length": "2" }, body }, 10);
  body.emit("data", Buffer.from("{"));
  vi.runAllTimers();
  await expect(reading).rejects.toMatchObject({ status: 503 });
});

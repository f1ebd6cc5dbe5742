import { crc32 } from "node:zlib";
import { expect, test } from "vitest";
import { ROOM } from "@/lib/intake/holding/room";
import { DAY_MS, MINUTE_MS } from "@/lib/kernel/durations";
import { startApp } from "@/testing/app";
import { connectSource } from "@/testing/fake-account";
import { bareSource, NOW } from "@/testing/providers";
import { paypal } from "./paypal";
import { makeCertificate } from "./sample-certificate";
import { paypalPayment } from "./sample-objects";
import { paypalEvent, paypalSigned } from "./samples";
import { signedText, SIGNERS, SIMULATOR_ID } from "./signature";

const source = bareSource("paypal");
const paid = (amount = 3000) => paypalEvent("PAYMENT.CAPTURE.COMPLETED", paypalPayment(amount, "EUR").capture());
const LIVE = { mode: "live", apiBaseUrl: null };
const TEST = { mode: "test", apiBaseUrl: null };

test("the signed text has the body's CRC-32 as an unsigned decimal", () => {
  const headers = { "paypal-transmission-id": "id", "paypal-transmission-time": "time" };
  // The check value of the CRC catalogue, which is above 2^31.
  expect(signedText(headers, Buffer.from("123456789"), "WH").toString()).toBe("id|time|WH|3421780262");
});

test("only PayPal's own addresses, or the source's, are worth a download", () => {
  const { headers, body } = source.arrive(paid());
  const causeAt = (url, receiver = LIVE) =>
    paypal.verify(
      { headers: { ...headers, "paypal-cert-url": url }, body, receivedAt: NOW },
      source.secret,
      {},
      receiver,
    );
  const path = "/v1/notifications/certs/CERT-360caa42-fca2a594-b0d12406";
  for (const host of ["api.paypal.com", "api-m.paypal.com"]) expect(causeAt(`https://${host}${path}`)).toBeUndefined();
  expect(causeAt(`https://api.sandbox.paypal.com${path}`, TEST)).toBeUndefined();
  expect(causeAt(`https://api.sandbox.paypal.com${path}`)).toMatch(/sandbox, but this is a live source/);
  expect(
    causeAt(`http://127.0.0.1:81${path}`, { mode: "live", apiBaseUrl: "http://127.0.0.1:81/api" }),
  ).toBeUndefined();
  for (const url of [
    `http://api.paypal.com${path}`,
    `https://api.paypal.com.example.com${path}`,
    `https://api.paypal.com@example.com${path}`,
    `https://api.paypal.com:8443${path}`,
    `https://www.paypal.com${path}`,
    `https://api.paypal.com${path}?to=elsewhere`,
    `https://api.paypal.com${path}/../../other`,
    "sample",
  ])
    expect(causeAt(url), url).toMatch(/not one of PayPal's/);
});

test("a rejection names what is wrong: the certificate, the algorithm, or the simulator", () => {
  const arrival = source.arrive(paid());
  const under = (certificate) => source.verify({ ...arrival, answer: { body: certificate, at: NOW } });
  expect(under(makeCertificate({ name: "example.com" }))).toMatch(/not issued to/);
  expect(under(makeCertificate({ name: SIGNERS.test }))).toMatch(/not issued to/);
  expect(under(makeCertificate({ until: new Date("2026-03-01") }))).toMatch(/valid from .* came outside/);
  expect(under(Buffer.from("<html>"))).toMatch(/not a certificate/);
  expect(source.verify({ ...arrival, headers: { ...arrival.headers, "paypal-auth-algo": "SHA1withRSA" } })).toMatch(
    /algorithm/,
  );

  const simulated = { ...paid()(SIMULATOR_ID, NOW), receivedAt: NOW, answer: arrival.answer };
  expect(source.verify(simulated)).toMatch(/simulator/);
  expect(paypal.verify(simulated, SIMULATOR_ID, {}, LIVE)).toMatch(/simulator/);
  expect(paypal.verify(simulated, SIMULATOR_ID, {}, TEST)).toBeUndefined();
  expect(paypal.checkSecret(SIMULATOR_ID, {}, "live")).toMatch(/live source cannot/);
  expect(paypal.checkSecret(SIMULATOR_ID, {}, "test")).toBeUndefined();
});

test("a download that fails is tried again, and one certificate then serves every request", async () => {
  const app = await startApp({ now: NOW });
  const { source, account, address } = await connectSource(app, "paypal");
  const faults = [
    { status: 503, body: {} },
    { status: 302, body: {}, headers: { location: "/v1/notifications/certs/CERT-elsewhere" } },
    { status: 200, body: Buffer.from("<html>") },
    { status: 404, body: {} },
    "drop",
  ];
  account.interfere = (_url, call) => faults[call - 1];
  await app.deliver(source, address(paid()), address(paid()));
  for (let tries = 0; tries < faults.length; tries++) {
    expect(await app.list("/payments")).toEqual([]);
    app.clock.advance(60 * MINUTE_MS);
    await app.drainInbox();
  }
  expect(await app.list("/payments")).toHaveLength(2);
  expect(await app.list("/rejections", { source: source.slug })).toEqual([]);

  app.clock.advance(DAY_MS);
  await app.deliver(source, address(paid()));
  expect(await app.list("/payments")).toHaveLength(3);
  expect(new Set(account.calls.map(({ pathname }) => pathname)).size, "the redirect was not followed").toBe(1);
  expect(account.calls).toHaveLength(faults.length + 1);
  expect((await app.send({ ...source, secret: "ANOTHER" }, address(paid()))).status).toBe(401);
});

/** Chooses the digits of "pad" so that the body has a given CRC. A CRC is linear, so that is elimination. */
function withCrc(event, wanted) {
  const bodyOf = (bits) => Buffer.from(JSON.stringify({ ...event, pad: bits.toString(2).padStart(64, "0") }));
  const base = crc32(bodyOf(0n));
  const basis = [];
  const reduce = (start) =>
    basis.reduce(
      (now, one) =>
        (now.crc ^ one.crc) >>> 0 < now.crc ? { crc: (now.crc ^ one.crc) >>> 0, bits: now.bits ^ one.bits } : now,
      start,
    );
  for (let bit = 0n; bit < 64n; bit++)
    basis.push(reduce({ crc: (crc32(bodyOf(1n << bit)) ^ base) >>> 0, bits: 1n << bit }));
  return bodyOf(reduce({ crc: (wanted ^ base) >>> 0, bits: 0n }).bits);
}

test("a known transmission with other bytes books nothing, although its signature holds", async () => {
  const app = await startApp({ now: NOW });
  const { source, address } = await connectSource(app, "paypal");
  const genuine = address(paid())(source.secret, NOW);
  await app.deliver(source, genuine);
  const body = withCrc(JSON.parse(paid(900_000)(source.secret).body), crc32(genuine.body));
  await app.deliver(source, { ...genuine, body });
  expect(await app.list("/payments")).toMatchObject([{ received: "30.00" }]);
  expect(await app.list("/exceptions", { status: "open" })).toMatchObject([{ kind: "conflicting_repeat" }]);
});

test("an event under a new transmission id is booked once, and another amount in it reaches a person", async () => {
  const app = await startApp({ now: NOW });
  const { source, address } = await connectSource(app, "paypal");
  const text = paid()(source.secret, NOW).body.toString();
  await app.deliver(source, address(paypalSigned(text)), address(paypalSigned(text)));
  expect(await app.list("/exceptions")).toEqual([]);
  expect(await app.list("/payments")).toMatchObject([{ received: "30.00" }]);
  await app.deliver(source, address(paypalSigned(text.replaceAll("30.00", "31.00"))));
  expect(await app.list("/payments")).toHaveLength(1);
  expect(await app.list("/exceptions")).toMatchObject([{ kind: "conflicting_amounts" }]);
});

test("requests that name a made-up certificate cannot keep the real one from being fetched", async () => {
  const app = await startApp({ now: NOW });
  const { source, address } = await connectSource(app, "paypal");
  const genuine = address(paid())(source.secret, NOW);
  const headers = { ...genuine.headers, "paypal-cert-url": `${genuine.headers["paypal-cert-url"]}-made-up` };
  // Ever smaller bodies fill the room to its last bytes.
  for (let size = ROOM.strangers.bytes / 32, count = 0; size >= 1; count++)
    if ((await app.send(source, { headers, body: Buffer.from(String(count).padEnd(size)) })).status === 503) size /= 8;

  expect((await app.send(source, genuine)).status).toBe(503);
  await app.drainInbox();
  await app.deliver(source, genuine);
  expect(await app.list("/payments")).toMatchObject([{ received: "30.00" }]);
});

test("sample traffic reaches a test source without any call", async () => {
  const app = await startApp();
  const source = await app.addSource("paypal", { mode: "test" });
  const { payments } = await app.api("POST", `/sources/${source.slug}/samples`, {});
  expect(await app.sql`select from calls`).toHaveLength(0);
  await app.drainInbox();
  expect(await app.list("/payments", { source: source.slug })).toHaveLength(payments);
});

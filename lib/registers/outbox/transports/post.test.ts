import { expect, test } from "vitest";
import { createDispatcher } from "@/lib/kernel/network/connect";
import { anySuccess, onlyOkOrAccepted } from "@/lib/providers/toolkit/replies";
import { serve } from "@/testing/loopback";
import { post } from "./post";

const dispatcher = createDispatcher({ settings: { privateHosts: ["127.0.0.1"] } });
const plain = { "content-type": "text/plain" };

async function postTo(answer, options = {}) {
  const url = new URL(await serve((request, response) => answer(response, request)));
  return post(
    dispatcher,
    { url, headers: {}, body: "{}", unmetRule: onlyOkOrAccepted, ...options },
    new AbortController().signal,
  );
}

test.each([
  [200, "text/plain", "OK", true, true],
  [200, "Text/Plain; charset=utf-8", "OK\n", true, true],
  [202, "text/plain", "", true, true],
  [200, "text/html", "OK", false, true],
  [200, "text/plain", "ok", false, true],
  [200, "text/plain", "NOT OK", false, true],
  [200, "text/plain", "", false, true],
  [202, "text/plain", "OK", false, true],
  [204, "text/plain", "", false, true],
  [404, "text/plain", "OK", false, false],
  [500, "text/plain", "OK", false, false],
])("%i %s %j acknowledges by default: %s; where any 2xx counts: %s", async (status, type, body, exact, any) => {
  const answer = (response) => response.writeHead(status, { "content-type": type }).end(body);
  expect((await postTo(answer)).failure === null).toBe(exact);
  expect((await postTo(answer, { unmetRule: anySuccess })).failure === null).toBe(any);
});

test.each([
  ["30", 30_000],
  ["Mon, 02 Mar 2026 10:00:45 GMT", 45_000],
  ["Mon, 02 Mar 2026 09:00:00 GMT", undefined],
  ["soon", undefined],
])("Retry-After: %s asks for %s ms", async (asked, ms) => {
  const headers = { "retry-after": asked, date: "Mon, 02 Mar 2026 10:00:00 GMT" };
  expect((await postTo((response) => response.writeHead(429, headers).end())).retryAfterMs).toBe(ms);
});

test("a redirect is named, and not followed", async () => {
  const paths = [];
  const reply = await postTo(
    (response, { url }) => paths.push(url) && response.writeHead(307, { location: "/login" }).end(),
  );
  expect(reply.failure).toContain("a redirect to /login");
  expect(paths).toEqual(["/"]);
});

test("an endless reply is cut off, and a storable excerpt is kept", async () => {
  let closed = false;
  const reply = await postTo((response) => {
    const pour = () => response.write(Buffer.alloc(64 * 1024), (error) => error || pour());
    response.writeHead(500).on("close", () => (closed = true));
    pour();
  });
  expect(reply).toMatchObject({ status: 500, failure: "HTTP 500.", reply: `${"\\u0000".repeat(2000)}…` });
  await expect.poll(() => closed).toBe(true);
});

test("a reply that never ends is judged on what was read by the deadline", async () => {
  const unfinished = (text) => postTo((response) => response.writeHead(200, plain).write(text), { limitMs: 1000 });
  const [whole, part, silent] = await Promise.all([
    unfinished("OK"),
    unfinished("O"),
    postTo(() => {}, { limitMs: 1000 }),
  ]);
  expect(whole.failure).toBeNull();
  expect(part).toMatchObject({ status: 200, reply: "O", failure: expect.stringContaining("only 200 with") });
  expect(silent).toMatchObject({ status: null, failure: "No reply within 1 seconds." });
});

test("a dropped connection is a failure with its cause", async () => {
  expect(await postTo((response) => response.destroy())).toMatchObject({
    status: null,
    failure: "No reply: other side closed",
  });
});

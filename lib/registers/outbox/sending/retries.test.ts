import { expect, test } from "vitest";
import { MINUTE_MS, SECOND_MS } from "@/lib/kernel/durations";
import { startApp } from "@/testing/app";
import { acknowledge, addEndpoint, announcer, manyNames, refuse, runOutTheSchedule, send } from "@/testing/outbox";
import { FAILURES_BEFORE_PROBING } from "./pace";
import { DEFAULT_IN_FLIGHT } from "../limits";

const START = "2027-03-01T12:00:00.000Z";
const minutesIn = (at) => (new Date(at) - new Date(START)) / MINUTE_MS;
const refuseSome =
  (pattern) =>
  (response, { data }) =>
    (pattern.test(data.reference) ? refuse : acknowledge)(response);

test("thirty attempts keep to the minute; then the owner gets an exception and the next message moves on", async () => {
  const app = await startApp({ now: START });
  const owner = await app.addPerson("support");
  const endpoint = await addEndpoint(app, refuseSome(/a1/), { ownerId: owner.id });
  await announcer(app)("a1", "a2");
  const expected = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 24, 39, 54, 69, 84];
  expected.push(144, 204, 264, 324, 384, 444, 504, 564, 624, 684, 744, 804, 864, 924, 16 * 60 + 24);

  for (const [made, minute] of expected.entries()) {
    if (made > 0) {
      app.clock.set(Date.parse(START) + minute * MINUTE_MS - 1);
      await send(app);
      const [first, second] = await endpoint.messages();
      expect(first).toMatchObject({ state: "retrying", attempts: made });
      expect([minutesIn(first.nextAttemptAt), minutesIn(first.givesUpAt)]).toEqual([minute, 984]);
      expect(second).toMatchObject({ state: "queued", behind: { id: first.id }, nextAttemptAt: null });
      app.clock.advance(1);
    }
    await send(app);
  }

  const tries = endpoint.requests.slice(0, 30);
  expect(tries.map(({ headers }) => minutesIn(headers["webhook-timestamp"] * SECOND_MS))).toEqual(expected);
  expect(new Set(tries.map(({ id, body }) => id + body)).size).toBe(1);
  expect(await endpoint.messages()).toMatchObject([{ state: "undelivered", attempts: 30 }, { state: "delivered" }]);
  expect(await app.list("/exceptions", { status: "open" })).toMatchObject([
    { kind: "message_undelivered", owner: { id: owner.id } },
  ]);
  app.clock.advance(1000 * MINUTE_MS);
  await send(app);
  expect(endpoint.requests).toHaveLength(31);
});

test("a dead endpoint gets one request at a time, and its backlog leaves oldest first once it answers", async () => {
  const app = await startApp({ now: START });
  const endpoint = await addEndpoint(app, refuse);
  const names = manyNames(400);
  await announcer(app)(...names);
  await send(app);
  const before = endpoint.requests.length;
  expect(before).toBeLessThan(FAILURES_BEFORE_PROBING + DEFAULT_IN_FLIGHT);
  expect((await endpoint.read()).health).toMatchObject({ probed: true, lastFailure: "HTTP 503.", successRate: 0 });

  for (let probe = 1; probe <= 3; probe++) {
    await send(app);
    app.clock.advance(10 * SECOND_MS);
    await send(app);
    expect(endpoint.requests).toHaveLength(before + probe);
  }

  Object.assign(endpoint, { answer: acknowledge, requests: [] });
  app.clock.advance(10 * SECOND_MS);
  await send(app);
  expect(endpoint.names().sort()).toEqual(names.toSorted());
  // After the probe, each leaves before those that lie more than the requests in flight behind it.
  const places = endpoint
    .names()
    .slice(1)
    .map((name) => names.indexOf(name));
  expect(Math.max(...places.map((place, index) => place - index))).toBeLessThanOrEqual(DEFAULT_IN_FLIGHT);
  expect((await endpoint.read()).health).toMatchObject({ probed: false, failingSince: null, queued: 0, retrying: 0 });
});

test("messages that always fail neither shut out a new one nor spend their attempts on its success", async () => {
  const app = await startApp({ now: START });
  const announce = announcer(app);
  const endpoint = await addEndpoint(app, refuseSome(/^bad/));
  await announce(...manyNames(150, "bad"));
  await send(app);
  for (const name of ["a1", "b1", "c1"]) {
    await announce(name);
    for (let probe = 0; probe < 2; probe++) {
      app.clock.advance(4 * SECOND_MS);
      await send(app);
    }
    expect(endpoint.names()).toContain(name);
  }
  expect(Math.max(...(await endpoint.messages()).map(({ attempts }) => attempts))).toBe(2);
});

test("Retry-After rests the endpoint, for a minute at most", async () => {
  const app = await startApp({ now: START });
  const announce = announcer(app);
  const endpoint = await addEndpoint(app, (response) => response.writeHead(429, { "retry-after": "86400" }).end());
  await announce("a1");
  await send(app);
  endpoint.answer = acknowledge;
  await announce("b1");
  app.clock.advance(MINUTE_MS - 1);
  await send(app);
  expect(endpoint.names()).toEqual(["a1"]);
  app.clock.advance(1);
  await send(app);
  expect(endpoint.names().sort()).toEqual(["a1", "a1", "b1"]);
});

test("an endpoint that keeps answering 410 raises an exception, which closes when it acknowledges", async () => {
  const app = await startApp({ now: START });
  const endpoint = await addEndpoint(app, (response) => response.writeHead(410).end());
  await announcer(app)("a1", "b1", "c1");
  await send(app);
  expect(await app.list("/exceptions", { status: "open" })).toMatchObject([{ kind: "endpoint_gone" }]);
  endpoint.answer = acknowledge;
  await runOutTheSchedule(app);
  expect(await app.list("/exceptions", { status: "open" })).toEqual([]);
});

test("a test that is acknowledged sets a failing endpoint's retries off at once", async () => {
  const app = await startApp({ now: START });
  const endpoint = await addEndpoint(app, refuse);
  await announcer(app)("a1");
  await send(app);
  const sendTest = () => app.api("POST", `/endpoints/${endpoint.id}/test`);
  expect(await sendTest()).toMatchObject({ status: 503, reply: "down for repairs", failure: "HTTP 503." });
  endpoint.answer = acknowledge;
  expect(await sendTest()).toMatchObject({ status: 200, contentType: "text/plain", failure: null });
  await send(app);
  expect(await endpoint.messages()).toMatchObject([{ state: "delivered", attempts: 2 }]);
});

test("a host that is no longer listed is not connected to, and the attempt names the setting", async () => {
  const app = await startApp();
  const endpoint = await addEndpoint(app);
  await announcer(app)("a1");
  const stricter = app.newContext();
  await send(app, { ...stricter, settings: { ...stricter.settings, privateHosts: [] } });
  expect(endpoint.requests).toEqual([]);
  expect((await endpoint.messages())[0].lastFailure).toContain("QUITTANCE_PRIVATE_HOSTS");
});

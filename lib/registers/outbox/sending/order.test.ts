import { expect, test } from "vitest";
import { MINUTE_MS } from "@/lib/kernel/durations";
import { seededRandom } from "@/lib/providers/sampling/random";
import { startApp } from "@/testing/app";
import { acknowledge, addEndpoint, announcer, manyNames, refuse, runOutTheSchedule, send } from "@/testing/outbox";
import { LEASE_MS } from "./lease";
import { DEFAULT_IN_FLIGHT } from "../limits";

const START = "2027-03-01T12:00:00.000Z";

test("with three workers, failures, and messages written meanwhile, each record's arrive in order and once", async () => {
  const app = await startApp();
  const announce = announcer(app);
  const random = seededRandom(3);
  const accepted = new Map();
  const open = new Set();
  const overlaps = [];
  const endpoint = await addEndpoint(app, (response, { data }) => {
    const record = data.reference.split("-")[0];
    if (open.has(record)) overlaps.push(data.reference);
    open.add(record);
    setImmediate(() => {
      open.delete(record);
      if (random.chance(0.05)) return refuse(response);
      accepted.set(record, [...(accepted.get(record) ?? []), data.revision]);
      acknowledge(response);
    });
  });
  let writing = true;
  const workers = [1, 2, 3].map(async () => {
    const ctx = app.newContext();
    while (writing) await send(app, ctx);
  });
  const revisions = Array.from({ length: 12 }, (_, index) => index + 1);
  await Promise.all(
    Array.from({ length: 15 }, async (_, record) => {
      for (const revision of revisions) await announce(`r${record}-${revision}`);
    }),
  );
  writing = false;
  await Promise.all(workers);
  await runOutTheSchedule(app);

  expect(overlaps).toEqual([]);
  expect([...accepted.values()]).toEqual(Array(15).fill(revisions));
  expect(endpoint.requests.length).toBeGreaterThan(15 * 12);
});

test("a message written while the one before it is being stored is not left behind", async () => {
  const app = await startApp();
  const announce = announcer(app);
  const endpoint = await addEndpoint(app);
  await announce("a1");
  await app.sql.begin(async (writer) => {
    await writer`
      with written as (
        insert into messages (endpoint_id, id, type, subject_id, body, created_at)
        select endpoint_id, id || '2', type, subject_id, replace(body, 'a1', 'a2'), created_at from messages returning *)
      insert into backlog (seq, endpoint_id, subject_id) select seq, endpoint_id, subject_id from written`;
    await send(app);
  });
  await send(app);
  expect(endpoint.names()).toEqual(["a1", "a2"]);
});

test.each([
  ["only its own record's messages", false, ["a1", "b1"]],
  ["every message, in strict order", true, ["a1"]],
])("a failure holds back %s", async (_, strictOrder, sentMeanwhile) => {
  const app = await startApp({ now: START });
  const answer = (response, { data }) => (data.reference === "a1" ? refuse : acknowledge)(response);
  const endpoint = await addEndpoint(app, answer, { strictOrder });
  await announcer(app)("a1", "b1", "a2");
  await send(app);
  expect(endpoint.names().sort()).toEqual(sentMeanwhile);
  const [first, ...later] = await endpoint.messages();
  expect(later.map(({ behind }) => behind?.id)).toEqual([strictOrder ? first.id : undefined, first.id]);

  Object.assign(endpoint, { answer: acknowledge, requests: [] });
  app.clock.advance(MINUTE_MS);
  await send(app);
  expect(endpoint.names()).toEqual(strictOrder ? ["a1", "b1", "a2"] : ["a1", "a2"]);
});

test.each([
  ["endpoint_paused", (app, endpoint, paused) => endpoint.change({ paused })],
  ["outbox_paused", (app, endpoint, paused) => app.api("PATCH", "/outbox", { paused, reason: "a drill" })],
])("with %s messages wait, say so, and then leave in order", async (heldBy, setPaused) => {
  const app = await startApp();
  const endpoint = await addEndpoint(app);
  await setPaused(app, endpoint, true);
  await announcer(app)("a1", "a2", "a3");
  await send(app);
  expect(await endpoint.messages()).toMatchObject(Array(3).fill({ state: "queued", heldBy, nextAttemptAt: null }));
  await setPaused(app, endpoint, false);
  await send(app);
  expect(endpoint.names()).toEqual(["a1", "a2", "a3"]);
});

test("an endpoint that hangs gets a bounded number of requests from all workers together, and delays no other", async () => {
  const app = await startApp();
  const held = [];
  const slow = await addEndpoint(app, (response) => held.push(response));
  const quick = await addEndpoint(app);
  await announcer(app)(...manyNames(200));
  const workers = [send(app), send(app, app.newContext())];
  await expect.poll(() => [quick.requests.length, held.length]).toEqual([200, DEFAULT_IN_FLIGHT]);
  slow.answer = acknowledge;
  held.forEach(acknowledge);
  await Promise.all(workers);
  expect(slow.requests).toHaveLength(200);
});

test("a sender that wakes after its lease was taken over stores nothing", async () => {
  const app = await startApp({ now: START });
  const held = [];
  const endpoint = await addEndpoint(app, (response) => held.push(response));
  await announcer(app)("a1");
  const frozen = send(app);
  await expect.poll(() => held).toHaveLength(1);
  endpoint.answer = acknowledge;
  const successor = { ...app.newContext(), now: () => new Date(Date.parse(START) + LEASE_MS) };
  await expect.poll(() => send(app, successor).then(() => endpoint.requests)).toHaveLength(2);
  refuse(held[0]);
  await frozen;
  expect(await endpoint.messages()).toMatchObject([{ state: "delivered", attempts: 1 }]);
});

test("a sender that is told to stop stores the replies in hand, starts no more, and gives its lease back", async () => {
  const app = await startApp({ now: START });
  const held = [];
  const endpoint = await addEndpoint(app, (response) => held.push(response));
  await announcer(app)(...manyNames(100));
  const budget = new AbortController();
  const run = send(app, app.ctx, budget.signal);
  await expect.poll(() => held).toHaveLength(DEFAULT_IN_FLIGHT);
  budget.abort();
  held.forEach(acknowledge);
  await run;
  expect(await endpoint.messages({ state: "delivered" })).toHaveLength(DEFAULT_IN_FLIGHT);
  endpoint.answer = acknowledge;
  await send(app);
  expect(endpoint.requests).toHaveLength(100);
});

test("an endpoint gets as many requests at once as it is set to take", async () => {
  const app = await startApp();
  const held = [];
  const endpoint = await addEndpoint(app, (response) => held.push(response), { maxInFlight: 3 });
  await announcer(app)(...manyNames(150));
  const sending = send(app);
  await expect.poll(() => held).toHaveLength(3);
  expect(await endpoint.change({ maxInFlight: 100 })).toMatchObject({ maxInFlight: 100 });
  await expect.poll(() => held).toHaveLength(100);
  endpoint.answer = acknowledge;
  held.forEach(acknowledge);
  await sending;
  expect(endpoint.requests).toHaveLength(150);
  for (const maxInFlight of [0, 1001])
    expect((await app.call("PATCH", `/endpoints/${endpoint.id}`, { maxInFlight })).status).toBe(400);
});

test("in strict order nothing that was read ahead passes a failure, or overlaps another request", async () => {
  const app = await startApp({ now: START });
  const random = seededRandom(5);
  const names = Array.from({ length: 300 }, (_, index) => `r${Math.floor(index / 3)}-${(index % 3) + 1}`);
  names.push(...manyNames(300));
  const accepted = [];
  const outOfTurn = [];
  const answer = (response, { data }) => {
    if (data.reference !== names[accepted.length]) outOfTurn.push(data.reference);
    setImmediate(() => {
      if (random.chance(0.04)) return refuse(response);
      accepted.push(data.reference);
      acknowledge(response);
    });
  };
  const endpoint = await addEndpoint(app, answer, { strictOrder: true });
  await announcer(app)(...names);
  await runOutTheSchedule(app);
  expect([outOfTurn, accepted]).toEqual([[], names]);
  expect(endpoint.requests.length).toBeGreaterThan(names.length);
});

test("in strict order a record's message leaves only once the one before it is stored as delivered", async () => {
  const app = await startApp();
  const storedBefore = [];
  const answer = async (response) => {
    storedBefore.push((await app.sql`select from message_attempts`).length);
    acknowledge(response);
  };
  await addEndpoint(app, answer, { strictOrder: true });
  await announcer(app)("a1", "a2", "a3", "a4");
  await send(app);
  expect(storedBefore).toEqual([0, 1, 2, 3]);
});

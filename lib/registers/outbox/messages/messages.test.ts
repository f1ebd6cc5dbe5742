import { expect, test } from "vitest";
import { HOUR_MS } from "@/lib/kernel/durations";
import { paymenticPaid } from "@/lib/providers/paymentic/samples";
import { seal } from "@/lib/kernel/sealing";
import { sendDue } from "@/lib/registers/outbox/sending/send-due";
import { startApp } from "@/testing/app";
import { acknowledge, addEndpoint, announcer, manyNames, refuse, runOutTheSchedule, send } from "@/testing/outbox";
import { expireMessages } from "../expire";

const START = "2027-03-01T12:00:00.000Z";
const reason = "the shop is back";
const openExceptions = (app) => app.list("/exceptions", { status: "open" });

test("a replay of an undelivered message is one more attempt, whose outcome is the replayer's", async () => {
  const app = await startApp({ now: START });
  const support = await app.addPerson("support");
  const endpoint = await addEndpoint(app, (response, { data }) =>
    (data.revision === 1 ? refuse : acknowledge)(response),
  );
  await announcer(app)("a1", "a2");
  await runOutTheSchedule(app);
  const [{ id }, later] = await endpoint.messages();
  const read = () => app.api("GET", `/messages/${id}`);
  expect((await read()).supersededBy.id).toBe(later.id);

  expect((await support.call("POST", `/messages/${id}/replay`, {})).json.message).toContain("reason");
  await support.api("POST", `/messages/${id}/replay`, { reason });
  await runOutTheSchedule(app);
  expect(await read()).toMatchObject({
    state: "undelivered",
    attempts: 31,
    replays: [{ reason, by: { id: support.id } }],
  });
  expect(await openExceptions(app)).toMatchObject([{ owner: { id: support.id } }]);

  endpoint.answer = acknowledge;
  await support.api("POST", `/messages/${id}/replay`, { reason });
  await send(app);
  expect(endpoint.requests.at(-1).id).toBe(id);
  expect(await read()).toMatchObject({ state: "delivered", attempts: 32 });
  expect(await openExceptions(app)).toEqual([]);
});

test("a delivered message can be sent once more, and a failure of that is an exception for the replayer", async () => {
  const app = await startApp({ now: START });
  const endpoint = await addEndpoint(app);
  await announcer(app)("a1");
  await send(app);
  const [support, { id }] = [await app.addPerson("support"), endpoint.requests[0]];
  async function replay(answer) {
    endpoint.answer = answer;
    await support.api("POST", `/messages/${id}/replay`, { reason });
    await runOutTheSchedule(app);
    return openExceptions(app);
  }
  expect(await replay(refuse)).toMatchObject([{ owner: { id: support.id }, link: `/messages/${id}` }]);
  expect(await endpoint.messages({ state: "delivered" })).toMatchObject([{ attempts: 2, lastFailure: "HTTP 503." }]);
  expect(await replay(acknowledge)).toEqual([]);
  expect(await replay(refuse)).toHaveLength(1);
  await app.api("DELETE", `/endpoints/${endpoint.id}`);
  expect(await openExceptions(app)).toEqual([]);
});

test("a replay passes a dead endpoint's backlog, but never an earlier message about its record", async () => {
  const app = await startApp({ now: START });
  const endpoint = await addEndpoint(app, refuse);
  await announcer(app)(...manyNames(200), "a1", "a2", ...manyNames(5, "z"));
  await send(app);
  const [first, second] = (await endpoint.messages()).slice(200);
  expect((await app.call("POST", `/messages/${second.id}/replay`, { reason })).json.message).toContain(first.id);
  endpoint.requests = [];
  await app.api("POST", `/messages/${first.id}/replay`, { reason });
  await send(app);
  expect(endpoint.names()).toEqual(["a1"]);
});

test("a recovery sends what failed since a time, in order, and its preview sends nothing", async () => {
  const app = await startApp({ now: START });
  const announce = announcer(app);
  const endpoint = await addEndpoint(app, refuse);
  await announce("old1");
  await runOutTheSchedule(app);
  app.clock.advance(HOUR_MS);
  const since = app.clock.now();
  await announce("a1", "a2");
  await runOutTheSchedule(app);
  await announce("a3");
  app.clock.advance(HOUR_MS);
  await send(app);

  Object.assign(endpoint, { answer: acknowledge, requests: [] });
  const recover = (more) => app.api("POST", `/endpoints/${endpoint.id}/recover`, { since, reason, ...more });
  expect(await recover({ preview: true })).toEqual({ undelivered: 2, retrying: 1 });
  await send(app);
  expect(endpoint.names()).toEqual([]);
  await recover();
  await send(app);
  expect(endpoint.names()).toEqual(["a1", "a2", "a3"]);
  expect(await endpoint.messages({ state: "undelivered" })).toMatchObject([{ about: "old1" }]);
  expect(await openExceptions(app)).toHaveLength(1);

  await app.api("DELETE", `/endpoints/${endpoint.id}`);
  expect([await openExceptions(app), await app.list("/messages", { state: "undelivered" })]).toEqual([[], []]);
});

test("a removed endpoint is sent nothing more, and its waiting messages say so", async () => {
  const app = await startApp();
  const announce = announcer(app);
  const endpoint = await addEndpoint(app);
  await announce("a1");
  await app.api("DELETE", `/endpoints/${endpoint.id}`);
  await announce("b1");
  await send(app);
  expect(endpoint.requests).toEqual([]);
  expect(await endpoint.messages()).toMatchObject([{ state: "undelivered", heldBy: "endpoint_removed" }]);
});

test("messages page newest first across endpoints, and are found by state and by their payment", async () => {
  const app = await startApp();
  const [good, bad] = [await addEndpoint(app), await addEndpoint(app, refuse)];
  await announcer(app)(...manyNames(6));
  await app.deliver(await app.addSource(), paymenticPaid("5.00", { externalReferenceId: "order-7" }));
  await send(app);

  const all = await app.list("/messages", { limit: 3 });
  expect(all.map(({ about }) => about)).toEqual([...manyNames(6), "order-7"].flatMap((name) => [name, name]).reverse());
  for (const [state, { id }] of Object.entries({ delivered: good, retrying: bad }))
    expect(await app.list("/messages", { state, limit: 2 })).toMatchObject(Array(7).fill({ state, endpoint: { id } }));
  const [payment] = await app.list("/payments");
  for (const q of [payment.id, payment.externalId, "order-7"])
    expect((await app.list("/messages", { q })).map(({ id }) => id)).toEqual([all[0].id, all[1].id]);
  expect(await app.list("/messages", { q: "order-7", state: "retrying" })).toMatchObject([
    { endpoint: { id: bad.id } },
  ]);
  expect(await app.list("/messages", { q: all[5].id })).toMatchObject([{ id: all[5].id }]);
  expect((await app.call("GET", "/messages?cursor=x")).status).toBe(400);
  expect(await app.api("GET", "/outbox")).toMatchObject({
    failingEndpoints: 1,
    waiting: 7,
    oldestWaitingAt: all.at(-1).createdAt,
  });
});

test("the endpoints that are counted as failing are those that are shown as failing", async () => {
  const app = await startApp({ now: START });
  const announce = announcer(app);
  const endpoint = await addEndpoint(app, refuse);
  const standing = async () => [
    (await endpoint.read()).health.status,
    (await app.api("GET", "/outbox")).failingEndpoints,
  ];
  await announce("a1");
  await send(app);
  expect(await standing()).toEqual(["retrying", 0]);
  await announce("b1", "c1");
  await send(app);
  expect(await standing()).toEqual(["failing", 1]);
  await endpoint.change({ paused: true });
  expect(await standing()).toEqual(["paused", 0]);
  await endpoint.change({ paused: false });
  await runOutTheSchedule(app);
  expect(await standing()).toEqual(["down", 1]);
  endpoint.answer = acknowledge;
  await app.api("POST", `/endpoints/${endpoint.id}/test`);
  expect(await standing()).toEqual(["undelivered", 0]);
});

test("retention takes the bodies of delivered messages, and spares those that may yet be sent", async () => {
  const app = await startApp({ now: START });
  const [good, bad] = [await addEndpoint(app), await addEndpoint(app, refuse)];
  await announcer(app)("a1");
  await send(app);
  app.clock.advance(HOUR_MS);
  expect(await expireMessages(app.ctx, app.clock.now())).toBe(false);
  expect(await good.messages()).toMatchObject([{ state: "delivered", expired: true }]);
  expect((await app.call("POST", `/messages/${good.requests[0].id}/replay`, { reason })).status).toBe(410);
  expect(await app.api("GET", `/messages/${bad.requests[0].id}/body`)).toEqual({ body: bad.requests[0].body });
});

test("a message that its transport cannot take fails alone, and stops nothing", async () => {
  const app = await startApp({ now: START });
  const endpoint = await addEndpoint(app);
  await announcer(app)("a1", "b1");
  await app.sql`update messages set body = null where body like '%a1%'`;
  await send(app);
  expect((await endpoint.messages()).map(({ state }) => state)).toEqual(["retrying", "delivered"]);

  // Slack's transport parses the body, and throws on one that is no JSON.
  await announcer(app)("c1");
  await app.sql`update messages set body = 'broken' where body like '%c1%'`;
  await app.sql`update endpoints set kind = 'slack', sealed_secret = ${seal(app.ctx, (await endpoint.read()).url)}`;
  await sendDue(app.ctx, ["slack"], AbortSignal.timeout(30_000));
  expect(await app.sql`select from message_attempts where failure like '%JSON%'`).toHaveLength(1);
});

import { sql } from "drizzle-orm";
import { expect, test } from "vitest";
import { transaction } from "@/lib/kernel/context";
import { later } from "@/lib/kernel/durations";
import { endStuckSessions } from "@/lib/service/monitoring/stuck-sessions";
import { startApp } from "@/testing/app";
import { acknowledge, addEndpoint, announcer, manyNames, send } from "@/testing/outbox";
import { DEFAULT_IN_FLIGHT } from "../limits";
import { LEASE_MS, leaseDueEndpoints, lockLeased } from "./lease";
import { step } from "./step";

const PATIENT = { timeout: 20_000 };

/** The context, with one method of its database wrapped. */
function intercepting(ctx, method, wrap) {
  const db = Object.create(ctx.db);
  db[method] = (...given) => wrap(() => ctx.db[method](...given));
  return { ...ctx, db };
}

async function withLeasedEndpoint() {
  const app = await startApp({ now: "2027-03-01T12:00:00.000Z" });
  const endpoint = await addEndpoint(app);
  await announcer(app)("a1");
  const [lease] = await leaseDueEndpoints(app.ctx, ["webhook"], []);
  return { app, endpoint, lease };
}

test("a sender's transaction may stand idle only as long as its lease lasts", async () => {
  const { app, lease } = await withLeasedEndpoint();
  const [{ setting }] = await transaction(app.ctx, async (tx) => {
    await lockLeased(tx, lease);
    return tx.db.execute(sql`select setting::int from pg_settings where name = 'idle_in_transaction_session_timeout'`);
  });
  expect(setting).toBe(LEASE_MS);
});

test("a sender that freezes where no timeout applies loses its endpoint's lock before other transactions lose theirs", async () => {
  const { app, endpoint, lease } = await withLeasedEndpoint();
  const thaws = [];
  const freeze = (first) =>
    transaction(app.newContext(), async (tx) => {
      await first(tx);
      await tx.db.execute(sql`set local idle_in_transaction_session_timeout = 0`);
      await new Promise((thaw) => thaws.push(thaw));
    }).then(
      () => "committed",
      () => "ended",
    );
  const frozen = [freeze((tx) => lockLeased(tx, lease)), freeze(() => {})];
  await expect.poll(() => thaws).toHaveLength(2);
  const successor = { ...app.ctx, now: () => later(app.clock.now(), LEASE_MS) };
  const sent = async () => {
    await endStuckSessions(app.ctx, { frozenMs: 60_000 });
    await send(app, successor);
    return endpoint.names();
  };
  await expect.poll(sent, { ...PATIENT, interval: 500 }).toEqual(["a1"]);
  for (const thaw of thaws) thaw();
  expect(await Promise.all(frozen)).toEqual(["ended", "committed"]);
});

test("a worker takes an endpoint over from its own sender, if the database never answers that one", async () => {
  const app = await startApp({ now: "2027-03-01T12:00:00.000Z" });
  const endpoint = await addEndpoint(app);
  await announcer(app)("a1", "a2");
  let answer;
  const ctx = intercepting(app.ctx, "transaction", (run) =>
    answer ? run() : new Promise((resolve) => (answer = resolve)).then(run),
  );
  const sending = send(app, ctx);
  await expect.poll(() => answer).toBeDefined();
  app.clock.advance(LEASE_MS);
  await expect.poll(() => endpoint.names(), PATIENT).toEqual(["a1", "a2"]);
  answer();
  await sending;
  expect(await endpoint.messages()).toMatchObject(Array(2).fill({ state: "delivered", attempts: 1 }));
});

test("a look for due endpoints that fails stops no sender", async () => {
  const app = await startApp();
  const held = [];
  const endpoint = await addEndpoint(app, (response) => held.push(response));
  await announcer(app)(...manyNames(50));
  let failures = 0;
  const ctx = intercepting(app.ctx, "execute", (run) =>
    held.length > 0 && failures++ === 0 ? Promise.reject(new Error("The connection was cut.")) : run(),
  );
  const errors = [];
  const sending = send(app, { ...ctx, log: { error: ({ err }) => errors.push(err.message) } });
  await expect.poll(() => [errors, held.length], PATIENT).toEqual([["The connection was cut."], DEFAULT_IN_FLIGHT]);
  endpoint.answer = acknowledge;
  held.forEach(acknowledge);
  await sending;
  expect(endpoint.requests).toHaveLength(50);
});

test("a sender holds few large bodies at once, and sends them all", async () => {
  const app = await startApp();
  const endpoint = await addEndpoint(app, acknowledge, { maxInFlight: 1000 });
  const names = manyNames(80);
  await announcer(app)(...names);
  await app.sql`update messages set body = body || repeat(' ', 1024 * 1024)`;
  const [lease] = await leaseDueEndpoints(app.ctx, ["webhook"], []);
  const pick = async (held) =>
    (await step(app.ctx, lease, { attempts: [], held, inFlight: 0, allowed: Infinity, inGap: false })).outgoing;
  const held = await pick([]);
  held.push(...(await pick(held)));
  expect(held.map(({ body }) => JSON.parse(body).data.reference)).toEqual(names.slice(0, 64));

  await send(app, { ...app.ctx, now: () => later(new Date(), LEASE_MS) });
  expect(endpoint.names().sort()).toEqual(names.toSorted());
});

import { traverseContractProcedures } from "@orpc/server";
import { sql } from "drizzle-orm";
import { expect, test } from "vitest";
import { z } from "zod";
import { withReadersPool } from "@/lib/kernel/context";
import { HOUR_MS } from "@/lib/kernel/durations";
import { inSnapshot } from "@/lib/kernel/readers";
import { startApp } from "@/testing/app";
import { addWallet } from "@/testing/wallets";
import { router } from "./router";

/** These set one switch to what their button says, or name the version that they are based on. */
const WITHOUT_WAS = ["digest.set", "mappings.save", "outbox.update", "topUps.setStop"];

test("every operation that changes settings takes the values that its caller last read", () => {
  const without = [];
  traverseContractProcedures({ router, path: [] }, ({ contract, path }) => {
    const { route, inputSchema } = contract["~orpc"];
    if (!["PATCH", "PUT"].includes(route.method)) return;
    const input = JSON.stringify(z.toJSONSchema(inputSchema, { io: "input", unrepresentable: "any" }));
    if (!input.includes('"was":')) without.push(path.join("."));
  });
  expect(without.sort()).toEqual(WITHOUT_WAS);
});

test("an edit is refused only where someone else has changed the same field to something else", async () => {
  const app = await startApp();
  const { path } = await addWallet(app, "50");
  const patch = (body) => app.call("PATCH", path, body);
  await patch({ spendingLimit: "70" });
  const refused = await patch({ spendingLimit: "90", graceDays: 3, was: { spendingLimit: null, graceDays: 7 } });
  expect(refused.json).toMatchObject({
    status: 409,
    data: { conflicts: [{ field: "spendingLimit", was: null, now: "70.00" }] },
  });
  expect((await patch({ graceDays: 3, was: { graceDays: 7 } })).json).toMatchObject({ spendingLimit: "70.00" });
  expect((await patch({ graceDays: 3, was: { graceDays: 7 } })).status).toBe(200);

  const rivals = await Promise.all([10, 11, 12, 13].map((graceDays) => patch({ graceDays, was: { graceDays: 3 } })));
  expect(rivals.map(({ status }) => status).sort()).toEqual([200, 409, 409, 409]);
});

test("a request with an id is carried out once, and its repeats get the same answer", async () => {
  const app = await startApp();
  const post = (id, path, body) => app.call("POST", path, body, { "quittance-request-id": id });
  const endpoint = { url: "http://127.0.0.1:9/hook", mode: "test" };
  const twins = await Promise.all([1, 2, 3].map(() => post("a", "/endpoints", endpoint)));
  expect(twins.map(({ json }) => json)).toEqual(Array(3).fill(twins[0].json));
  expect(await app.list("/endpoints")).toHaveLength(1);
  expect(await app.list("/audit", { action: "endpoints.create" })).toHaveLength(1);
  const [{ sealed_reply: stored }] = await app.sql`select sealed_reply from request_replies`;
  expect(stored.toString()).not.toContain(twins[0].json.secret);
  expect((await post("b", "/endpoints", endpoint)).json.id).not.toBe(twins[0].json.id);

  // An invitation runs its own transaction. A refusal is not remembered.
  const invite = (id) => post(id, "/people", { email: "new@example.com", role: "viewer" });
  const invited = await invite("c");
  expect(await invite("c")).toMatchObject({ status: 200, json: invited.json });
  const refusal = (await invite("d")).json;
  expect(refusal.status).toBe(409);
  expect((await invite("d")).json).toEqual(refusal);

  app.clock.advance(2 * HOUR_MS);
  await app.work();
  expect(await app.sql`select from request_replies`).toHaveLength(0);
});

test("the mark of changes stands still while nothing happens, and moves with a commit that comes late", async () => {
  const app = await startApp();
  const wallet = await addWallet(app, "50");
  const mark = async () => (await app.api("GET", "/changes")).mark;
  await app.work();
  const idle = await mark();
  app.clock.advance(30_000);
  await app.work();
  await app.api("POST", "/wallets/import", {
    wallets: [{ reference: "new", currency: "USD", mode: "test", openingBalance: "5" }],
    reason: "Moving",
    preview: true,
  });
  expect(await mark()).toBe(idle);

  await wallet.post("debits", "1");
  expect(await mark()).not.toBe(idle);
  const beforeCommit = await app.sql.begin(async (other) => {
    await other`update company set name = 'Late'`;
    return mark();
  });
  expect(await mark()).not.toBe(beforeCommit);
});

test("a read sees one moment", async () => {
  const app = await startApp();
  const names = await inSnapshot(withReadersPool(app.ctx), async ({ db }) => {
    const read = async () => (await db.execute(sql`select name from company`))[0].name;
    const first = await read();
    await app.api("PATCH", "/company", { name: "Renamed" });
    return [first, await read()];
  });
  expect(names[1]).toBe(names[0]);
});

test("a day that does not exist and a reversed range are refused, and text that looks like them is kept", async () => {
  const app = await startApp();
  const invoice = { reference: "2099-02-30", amount: "10", currency: "PLN", mode: "live" };
  for (const dueAt of ["2099-02-30T00:00:00Z", "2099-02-29", "2099-4-31", "12-31-2099"])
    expect((await app.call("POST", "/invoices", { ...invoice, dueAt })).json.message).toMatch(/^dueAt: must be a time/);
  expect(await app.api("POST", "/invoices", { ...invoice, dueAt: "2096-02-29T23:00:00-05:00" })).toMatchObject({
    reference: "2099-02-30",
    dueAt: "2096-03-01T04:00:00.000Z",
  });
  for (const list of ["/payments", "/notifications", "/audit"])
    expect((await app.call("GET", `${list}?from=2027-02-02&to=2027-02-01`)).json.message).toMatch(/^to: must not be/);
});

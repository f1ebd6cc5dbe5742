import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { DAY_MS } from "@/lib/kernel/durations";
import { startApp } from "@/testing/app";
import { addWallet, expectWalletsToAddUp, walletClient } from "@/testing/wallets";
import { debitWallet } from "./usage";

const times = (count, make) => Promise.all(Array.from({ length: count }, (_, index) => make(index)));

test("debits from several processes never overdraw, and twins make one entry", async () => {
  const app = await startApp();
  const wallet = await addWallet(app, "0.000100");
  const contexts = [app.ctx, app.newContext(), app.newContext()];
  const actor = { userId: app.adminId, role: "admin" };
  const answers = await times(450, (index) =>
    debitWallet(contexts[index % 3], actor, wallet.id, {
      idempotencyKey: `k${Math.floor(index / 3)}`,
      amount: "0.000001",
    }).catch((error) => error),
  );
  expect(new Set(answers.flatMap(({ id }) => id ?? [])).size).toBe(100);
  expect(answers.filter((answer) => answer instanceof Error).every(({ status }) => status === 402)).toBe(true);
  expect(await wallet.read()).toMatchObject({ balance: "0.00", sequence: 101 });
  await expectWalletsToAddUp(app.sql);
});

test("a pool of two serves parallel debits, holds and credits", async () => {
  const app = await startApp({ env: { QUITTANCE_POOL_SIZE: "2" } });
  const wallet = await addWallet(app, "100");
  const replies = await times(30, (index) => wallet.post(["debits", "holds", "credits"][index % 3], "1"));
  expect(replies.map(({ status }) => status)).toEqual(Array(30).fill(200));
  expect(await wallet.read()).toMatchObject({ balance: "100.00", held: "10.00", available: "90.00" });
});

test("a key never expires, belongs to one request, and is not used up by a refusal", async () => {
  const app = await startApp({ now: "2027-01-10T00:00:00Z" });
  const wallet = await addWallet(app, "1");
  const short = await wallet.post("debits", "2", { key: "a" });
  expect([short.status, short.json.data.code]).toEqual([402, "insufficient_funds"]);
  const credits = await times(5, () => wallet.post("credits", "9", { key: "c" }));
  expect(new Set(credits.map(({ json }) => json.id)).size).toBe(1);
  const first = await wallet.post("debits", "2", { key: "a" });

  app.clock.advance(800 * DAY_MS);
  expect((await wallet.post("debits", "2.000", { key: "a" })).json).toEqual(first.json);
  for (const [kind, amount, fields] of [
    ["debits", "3"],
    ["holds", "2"],
    ["credits", "2"],
    ["debits", "2", { usageReference: "m" }],
  ])
    expect((await wallet.post(kind, amount, { key: "a", ...fields })).status).toBe(409);
  expect((await wallet.read()).balance).toBe("8.00");
});

test("bad input names its cause and moves nothing", async () => {
  const app = await startApp();
  const wallet = await addWallet(app, "5");
  for (const amount of ["0", "-1", "1.0000001", 1, "1e2", undefined])
    expect((await wallet.post("debits", amount)).json.message).toMatch(/^amount: /);
  expect((await app.call("POST", `${wallet.path}/debits`, { amount: "1" })).json.message).toMatch(/^Idempotency-Key: /);
  expect((await wallet.post("debits", "1", { key: "k".repeat(256) })).json.message).toMatch(/^Idempotency-Key: /);
  expect((await app.call("POST", `/wallets/${randomUUID()}/debits`, { amount: "1", idempotencyKey: "k" })).status).toBe(
    404,
  );
  const viewer = await app.addPerson("viewer");
  expect((await viewer.call("POST", `${wallet.path}/debits`, { amount: "1", idempotencyKey: "k" })).status).toBe(403);
  expect((await wallet.read()).balance).toBe("5.00");
  expect((await wallet.post("debits", "1", { reason: 'a\0"\\b' })).json.reason).toBe('a\\u0000"\\b');
});

test("a batch is made whole or not at all, and a retry makes only what is new", async () => {
  const app = await startApp();
  const wallet = await addWallet(app, "10");
  const batch = (...keys) =>
    app.call("POST", `${wallet.path}/debits/batch`, {
      debits: keys.map((idempotencyKey) => ({ idempotencyKey, amount: "3" })),
    });
  expect((await batch("a", "b", "c", "d")).status).toBe(402);
  expect((await batch("a", "a")).status).toBe(422);
  const first = (await batch("a", "b")).json.data;
  const second = (await batch("c", "b", "a")).json.data;
  expect(second.map(({ balance }) => balance)).toEqual(["1.00", "4.00", "7.00"]);
  expect(second.slice(1).toReversed()).toEqual(first);
  await expectWalletsToAddUp(app.sql);
});

test("a hold ends once: captured, released or expired", async () => {
  const app = await startApp({ now: "2027-01-10T00:00:00Z" });
  const wallet = await addWallet(app, "10");
  const [one, two, three] = (await times(3, () => wallet.post("holds", "3", { expiresInSeconds: 60 }))).map(
    ({ json }) => json.id,
  );
  const settle = (id, how, body, key = randomUUID()) =>
    app.call("POST", `/holds/${id}/${how}`, body, { "idempotency-key": key });
  expect((await wallet.post("holds", "2")).status).toBe(402);
  expect((await settle(one, "capture", { amount: "3.01" })).status).toBe(422);
  expect((await settle(one, "capture", { ammount: "1" })).json.message).toMatch(/ammount/);
  expect((await settle(one, "capture", { amount: "1", currency: "EUR" })).json.message).toMatch(/holds USD/);
  const twins = await times(4, () => settle(one, "capture", { amount: "1.5" }, "same"));
  expect(twins.map(({ status }) => status)).toEqual([200, 200, 200, 200]);
  const rivals = await Promise.all([settle(two, "release"), settle(two, "release")]);
  expect(rivals.map(({ status }) => status).sort()).toEqual([200, 409]);

  app.clock.advance(60_000);
  await app.work();
  expect((await settle(three, "capture")).json.message).toBe("The hold is expired already.");
  expect(await app.api("GET", `/holds/${one}`)).toMatchObject({ status: "captured", captured: "1.50" });
  expect(await wallet.read()).toMatchObject({ balance: "8.50", held: "0.00" });
  await expectWalletsToAddUp(app.sql);
});

test("a delivery receipt settles the hold with its reference, once", async () => {
  const app = await startApp();
  const wallet = await addWallet(app, "1");
  for (const usageReference of ["m1", "m2"]) await wallet.post("holds", "0.0075", { usageReference });
  expect((await wallet.post("holds", "0.0075", { usageReference: "m1" })).status).toBe(409);
  const receipt = async (usageReference, status) =>
    (await app.call("POST", `${wallet.path}/delivery-receipts`, { usageReference, status })).status;
  expect([await receipt("m1", "delivered"), await receipt("m1", "delivered"), await receipt("m2", "failed")]).toEqual([
    200, 200, 200,
  ]);
  expect([await receipt("m2", "delivered"), await receipt("m3", "delivered")]).toEqual([409, 404]);
  const contrary = await app.call("POST", `${wallet.path}/delivery-receipts`, {
    usageReference: "m1",
    status: "failed",
  });
  expect(contrary.json.message).toBe("An earlier receipt for m1 said otherwise, and it stands.");
  expect(await wallet.read()).toMatchObject({ balance: "0.9925", held: "0.00" });
  expect((await wallet.entries({ q: "m1" })).map(({ kind }) => kind)).toEqual(["hold", "capture"]);
});

test("the spending limit counts holds, and starts again with the month", async () => {
  const app = await startApp({ now: "2027-01-31T23:00:00Z" });
  const wallet = await addWallet(app, "100", { spendingLimit: "10" });
  await wallet.post("debits", "6");
  await wallet.post("holds", "4");
  expect((await wallet.post("debits", "0.01")).json.data.code).toBe("spending_limit");
  app.clock.set("2027-02-01T00:00:00Z");
  expect((await wallet.post("debits", "6")).status).toBe(200);
});

test("a person's credit waits for a second person; an app's does not", async () => {
  const app = await startApp();
  const wallet = await addWallet(app);
  const [finance, integrator] = [await app.addPerson("finance"), await app.addPerson("app")];
  const asked = await wallet.post("credits", "5", { key: "k" });
  expect([asked.status, asked.json.id, (await wallet.read()).balance]).toEqual([202, null, "0.00"]);
  await finance.api("POST", `/approvals/${asked.json.proposal.proposalId}/approve`, { reason: "agreed" });
  expect((await wallet.post("credits", "5", { key: "k" })).json.entry.balance).toBe("5.00");
  await integrator.api("POST", `${wallet.path}/credits`, { amount: "2", reason: "bonus", idempotencyKey: "b" });
  expect((await wallet.read()).balance).toBe("7.00");
});

test("a statement is cut by time, and the chart's sample keeps the crossing", async () => {
  const app = await startApp({ now: "2027-01-31T12:00:00Z" });
  const wallet = await addWallet(app, "25");
  app.clock.set("2027-02-01T00:00:00Z");
  const debits = Array.from({ length: 1000 }, (_, index) => ({ idempotencyKey: `d${index}`, amount: "0.007" }));
  await app.api("POST", `${wallet.path}/debits/batch`, { debits });
  app.clock.set("2027-03-01T00:00:00Z");
  await wallet.post("debits", "1");

  const february = "from=2027-02-01T00:00:00Z&to=2027-03-01T00:00:00Z";
  expect(await app.api("GET", `${wallet.path}/statement?${february}`)).toEqual({
    currency: "USD",
    openingBalance: "25.00",
    closingBalance: "18.00",
    totals: [{ kind: "debit", count: 1000, amount: "-7.00" }],
  });
  expect(await wallet.entries({ only: "crossings" })).toMatchObject([{ idempotencyKey: "d714", available: "19.995" }]);
  const { points, complete } = await app.api("GET", `${wallet.path}/history?${february}`);
  expect([complete, points.length < 210, points.at(-1).balance]).toEqual([false, true, "18.00"]);
  expect(points.map(({ available }) => available)).toContain("19.995");
});

test("the database refuses an overdraft, a broken chain and a balance changed by hand", async () => {
  const app = await startApp();
  const { id } = await addWallet(app, "5");
  const insert = (amount, balance) => app.sql`
    insert into wallet_entries (wallet_id, sequence, id, at, kind, amount, held_change, balance, held, crossed_floor)
    values (${id}, 2, ${randomUUID()}, now(), 'debit', ${amount}, 0, ${balance}, 0, false)`;
  await expect(insert(-6, -1)).rejects.toThrow(/never_overdraw/);
  await expect(insert(-1, 5)).rejects.toThrow(/does not follow on/);
  await expect(app.sql`update wallets set balance = 6`).rejects.toThrow(/append-only/);
  await expect(app.sql`delete from wallet_entries`).rejects.toThrow(/append-only/);
});

test("the server's quick way to a debit answers as the router does", async () => {
  const app = await startApp();
  const wallet = await addWallet(app, "5");
  for (const [amount, key] of [
    ["1", "a"],
    ["2", "a"],
    ["9", "b"],
    ["x", "c"],
    ["1", "é"],
  ]) {
    // A trailing slash keeps a request off the quick way.
    const [quick, routed] = [
      await wallet.post("debits", amount, { key }),
      await wallet.post("debits/", amount, { key }),
    ];
    expect([quick.status, quick.json]).toEqual([routed.status, routed.json]);
  }
});

test("finance cannot take from a live wallet on its own word, and a person's debits are audited", async () => {
  const app = await startApp();
  const [live, test] = [await addWallet(app, "5"), await addWallet(app, "5", { mode: "test" })];
  const [finance, integrator] = [await app.addPerson("finance"), await app.addPerson("app")];
  const monthly = { reference: "fee", reason: undefined };
  for (const [kind, fields] of Object.entries({ debits: {}, holds: {}, "recurring-charges": monthly }))
    expect((await walletClient(finance, live).post(kind, "1", fields)).status, kind).toBe(403);
  expect((await walletClient(integrator, live).post("debits", "1")).status).toBe(200);
  await times(2, () => walletClient(finance, test).post("debits", "1", { key: "same" }));
  const audited = await app.sql`select user_id, subject from audit_log where action = 'wallets.spend'`;
  expect([...audited]).toEqual([{ user_id: finance.id, subject: test.id }]);
});

test.each(["credits", "debits", "holds"])("%s in another currency are refused", async (kind) => {
  const wallet = await addWallet(await startApp(), "10");
  const { status, json } = await wallet.post(kind, "1", { currency: "EUR" });
  expect([status, json.message]).toEqual([422, "currency: the wallet holds USD, not EUR"]);
  expect((await wallet.post(kind, "1", { currency: "USD" })).status).toBe(200);
});

test("a hold's key with another lifetime is a conflict", async () => {
  const wallet = await addWallet(await startApp(), "10");
  const hold = async (expiresInSeconds) => (await wallet.post("holds", "1", { key: "k", expiresInSeconds })).status;
  expect([await hold(60), await hold(60), await hold(61)]).toEqual([200, 200, 409]);
});

test("an empty wallet without a floor is low, not funded", async () => {
  const wallet = await addWallet(await startApp(), "1", { currency: "EUR" });
  expect((await wallet.read()).state).not.toBe("low");
  await wallet.post("debits", "1");
  expect((await wallet.read()).state).toBe("low");
});

test("a misspelt setting is refused, not passed over", async () => {
  const wallet = await addWallet(await startApp());
  await expect(wallet.change({ spending_limit: "10" })).rejects.toThrow(/spending_limit/);
});

test("a reference finds its own wallet, and none that only starts with it", async () => {
  const app = await startApp();
  await addWallet(app, undefined, { reference: "acme-2" });
  const { id } = await addWallet(app, undefined, { reference: "acme" });
  expect(await app.list("/wallets", { reference: "acme", mode: "live" })).toMatchObject([{ id }]);
});

test("JSON that is sent as a form is told so", async () => {
  const app = await startApp();
  const wallet = await addWallet(app, "5");
  const headers = { "content-type": "application/x-www-form-urlencoded", "idempotency-key": "k" };
  const { json } = await app.call("POST", `${wallet.path}/debits`, { amount: "1" }, headers);
  expect(json.message).toContain("Content-Type: application/json");
});

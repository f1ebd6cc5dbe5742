import { expect, test } from "vitest";
import { DAY_MS, HOUR_MS, later } from "@/lib/kernel/durations";
import { apiClient } from "@/testing/api-client";
import { startApp } from "@/testing/app";
import { browserSession, PASSWORD } from "@/testing/browser-session";
import { addWallet, walletClient } from "@/testing/wallets";
import { RECENT_MS } from "./recent";

const ADMIN = "admin@example.com";
const statusOf = async (app, { key }) => (await apiClient(app.url, key).call("GET", "/me")).status;

test("people see and end their own sessions, and nobody else's", async () => {
  const app = await startApp();
  const [desk, phone, tablet] = ["Desk", "Phone", "Tablet"].map((name) =>
    browserSession(app.url, { "user-agent": name }),
  );
  await desk.join(app.setupLink);
  for (const browser of [phone, tablet, desk]) await browser.signIn(ADMIN);
  const { sessions } = (await desk.call("GET", "/me/sessions")).json;
  expect(sessions).toMatchObject([
    { userAgent: "Desk", isCurrent: true, method: "password", address: "127.0.0.1" },
    { userAgent: "Tablet", isCurrent: false },
    { userAgent: "Phone", isCurrent: false },
  ]);
  const other = await app.addPerson("admin");
  expect((await other.call("DELETE", `/me/sessions/${sessions[2].id}`)).status).toBe(404);
  // An admin may give such a key to an auditor.
  const reader = apiClient(app.url, (await app.api("POST", "/keys", { name: "Audit", role: "auditor" })).key);
  expect((await reader.call("DELETE", "/me/sessions")).status).toBe(403);
  await desk.call("DELETE", `/me/sessions/${sessions[2].id}`);
  expect([(await phone.me()).status, (await tablet.me()).status]).toEqual([401, 200]);
  await desk.call("DELETE", "/me/sessions");
  expect([(await tablet.me()).status, (await desk.me()).status]).toEqual([401, 200]);
});

test("making a key, changing a secret and changing sign-in need a recent sign-in, but not of a key", async () => {
  const app = await startApp();
  const browser = browserSession(app.url);
  await browser.join(app.setupLink);
  const { slug, secret } = await app.addSource();
  const url = "http://127.0.0.1:9/hook";
  const endpoint = await app.api("POST", "/endpoints", { url, mode: "test" });
  const { id } = await app.addPerson("viewer");
  app.clock.advance(RECENT_MS);
  const guarded = [
    ["POST", "/keys", { name: "Script" }],
    ["POST", "/sources", { slug: "other", provider: "paymentic", mode: "live", secret }],
    ["PATCH", `/sources/${slug}`, { secret }],
    ["POST", "/endpoints", { url, mode: "test" }],
    ["PATCH", `/endpoints/${endpoint.id}`, { url }],
    ["POST", `/endpoints/${endpoint.id}/rotate-secret`, {}],
    ["PUT", "/channels", { kind: "slack", url }],
    ["POST", "/people", { email: "new@example.com", role: "admin" }],
    ["PATCH", `/people/${id}`, { role: "admin" }],
    ["POST", `/people/${id}/reset`, {}],
    ["PATCH", "/sign-in", { secondFactor: "optional" }],
    ["POST", "/sign-in/connection", { kind: "other", issuer: url, clientId: "a", clientSecret: "b" }],
    ["DELETE", "/sign-in/connection"],
    ["POST", "/sign-in/groups", { name: "it", role: "admin" }],
    ["POST", "/sign-in/groups/remove", { name: "it" }],
  ];
  const refusal = { status: 403, json: { data: { needs: "recent_sign_in" } } };
  for (const [method, path, body] of guarded)
    expect(await browser.call(method, path, body), path).toMatchObject(refusal);
  const input = { id, current: PASSWORD, password: PASSWORD };
  for (const route of ["password", "app/begin", "app/backup-codes", "app/remove", "passkey/begin", "passkey/remove"])
    expect(await browser.auth(route, input), route).toMatchObject(refusal);

  expect((await browser.call("PATCH", `/sources/${slug}`, { name: "Shop" })).status).toBe(200);
  expect((await app.call(...guarded[0])).status).toBe(200);
  await browser.signIn(ADMIN);
  expect((await browser.call(...guarded[0])).status).toBe(200);
});

test("a key expires, no later than the key that made it, and is not revoked with that one", async () => {
  const app = await startApp();
  const inHours = (hours) => later(app.clock.now(), hours * HOUR_MS).toISOString();
  const make = (maker, more = {}) => apiClient(app.url, maker.key).api("POST", "/keys", { name: "Key", ...more });
  expect((await app.call("POST", "/keys", { name: "Key", expiresAt: inHours(-1) })).status).toBe(400);
  const brief = await make(app, { expiresAt: inHours(1) });
  const child = await make(brief);
  expect(child.expiresAt).toBe(brief.expiresAt);
  const longer = await apiClient(app.url, brief.key).call("POST", "/keys", { name: "Key", expiresAt: inHours(2) });
  expect(longer.json.message).toContain("when your own key expires");
  const wallet = walletClient(apiClient(app.url, brief.key), await addWallet(app, "5"));
  expect((await wallet.post("debits", "1")).status).toBe(200);
  app.clock.advance(HOUR_MS);
  expect([await statusOf(app, brief), await statusOf(app, child)]).toEqual([401, 401]);
  // Debits have a way of their own past the router.
  expect((await wallet.post("debits", "1")).status).toBe(401);

  const current = await make(app);
  const next = await make(current);
  await apiClient(app.url, next.key).api("DELETE", `/keys/${current.id}`);
  expect([await statusOf(app, current), await statusOf(app, next)]).toEqual([401, 200]);
});

test("an auditor's access ends after their last day, with their sessions and keys, for good", async () => {
  const app = await startApp({ now: "2027-03-10T12:00:00Z" });
  await app.api("PATCH", "/company", { timeZone: "Asia/Tokyo" });
  const invite = (more) => app.call("POST", "/people", { email: "audit@example.com", role: "auditor", ...more });
  for (const wrong of [{ lastDay: "2027-03-09" }, { lastDay: "2027-03-11", role: "finance" }])
    expect((await invite(wrong)).json.message).toMatch(/^lastDay: /);
  const { id, link } = (await invite({ lastDay: "2027-03-11" })).json;
  const browser = browserSession(app.url);
  await browser.join(link);
  const key = (await browser.call("POST", "/keys", { name: "Script" })).json;
  const keys = (await browser.call("GET", "/keys")).json.data;
  expect((await browser.call("DELETE", `/keys/${keys.find(({ owner }) => owner.id !== id).id}`)).status).toBe(403);
  const standing = async () => [(await browser.me()).status, await statusOf(app, key)];

  app.clock.set("2027-03-11T14:59:00Z");
  expect(await standing()).toEqual([200, 200]);
  app.clock.set("2027-03-11T15:00:00Z");
  expect(await standing()).toEqual([401, 401]);
  expect((await browser.signIn("audit@example.com")).status).toBe(401);
  expect((await app.call("PATCH", `/people/${id}`, { lastDay: "2027-04-01" })).status).toBe(404);
  await app.work();
  expect(await app.list("/audit", { action: "people.endAccess" })).toHaveLength(1);
  app.clock.advance(DAY_MS);
  expect((await invite({})).json).toMatchObject({ id, lastDay: null, status: "invited" });
  expect(await standing()).toEqual([401, 401]);
});

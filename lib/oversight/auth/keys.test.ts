import { expect, test } from "vitest";
import { prepareInstallation } from "@/lib/service/host/startup";
import { apiClient } from "@/testing/api-client";
import { startApp } from "@/testing/app";
import { actorOfKey, KEY_CACHE_MS } from "./key-check";

const NOW = "2026-03-02T10:00:00Z";

test("a key is shown once and stored only as a hash", async () => {
  const app = await startApp();
  const { key } = await app.api("POST", "/keys", { name: "Shop", role: "app" });
  expect(await apiClient(app.url, key).api("GET", "/me")).toMatchObject({ id: app.adminId, role: "app" });
  const [listed] = await app.list("/keys");
  expect(listed).toMatchObject({ name: "Shop", ending: key.slice(-4), lastUsedAt: expect.any(String) });
  const stored = await app.sql`select api_keys::text from api_keys union all select audit_log::text from audit_log`;
  expect(JSON.stringify([listed, stored])).not.toContain(key.slice(3, -4));
});

test("a revoked key fails at once here, and within a second in another process", async () => {
  const app = await startApp({ now: NOW });
  const elsewhere = app.newContext();
  const { id, key } = await app.api("POST", "/keys", { name: "Shop" });
  const shop = apiClient(app.url, key);
  await shop.api("GET", "/me");
  expect(await actorOfKey(elsewhere, key)).toMatchObject({ keyId: id });
  await app.api("DELETE", `/keys/${id}`);
  expect((await shop.call("GET", "/me")).status).toBe(401);
  app.clock.advance(KEY_CACHE_MS);
  expect(await actorOfKey(elsewhere, key)).toBeUndefined();
});

test("calls with one key share one look-up", async () => {
  const app = await startApp({ now: NOW });
  const together = await Promise.all(Array.from({ length: 100 }, () => actorOfKey(app.ctx, app.key)));
  expect(together[0]).toMatchObject({ role: "admin" });
  expect(new Set([...together, await actorOfKey(app.ctx, app.key)]).size).toBe(1);
});

test("a key never has more rights than its user has now, or than it was given", async () => {
  const app = await startApp({ now: NOW });
  const ada = await app.addPerson("admin");
  const keys = [];
  for (const role of ["admin", "app", "viewer"]) keys.push((await ada.api("POST", "/keys", { name: role, role })).key);
  async function rolesAs(role) {
    await app.api("PATCH", `/people/${ada.id}`, { role });
    return Promise.all(keys.map(async (key) => (await apiClient(app.url, key).call("GET", "/me")).json.role));
  }
  expect(await rolesAs("admin")).toEqual(["admin", "app", "viewer"]);
  // The app's key is the company's, and has passed to another admin.
  expect(await rolesAs("support")).toEqual(["support", "app", "viewer"]);
});

test("nobody can make a key above their role, and only an admin one for an app", async () => {
  const app = await startApp();
  const finance = await app.addPerson("finance");
  const statusOf = async (role) => (await finance.call("POST", "/keys", { name: "Mine", role })).status;
  expect([await statusOf("admin"), await statusOf("app"), await statusOf("support")]).toEqual([403, 403, 200]);
});

test("people see and revoke only their own keys", async () => {
  const app = await startApp();
  const support = await app.addPerson("support");
  const { id } = await app.api("POST", "/keys", { name: "Shop", role: "viewer" });
  expect((await support.list("/keys")).map(({ owner }) => owner.id)).toEqual([support.id]);
  expect((await support.call("DELETE", `/keys/${id}`)).status).toBe(404);
});

test("a new QUITTANCE_ADMIN_KEY replaces the old one, which a restart does not bring back", async () => {
  const app = await startApp();
  const adminKey = "k".repeat(32);
  await prepareInstallation({ ...app.ctx, settings: { ...app.ctx.settings, adminKey } });
  await prepareInstallation(app.ctx);
  expect(await actorOfKey(app.ctx, app.key)).toBeUndefined();
  expect(await actorOfKey(app.ctx, adminKey)).toMatchObject({ role: "admin" });
});

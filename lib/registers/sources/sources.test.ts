import { expect, test } from "vitest";
import { closeContext, openContext } from "@/lib/kernel/context";
import { prepareInstallation } from "@/lib/service/host/startup";
import { startApp } from "@/testing/app";
import { connectSource } from "@/testing/fake-account";

const API = { baseUrl: "http://127.0.0.1:9/v1_2", key: "the-api-key", pointId: "5a3c90de" };

test("secrets are in no reply, and nowhere in the database in the clear", async () => {
  const app = await startApp();
  const source = await app.addSource("paymentic", { secret: "first-secret", api: API });
  const changed = await app.api("PATCH", `/sources/${source.slug}`, { secret: "second-secret" });
  const rows = await app.sql`
    select concat(s, encode(sealed_secret || sealed_previous_secret || sealed_api_key, 'escape')) from sources s
    union all select a::text from audit_log a`;
  expect(JSON.stringify([changed, await app.list("/sources"), rows])).not.toMatch(/(first|second)-secret|the-api-key/);
});

test("a secret key that is not the database's stops the start", async () => {
  const app = await startApp();
  const other = openContext({ ...app.ctx.settings, secretKey: "another key, of at least 32 characters" });
  await expect(prepareInstallation(other).finally(() => closeContext(other))).rejects.toThrow("QUITTANCE_SECRET_KEY");
});

test("changing the API's address asks for its key again", async () => {
  const app = await startApp();
  const path = `/sources/${(await app.addSource("paymentic", { api: API })).slug}`;
  const baseUrl = "http://127.0.0.1:10";
  expect((await app.call("PATCH", path, { api: { baseUrl } })).json.message).toMatch(/^api.key: is required again/);
  expect((await app.api("PATCH", path, { api: { pointId: "00000001" } })).api).toEqual({
    baseUrl: API.baseUrl,
    clientId: null,
    pointId: "00000001",
  });
  expect((await app.api("PATCH", path, { api: { baseUrl, key: "new" } })).api.baseUrl).toBe(baseUrl);
  expect((await app.api("PATCH", path, { api: null })).api).toBeNull();
});

test("a setting that is left out stays, and null puts it back to its default", async () => {
  const app = await startApp();
  const settings = { account: "acct_1", referenceKey: "order", toleranceSeconds: 60 };
  const { slug } = await app.addSource("stripe", { settings });
  const changed = await app.api("PATCH", `/sources/${slug}`, { settings: { account: null, referenceKey: null } });
  expect(changed.settings).toEqual({ referenceKey: "reference", walletKey: "wallet", toleranceSeconds: 60 });
});

test("every provider and preset that is listed makes a source that bears its title", async () => {
  const app = await startApp();
  const listed = await app.list("/providers");
  for (const { name, preset, title } of listed)
    expect(
      (await connectSource(app, name, { account: preset ?? name, settings: { preset } })).source.providerTitle,
    ).toBe(title);
  expect(listed.find(({ preset }) => preset === "paddle").guide.events).toContain("adjustment.updated");
  expect(listed.find(({ name }) => name === "stripe").canCharge).toBe(true);
  expect(listed.find(({ name }) => name === "standard").canCharge).toBe(false);
});

test("bad input names its field", async () => {
  const app = await startApp();
  const { slug } = await app.addSource();
  const viewer = await app.addPerson("viewer");
  for (const [fields, status, message] of [
    [{ slug }, 409, /^slug: /],
    [{ slug: "No Spaces" }, 400, /^slug: /],
    [{ slug: "new" }, 400, /^slug: must not be new/],
    [{ secret: undefined }, 400, /^secret: is required/],
    [{ provider: "constructor" }, 422, /^provider: must be one of .*paymentic/],
    [{ provider: "standard", secret: "not base64!" }, 422, /^secret: /],
    [{ api: { key: "k" } }, 422, /^api.pointId: /],
    [{ api: { ...API, baseUrl: "https://10.0.0.1" } }, 422, /QUITTANCE_PRIVATE_HOSTS/],
    [{ ownerId: viewer.id }, 422, /^ownerId: a viewer/],
  ]) {
    const reply = await app.call("POST", "/sources", {
      slug: "another",
      provider: "paymentic",
      mode: "live",
      secret: "a-secret",
      ...fields,
    });
    expect([reply.status, reply.json.message]).toEqual([status, expect.stringMatching(message)]);
  }
});

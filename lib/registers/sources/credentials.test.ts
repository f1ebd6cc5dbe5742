import { expect, test } from "vitest";
import { paymenticPaid } from "@/lib/providers/paymentic/samples";
import { startApp } from "@/testing/app";
import { connectSource } from "@/testing/fake-account";
import { MOLLIE_KEYS } from "@/tools/fake-providers/mollie";

test("each further key verifies until it is removed, and none is ever shown", async () => {
  const app = await startApp();
  const furtherKeys = { EUR: { secret: "the-euro-key" }, CZK: { secret: "the-crown-key" } };
  const source = await app.addSource("paymentic", { furtherKeys });
  const statusUnder = async (secret) => (await app.send({ ...source, secret }, paymenticPaid())).status;
  expect(await Promise.all([source.secret, "the-euro-key", "the-crown-key", "other"].map(statusUnder))).toEqual([
    200, 200, 200, 401,
  ]);

  const changed = await app.api("PATCH", `/sources/${source.slug}`, { furtherKeys: { EUR: null } });
  expect(changed.furtherKeys).toEqual([{ name: "CZK", api: null }]);
  expect(await Promise.all(["the-euro-key", "the-crown-key"].map(statusUnder))).toEqual([401, 200]);
  const stored = await app.sql`select encode(sealed_further_keys, 'escape') from sources`;
  expect(JSON.stringify([changed, stored, await app.list("/audit")])).not.toContain("the-crown-key");
});

test("a provider says which credentials it needs, and none follows the API to another address", async () => {
  const app = await startApp();
  for (const [provider, fields, message] of [
    ["mollie", {}, /^api: is required\. Mollie's calls/],
    ["mollie", { api: { key: "test_abc" } }, /^api.key: must begin with live_/],
    ["mollie", { api: { key: "access_abc" } }, /^api.pointId: an access token needs/],
    ["przelewy24", { api: { key: "k", pointId: "1" } }, /^secret: is required/],
    ["przelewy24", { secret: "crc", api: { key: "k" } }, /^api.pointId: is required/],
  ])
    expect((await app.call("POST", "/sources", { slug: "a", provider, mode: "live", ...fields })).json.message).toMatch(
      message,
    );

  const { source, api } = await connectSource(app, "przelewy24");
  const change = async (fields) => (await app.call("PATCH", `/sources/${source.slug}`, fields)).json;
  await change({ furtherKeys: { Second: { secret: "crc", api: { key: "k", pointId: "2" } } } });
  expect((await change({ api: { ...api, baseUrl: "http://127.0.0.1:9" } })).message).toMatch(
    /^furtherKeys.Second: give it again/,
  );
  expect((await change({ api: null })).message).toMatch(/^api: is required/);
});

test("credentials are tried at the provider, each of them, with what they may not do", async () => {
  const app = await startApp();
  const tried = ({ slug }) => app.api("POST", `/sources/${slug}/test-credentials`);
  const mollie = await connectSource(app, "mollie", { secret: undefined });
  expect(mollie.source.hasSecret).toBe(false);
  expect(await tried(mollie.source)).toEqual({ works: true, results: [{ key: null, works: true, notes: [] }] });
  await app.api("PATCH", `/sources/${mollie.source.slug}`, { api: { key: MOLLIE_KEYS.live, pointId: null } });
  expect((await tried(mollie.source)).results[0].notes).toEqual([expect.stringMatching(/cannot read fees/)]);

  const furtherKeys = { Second: { secret: "crc", api: { key: "wrong", pointId: "2" } } };
  const { source } = await connectSource(app, "przelewy24", { furtherKeys });
  expect(await tried(source)).toMatchObject({
    works: false,
    results: [{ works: true }, { key: "Second", works: false, notes: [expect.stringMatching(/401.*IP address/)] }],
  });
  expect((await app.call("POST", `/sources/${(await app.addSource("stripe")).slug}/test-credentials`)).status).toBe(
    422,
  );
});

import { expect, test } from "vitest";
import { DAY_MS, HOUR_MS, MINUTE_MS } from "@/lib/kernel/durations";
import { paymenticTransaction } from "@/lib/providers/paymentic/samples";
import { startApp } from "@/testing/app";
import { startWithProcessor } from "@/testing/wallets";

const reason = "The account is closed";
const openKinds = async (app) => (await app.list("/exceptions", { status: "open" })).map(({ kind }) => kind);

test("an archived source leaves lists, alerts and the month's blockers, keeps its books, and can come back", async () => {
  const app = await startApp({ now: "2026-11-10T12:00:00Z" });
  const source = await app.addSource();
  const { slug } = source;
  const slugs = async (query = {}) => (await app.list("/sources", query)).map((each) => each.slug);
  const blockers = async () => (await app.api("GET", "/months/2026-11")).blockers.map(({ kind }) => kind);
  await app.deliver(source, paymenticTransaction("A", "PAID", "10.00", {}, { at: app.clock.now() }));
  await app.api("PUT", `/alerts/limits/${slug}`, { quietHours: 2 });
  app.clock.advance(25 * DAY_MS);
  await app.work();
  expect([await openKinds(app), await blockers()]).toEqual([["source_quiet"], ["unreconciled_days"]]);

  expect(await app.api("POST", `/sources/${slug}/archive`, { reason })).toMatchObject({
    archivedAt: expect.any(String),
  });
  expect((await app.call("POST", `/sources/${slug}/archive`, { reason })).status).toBe(409);
  expect([await slugs(), await slugs({ state: "archived" }), await slugs({ state: "all" })]).toEqual([
    [],
    [slug],
    [slug],
  ]);
  expect([await openKinds(app), await blockers()]).toEqual([[], []]);
  expect(await app.list(`/sources/${slug}/balances`)).toMatchObject([{ received: "10.00" }]);
  app.clock.advance(3 * DAY_MS);
  await app.work();
  expect(await openKinds(app)).toEqual([]);
  const days = await app.list(`/sources/${slug}/calendar`, { first: "2026-12-04", last: "2026-12-06" });
  expect(days.map(({ state }) => state)).toEqual(["never_checked", "never_checked", "not_due"]);

  await app.api("POST", `/sources/${slug}/unarchive`, { reason: "It was the wrong one" });
  expect((await app.call("POST", `/sources/${slug}/unarchive`, { reason })).status).toBe(409);
  await app.work();
  expect([await slugs(), await openKinds(app), await blockers()]).toEqual([
    [slug],
    ["source_quiet"],
    ["unreconciled_days"],
  ]);
});

test("what its provider still sends is booked, and its owner is told again only of what is new", async () => {
  const app = await startApp({ now: "2026-11-10T12:00:00Z" });
  const owner = await app.addPerson("support");
  const source = await app.addSource("paymentic", { supportOwnerId: owner.id });
  async function pay(id) {
    app.clock.advance(MINUTE_MS);
    await app.deliver(source, paymenticTransaction(id, "PAID", "10.00", {}, { at: app.clock.now() }));
  }
  await pay("A");
  await app.api("POST", `/sources/${source.slug}/archive`, { reason });
  await app.work();
  expect(await openKinds(app)).toEqual([]);

  await pay("B");
  await app.work();
  const [told] = await app.list("/exceptions", { status: "open" });
  expect(told).toMatchObject({ kind: "archived_source_heard", owner: { id: owner.id } });
  expect(await app.list(`/sources/${source.slug}/balances`)).toMatchObject([{ received: "20.00" }]);

  await owner.api("POST", `/exceptions/${told.id}/close`, {
    resolution: "dismissed",
    reason: "A last one",
    evidence: "Seen",
  });
  app.clock.advance(HOUR_MS);
  await app.work();
  expect(await openKinds(app)).toEqual([]);
  await pay("C");
  await app.work();
  expect(await openKinds(app)).toEqual(["archived_source_heard"]);
  await app.api("POST", `/sources/${source.slug}/unarchive`, { reason });
  expect(await openKinds(app)).toEqual([]);
});

test("a source that tops wallets up cannot be archived, and an archived one is neither charged through nor pulled", async () => {
  const { app, source, newWallet } = await startWithProcessor();
  const wallet = await newWallet("25");
  const archive = () => app.call("POST", `/sources/${source.slug}/archive`, { reason });
  expect((await archive()).json.message).toMatch(/^1 wallet is topped up through/);
  await app.api("PATCH", `/wallets/${wallet.id}`, { topUp: { enabled: false } });
  expect((await archive()).status).toBe(200);

  const again = await app.call("PATCH", `/wallets/${wallet.id}`, { topUp: { enabled: true } });
  expect([again.status, again.json.message]).toEqual([422, expect.stringContaining("archived")]);
  app.clock.advance(2 * DAY_MS);
  await app.work();
  expect(await app.list("/reconciliations")).toEqual([]);
});

import { expect, onTestFinished, test } from "vitest";
import { raise, startMailServer } from "@/testing/alerts";
import { startApp } from "@/testing/app";
import { browserSession } from "@/testing/browser-session";

async function withSam(role = "support") {
  const app = await startApp();
  const sam = await app.api("POST", "/people", { email: " Sam@Example.com", role });
  const browser = browserSession(app.url);
  await browser.join(sam.link);
  return { app, sam, browser };
}

test("an invited person joins in their role, and cannot be invited twice", async () => {
  const { app, sam, browser } = await withSam();
  expect(sam).toMatchObject({ email: "sam@example.com", status: "invited" });
  expect((await browser.me()).json).toMatchObject({ id: sam.id, name: "Sam Reed", role: "support" });
  expect((await app.call("POST", "/people", { email: "sam@example.com", role: "admin" })).status).toBe(409);
  expect(JSON.stringify(await app.list("/audit"))).not.toContain(sam.link.split("#")[1]);
});

test("a reset ends the password, the sessions and earlier links", async () => {
  const { app, sam, browser } = await withSam();
  const first = await app.api("POST", `/people/${sam.id}/reset`, {});
  const second = await app.api("POST", `/people/${sam.id}/reset`, {});
  expect([(await browser.me()).status, (await browser.signIn(sam.email)).status]).toEqual([401, 401]);
  expect([(await browser.join(first.link)).status, (await browser.join(second.link)).status]).toEqual([410, 200]);
});

test("removing a person hands over their work and ends every way in", async () => {
  const { app, sam, browser } = await withSam();
  const kim = await app.addPerson("support");
  const { key } = (await browser.call("POST", "/keys", { name: "Script" })).json;
  const statusOfKey = async () => (await app.call("GET", "/me", undefined, { authorization: `Bearer ${key}` })).status;
  const source = await app.addSource("paymentic", { supportOwnerId: sam.id });
  await app.api("POST", "/endpoints", { url: "http://127.0.0.1:1/", mode: "live", ownerId: sam.id });
  await raise(app.ctx, { sourceId: source.id }, { sourceId: source.id });
  expect(await statusOfKey()).toBe(200);

  const removed = await app.api("POST", `/people/${sam.id}/remove`, { successorId: kim.id });
  expect(removed).toMatchObject({ status: "removed", successor: { id: kim.id }, exceptionsHandedOver: 2 });
  const owned = [...(await app.list("/exceptions")), ...(await app.list("/endpoints"))];
  expect(owned.map(({ owner }) => owner.id)).toEqual([kim.id, kim.id, kim.id]);
  expect((await app.api("GET", `/sources/${source.slug}`)).supportOwnerId).toBe(kim.id);
  expect((await app.list("/people")).map(({ id }) => id)).not.toContain(sam.id);
  expect([(await browser.me()).status, (await browser.signIn(sam.email)).status]).toEqual([401, 401]);
  expect(await statusOfKey()).toBe(401);

  expect(await app.api("POST", "/people", { email: sam.email, role: "viewer" })).toMatchObject({ id: sam.id });
  expect(await statusOfKey()).toBe(401);
});

test("work never passes to someone who cannot do it", async () => {
  const { app, sam } = await withSam("finance");
  const others = [await app.addPerson("viewer"), await app.addPerson("support"), sam];
  for (const { id } of others)
    expect((await app.call("POST", `/people/${sam.id}/remove`, { successorId: id })).status).toBe(400);
});

test("a lower role counts at once, and gives up what it cannot own", async () => {
  const { app, sam, browser } = await withSam("finance");
  const { slug } = await app.addSource("paymentic", { supportOwnerId: sam.id, financeOwnerId: sam.id });
  async function ownersAs(role) {
    await app.api("PATCH", `/people/${sam.id}`, { role });
    expect((await browser.me()).json.role).toBe(role);
    const { supportOwnerId, financeOwnerId } = await app.api("GET", `/sources/${slug}`);
    return [supportOwnerId, financeOwnerId];
  }
  expect(await ownersAs("support")).toEqual([sam.id, app.adminId]);
  expect(await ownersAs("viewer")).toEqual([app.adminId, app.adminId]);
});

test("there is always an admin, even when two step down at once", async () => {
  const app = await startApp();
  expect((await app.call("POST", `/people/${app.adminId}/remove`, {})).status).toBe(409);
  const ada = await app.addPerson("admin");
  const replies = await Promise.all([
    app.call("PATCH", `/people/${app.adminId}`, { role: "finance" }),
    ada.call("PATCH", `/people/${ada.id}`, { role: "finance" }),
  ]);
  expect(replies.map(({ status }) => status).sort()).toEqual([200, 409]);
});

test("the time zone is fixed once a month is closed", async () => {
  const app = await startApp();
  await app.api("PATCH", "/company", { timeZone: "Europe/Warsaw" });
  await app.sql`update company set closed_until = '2026-01-31T23:00:00Z'`;
  expect((await app.call("PATCH", "/company", { timeZone: "UTC" })).status).toBe(409);
  expect(await app.api("PATCH", "/company", { name: "Acme" })).toEqual({
    homeCurrency: null,
    name: "Acme",
    timeZone: "Europe/Warsaw",
  });
});

test.each([
  ["removed", "POST", "/remove", {}],
  ["moved to support", "PATCH", "", { role: "support" }],
  ["made a viewer", "PATCH", "", { role: "viewer" }],
])("when an admin is %s, the app goes on working and finance's work passes on", async (_, method, path, body) => {
  const { app, sam, browser } = await withSam("admin");
  const { key } = (await browser.call("POST", "/keys", { name: "Shop", role: "app" })).json;
  await raise(app.ctx, { kind: "gap", ownerId: sam.id });
  await app.api(method, `/people/${sam.id}${path}`, body);
  const me = await app.api("GET", "/me", undefined, { authorization: `Bearer ${key}` });
  expect(me).toMatchObject({ id: app.adminId, role: "app" });
  expect(await app.list("/exceptions", { kind: "gap" })).toMatchObject([{ owner: { id: app.adminId } }]);
});

test("a link is emailed once a mail server is set up, is never stored, and outlives a failure to send", async () => {
  const app = await startApp();
  const mailbox = await startMailServer();
  onTestFinished(mailbox.close);
  await app.api("PUT", "/channels", mailbox.channel);
  const sam = await app.api("POST", "/people", { email: "sam@example.com", role: "support" });
  expect(sam.emailed).toBe(true);
  expect(mailbox.take()).toMatchObject([{ to: sam.email, text: expect.stringContaining(sam.link) }]);
  expect(await app.sql`select from messages`).toHaveLength(0);

  mailbox.busy = true;
  const reset = await app.api("POST", `/people/${sam.id}/reset`, {});
  expect(reset).toMatchObject({ emailed: false, emailFailure: expect.stringContaining("451") });
  expect((await browserSession(app.url).join(reset.link)).status).toBe(200);
});

test("the only admin who can sign in stays one until another has joined", async () => {
  const { app, sam, browser } = await withSam("admin");
  const stepDown = async () => (await browser.call("PATCH", `/people/${sam.id}`, { role: "finance" })).status;
  const ada = await app.api("POST", "/people", { email: "ada@example.com", role: "admin" });
  expect([await stepDown(), (await browser.call("POST", `/people/${sam.id}/remove`, {})).status]).toEqual([409, 409]);
  await browserSession(app.url).join(ada.link);
  expect(await stepDown()).toBe(200);
});

import { expect, test } from "vitest";
import { DAY_MS, later } from "@/lib/kernel/durations";
import { browserSession } from "@/testing/browser-session";
import { startWithIssuer } from "@/testing/single-sign-on";

const member = (name, groups, more = {}) => ({ email: `${name}@example.com`, email_verified: true, groups, ...more });

async function withGroups(issuerOptions = {}) {
  const world = await startWithIssuer({ issuerOptions });
  for (const [name, role] of Object.entries({ books: "finance", desk: "support", it: "admin" }))
    await world.app.api("POST", "/sign-in/groups", { name, role });
  return world;
}

test("groups give and take roles at each sign-in, with the hand-over and the second look of an admin's change", async () => {
  const { app, issuer, sso } = await withGroups({ inUserInfo: true, secretIn: "client_secret_basic" });
  const witness = await app.addPerson("finance");
  issuer.accounts.kim = member("kim", ["desk", "books", "canteen"], { name: "Kim Lee" });
  const kim = await sso("kim");
  const { id } = kim.person;
  expect(kim.person).toMatchObject({ name: "Kim Lee", role: "finance" });
  expect(await app.list("/exceptions")).toMatchObject([
    { kind: "second_look", owner: { id: witness.id }, cause: expect.stringContaining("finance role to Kim Lee") },
  ]);
  expect((await app.call("PATCH", `/people/${id}`, { role: "admin" })).status).toBe(409);
  const source = await app.addSource("paymentic", { supportOwnerId: id, financeOwnerId: id });
  const owners = async () =>
    (await app.sql`select support_owner_id, finance_owner_id from sources where id = ${source.id}`.values())[0];
  const { key } = (await kim.call("POST", "/keys", { name: "Script" })).json;
  const byKey = browserSession(app.url, { authorization: `Bearer ${key}` });

  issuer.accounts.kim = member("kim", ["desk"]);
  expect((await sso("kim")).person.role).toBe("support");
  expect([(await byKey.me()).json.role, await owners()]).toEqual(["support", [id, app.adminId]]);

  issuer.accounts.kim = member("kim", undefined, { hasgroups: true });
  expect([(await sso("kim")).refused, (await kim.me()).status]).toEqual(["too_many_groups", 200]);

  issuer.accounts.kim = member("kim", ["canteen"]);
  expect((await sso("kim")).refused).toBe("no_group");
  expect([(await kim.me()).status, (await byKey.me()).status]).toEqual([401, 401]);
  expect(await owners()).toEqual([app.adminId, app.adminId]);

  issuer.accounts.kim = member("kim", ["desk"]);
  expect((await sso("kim")).person).toMatchObject({ id, role: "support" });
  expect((await byKey.me()).status).toBe(401);
  await app.api("POST", `/people/${id}/remove`, {});
  expect((await sso("kim")).refused).toBe("not_invited");
  const actions = (await app.list("/audit", { subject: id })).map(({ action }) => action);
  expect(actions.filter((action) => action.endsWith("ByGroup")).reverse()).toEqual([
    "people.joinByGroup",
    "people.setRoleByGroup",
    "people.removeByGroup",
    "people.joinByGroup",
  ]);
});

test("a group gives nobody another's address, no way round the issuer, and no end to the only admin", async () => {
  const { app, issuer, admin, sso, invite } = await withGroups();
  Object.assign(issuer.accounts, {
    unverified: member("new", ["desk"], { email_verified: false }),
    twin: member("admin", ["it"]),
    ada: member("admin", ["desk"]),
    sam: member("sam", ["books"]),
  });
  expect((await sso("unverified")).refused).toBe("unverified_email");
  expect((await sso("twin")).refused).toBe("email_taken");
  expect((await sso("ada", { link: true }, admin)).person.role).toBe("admin");
  expect(await app.list("/audit", { action: "people.keepOnlyAdmin" })).toHaveLength(1);

  const [sam, elsewhere] = [browserSession(app.url), browserSession(app.url)];
  await sam.join((await invite("sam@example.com", "viewer")).link);
  await elsewhere.signIn("sam@example.com");
  expect((await sso("sam", { link: true }, sam)).person.role).toBe("finance");
  expect([(await elsewhere.me()).status, (await elsewhere.signIn("sam@example.com")).status]).toEqual([401, 403]);

  // With no group left, roles stay as they are.
  for (const name of ["books", "desk", "it"]) await app.api("POST", "/sign-in/groups/remove", { name });
  expect((await sso("sam")).person.role).toBe("finance");
  expect((await elsewhere.signIn("sam@example.com")).status).toBe(200);
});

test("a group does not bring back, as somebody new, an account that a reset, a removal or a last day has ended", async () => {
  const { app, issuer, sso, invite } = await withGroups();
  await app.api("POST", "/sign-in/groups", { name: "audit", role: "auditor" });
  const ids = {};
  for (const [login, group] of Object.entries({ sam: "books", kim: "desk", lee: "audit" })) {
    // The issuer knows them by another address than the one that was invited.
    issuer.accounts[login] = member(`${login}.work`, [group]);
    const { token } = await invite(`${login}@example.com`, "viewer");
    ids[login] = (await sso(login, { token })).person.id;
  }
  const { link } = await app.api("POST", `/people/${ids.sam}/reset`);
  await app.api("POST", `/people/${ids.kim}/remove`, {});
  await app.api("PATCH", `/people/${ids.lee}`, { lastDay: later(app.clock.now(), DAY_MS).toISOString().slice(0, 10) });
  expect([(await sso("sam")).refused, (await sso("kim")).refused]).toEqual(["not_invited", "not_invited"]);
  expect((await app.list("/people")).find(({ id }) => id === ids.sam).status).toBe("invited");

  expect((await sso("sam", { token: link.split("#")[1] })).person.id).toBe(ids.sam);
  const renamed = await invite("kim.lee@example.com", "support");
  expect((await sso("kim", { token: renamed.token })).person.id).toBe(renamed.id);
  app.clock.advance(3 * DAY_MS);
  expect([(await sso("lee")).refused, (await sso("sam")).refused]).toEqual(["not_invited", null]);
});

test("the connection is not changed on the strength of a password that groups have made useless", async () => {
  const { app, issuer, admin, sso } = await withGroups();
  issuer.accounts.ada = member("admin", ["it"]);
  await sso("ada", { link: true }, admin);
  const change = () => app.call("POST", "/sign-in/connection", { ...issuer.connection, extraScopes: "mistyped" });
  expect(await change()).toMatchObject({ status: 409, json: { message: expect.stringContaining("from groups") } });
  for (const name of ["books", "desk", "it"]) await app.api("POST", "/sign-in/groups/remove", { name });
  expect((await change()).status).toBe(200);
});

import { expect, test } from "vitest";
import { startApp } from "@/testing/app";
import { appCode } from "@/testing/authenticator-app";
import { browserSession, PASSWORD } from "@/testing/browser-session";
import { MAX_TRIES_PER_ACCOUNT, THROTTLE_WINDOW_MS } from "./throttle";

const ADMIN = "admin@example.com";

async function beginApp(browser) {
  const { uri, backupCodes } = (await browser.auth("app/begin", { password: PASSWORD })).json;
  return { key: new URL(uri).searchParams.get("secret"), backupCodes };
}

async function addApp(browser) {
  const begun = await beginApp(browser);
  const first = appCode(begun.key);
  expect((await browser.auth("app", { code: first })).status).toBe(200);
  return { ...begun, first };
}

async function setUp() {
  const app = await startApp();
  const browser = browserSession(app.url);
  await browser.join(app.setupLink);
  /** A browser that has given the admin's password. */
  async function halfWay() {
    const other = browserSession(app.url);
    expect((await other.signIn(ADMIN)).json).toEqual({ factors: ["code"] });
    return { ...other, give: async (code, more = {}) => (await other.auth("sign-in/code", { code, ...more })).status };
  }
  return { app, browser, halfWay };
}

test("with an authenticator app a password alone gets nowhere, and each code works once", async () => {
  const { app, browser, halfWay } = await setUp();
  const earlier = browserSession(app.url);
  await beginApp(browser);
  expect((await earlier.signIn(ADMIN)).json).toEqual({ factors: [] });
  const { key, first, backupCodes } = await addApp(browser);
  expect([(await browser.me()).status, (await earlier.me()).status]).toEqual([200, 401]);

  const [one, two] = [await halfWay(), await halfWay()];
  expect([(await one.me()).status, (await one.auth("passkey/begin")).status]).toEqual([401, 401]);
  expect(await one.give(first)).toBe(403);
  const next = appCode(key, 1);
  expect((await Promise.all([one.give(next), two.give(next)])).sort()).toEqual([200, 403]);

  const three = await halfWay();
  expect(await three.give(backupCodes[0], { trustDevice: true })).toBe(200);
  // Signing in again asks again, and leaves the session alone meanwhile.
  expect((await three.signIn(ADMIN)).json).toEqual({ factors: ["code"] });
  expect([(await three.me()).status, await three.give(backupCodes[0])]).toEqual([200, 403]);

  const renewed = (await browser.auth("app/backup-codes", { password: PASSWORD })).json.backupCodes;
  expect([await three.give(backupCodes[1]), await three.give(renewed[0])]).toEqual([403, 200]);
  const stored = JSON.stringify([await app.sql`select * from authenticator_apps`, await app.list("/audit")]);
  for (const secret of [key, ...backupCodes, ...renewed]) expect(stored).not.toContain(secret);

  const waiting = await halfWay();
  await browser.auth("password", { current: PASSWORD, password: `${PASSWORD}!` });
  expect([await waiting.give(renewed[1]), (await browser.me()).status]).toEqual([410, 200]);
  expect((await waiting.signIn(ADMIN, `${PASSWORD}!`)).json).toEqual({ factors: ["code"] });

  const { link } = await app.api("POST", `/people/${app.adminId}/reset`);
  expect(await waiting.give(renewed[1])).toBe(410);
  expect((await waiting.join(link)).json).toEqual({ factors: [] });
  expect(await app.sql`select from authenticator_apps`).toHaveLength(0);
});

test("wrong codes are limited, signed in or not, and the right password does not start the count again", async () => {
  const { app, browser, halfWay } = await setUp();
  const wrong = (index) => `wrong-0000${index}`;
  const { key } = await beginApp(browser);
  for (let index = 0; index < MAX_TRIES_PER_ACCOUNT; index++)
    expect((await browser.auth("app", { code: wrong(index) })).status).toBe(403);
  expect((await browser.auth("app", { code: appCode(key) })).status).toBe(429);
  app.clock.advance(THROTTLE_WINDOW_MS);
  expect((await browser.auth("app", { code: appCode(key) })).status).toBe(200);

  for (const other of [await halfWay(), await halfWay()])
    for (let index = 0; index < MAX_TRIES_PER_ACCOUNT / 2; index++) expect(await other.give(wrong(index))).toBe(403);
  expect(await (await halfWay()).give(appCode(key, 1))).toBe(429);
  expect(await app.list("/audit", { action: "people.wrongCode" })).toHaveLength(2 * MAX_TRIES_PER_ACCOUNT);
});

test("a required factor confines those without one to setting it up, and leaves keys alone", async () => {
  const { app, browser } = await setUp();
  const joined = {};
  for (const role of ["finance", "support"]) {
    const { link } = await app.api("POST", "/people", { email: `${role}@example.com`, role });
    joined[role] = browserSession(app.url);
    const { secondFactor } = (await joined[role].auth("link", { token: link.split("#")[1] })).json;
    expect(secondFactor).toBe(role === "finance" ? "asked" : null);
    await joined[role].join(link);
  }
  const { finance, support } = joined;
  const { key } = (await finance.call("POST", "/keys", { name: "Script" })).json;
  const demand = (secondFactor) => browser.call("PATCH", "/sign-in", { secondFactor });
  expect((await demand("approvers")).json.message).toContain("before you have one yourself");
  await addApp(browser);
  expect((await demand("approvers")).status).toBe(200);

  expect(await finance.me()).toMatchObject({ status: 403, json: { data: { needs: "second_factor" } } });
  expect((await support.me()).status).toBe(200);
  expect((await browserSession(app.url, { authorization: `Bearer ${key}` }).me()).status).toBe(200);
  await addApp(finance);
  expect((await finance.me()).status).toBe(200);
  await finance.auth("app/remove");
  expect((await finance.me()).status).toBe(403);
  await demand("everyone");
  expect((await support.me()).status).toBe(403);
});

import { sql } from "drizzle-orm";
import { expect, test } from "vitest";
import { transaction } from "@/lib/kernel/context";
import { DAY_MS } from "@/lib/kernel/durations";
import { resetAdmin } from "@/lib/oversight/people/reset";
import { prepareInstallation } from "@/lib/service/host/startup";
import { startApp } from "@/testing/app";
import { browserSession, PASSWORD } from "@/testing/browser-session";
import { library } from "./library";
import { MAX_TRIES_PER_ACCOUNT, MAX_TRIES_PER_ADDRESS, THROTTLE_WINDOW_MS } from "./throttle";

const ADMIN = "admin@example.com";

async function setUp(env = {}) {
  const app = await startApp({ env });
  const browser = browserSession(app.url);
  const joined = await browser.join(app.setupLink);
  expect(joined.status).toBe(200);
  return { app, browser, joined };
}

test("an unattended admin has no password until the set-up link is used, and it works once", async () => {
  const app = await startApp();
  const browser = browserSession(app.url);
  const { setupLink: otherStart } = await prepareInstallation(app.ctx);
  expect((await browser.signIn(ADMIN, app.key)).status).toBe(401);
  expect((await browser.me()).status).toBe(401);

  const company = { name: "Acme", timeZone: "Europe/Warsaw" };
  const { cookies } = await browser.join(app.setupLink, { company, email: "other@example.com" });
  expect(cookies[0]).toMatch(/HttpOnly; SameSite=Lax/);
  expect((await browser.me()).json).toEqual({
    id: app.adminId,
    email: ADMIN,
    name: "Sam Reed",
    role: "admin",
    company,
  });

  for (const link of [app.setupLink, otherStart]) expect((await browserSession(app.url).join(link)).status).toBe(410);
  expect(await prepareInstallation(app.ctx)).toEqual({});
});

test("a refused set-up names the field and leaves the link good", async () => {
  const app = await startApp();
  const browser = browserSession(app.url);
  const refusals = [
    [{ password: "short" }, "password: must be at least 12 characters"],
    [{ name: "a\u0000b" }, "name: must be one line of text"],
    [{ company: { name: "Acme", timeZone: "+02:00" } }, "company.timeZone: must be a time zone"],
  ];
  for (const [fields, message] of refusals)
    expect((await browser.join(app.setupLink, fields)).json.message).toContain(message);
  expect((await browser.join(app.setupLink)).status).toBe(200);
});

test("of several who use one link at once, one gets in", async () => {
  const app = await startApp();
  const replies = await Promise.all([1, 2, 3].map(() => browserSession(app.url).join(app.setupLink)));
  expect(replies.map(({ status }) => status).sort()).toEqual([200, 410, 410]);
});

test("an invitation expires, and cannot change the company", async () => {
  const { app } = await setUp();
  const invite = (email) => app.api("POST", "/people", { email, role: "viewer" });
  const [early, late] = [await invite("early@example.com"), await invite("late@example.com")];
  const browser = browserSession(app.url);
  await browser.join(early.link, { company: { name: "Mine", timeZone: "Asia/Tokyo" } });
  expect((await browser.me()).json).toMatchObject({ role: "viewer", company: { name: "", timeZone: "UTC" } });
  app.clock.advance(7 * DAY_MS);
  expect((await browser.join(late.link)).status).toBe(410);
});

test("there is no sign-up, and a wrong email reads like a wrong password", async () => {
  const { app } = await setUp();
  const browser = browserSession(app.url);
  const signUp = await browser.auth("sign-up/email", { email: "new@example.com", password: PASSWORD, name: "New" });
  expect(signUp.status).toBe(404);
  const wrongPassword = await browser.signIn(ADMIN, "wrong password!");
  expect(wrongPassword.status).toBe(401);
  expect(await browser.signIn("new@example.com")).toEqual(wrongPassword);
  expect((await browser.signIn(" Admin@Example.com ")).status).toBe(200);
});

test("none of better-auth's own routes is served, even to an admin", async () => {
  const { app } = await setUp();
  const browser = browserSession(app.url);
  await browser.signIn(ADMIN);
  const paths = Object.values(library(app.ctx)).flatMap(({ path }) => path ?? []);
  expect(paths).toEqual(expect.arrayContaining(["/sign-in/social", "/two-factor/disable"]));
  const served = [];
  for (const path of paths) {
    const replies = [await browser.visit(`/api/auth${path}`), await browser.auth(path.slice(1))];
    if (replies.some(({ status }) => status !== 404)) served.push(path);
  }
  // Ours has the same name.
  expect(served).toEqual(["/sign-out"]);
});

test("signing out, expiry and a change of password each end sessions on the server", async () => {
  const { app, browser } = await setUp();
  const other = browserSession(app.url);
  await other.signIn(ADMIN);
  const copy = browserSession(app.url, { cookie: other.cookie() });
  expect((await copy.me()).status).toBe(200);
  await other.auth("sign-out", {});
  expect((await copy.me()).status).toBe(401);

  await other.signIn(ADMIN);
  const password = "another long password";
  expect((await browser.auth("password", { current: "not the one", password })).status).toBe(403);
  expect((await browser.auth("password", { current: PASSWORD, password })).status).toBe(200);
  expect([(await browser.me()).status, (await other.me()).status]).toEqual([200, 401]);
  expect((await other.signIn(ADMIN)).status).toBe(401);

  await app.sql`update sessions set expires_at = now() - interval '1 second'`;
  expect((await browser.me()).status).toBe(401);
});

test("a sign-in that overlaps a reset gets no session", async () => {
  const { app } = await setUp();
  const browser = browserSession(app.url);
  let signingIn;
  await transaction(app.ctx, async (tx) => {
    // Holds the sign-in up after it has checked the password, until the reset has committed.
    await tx.db.execute(sql`lock table sessions`);
    signingIn = browser.signIn(ADMIN);
    const waiting = () => app.sql`select from pg_locks where not granted and relation = 'sessions'::regclass`;
    await expect.poll(waiting).toHaveLength(1);
    await resetAdmin(tx, ADMIN);
  });
  expect([(await signingIn).status, (await browser.me()).status]).toEqual([401, 401]);
});

test("behind TLS the cookie is secure", async () => {
  const app = await startApp({ env: { QUITTANCE_PUBLIC_URL: "https://pay.example.com" } });
  expect((await browserSession(app.url).join(app.setupLink)).cookies[0]).toMatch(/^__Secure-.*; Secure/);
});

const from = (app, address) => browserSession(app.url, { "x-forwarded-for": address });

test("guesses at one account are limited, from however many addresses and all at once", async () => {
  const { app } = await setUp({ QUITTANCE_TRUSTED_PROXIES: "1" });
  const guesses = Array.from({ length: 14 }, (_, index) => from(app, `192.0.2.${index}`).signIn(ADMIN, "a guess"));
  const statuses = (await Promise.all(guesses)).map(({ status }) => status);
  expect(statuses.filter((status) => status === 401)).toHaveLength(MAX_TRIES_PER_ACCOUNT);
  expect(await from(app, "192.0.2.99").signIn(ADMIN)).toMatchObject({
    status: 429,
    json: { message: "Too many wrong passwords. Try again in 15 minutes." },
  });
  app.clock.advance(THROTTLE_WINDOW_MS);
  expect((await from(app, "192.0.2.99").signIn(ADMIN)).status).toBe(200);
});

test("guesses from one address are limited, and other addresses are not held up", async () => {
  const { app } = await setUp({ QUITTANCE_TRUSTED_PROXIES: "1" });
  for (let index = 1; index <= MAX_TRIES_PER_ADDRESS; index++)
    expect((await from(app, `2001:db8::${index}`).signIn(`user${index}@example.com`)).status).toBe(401);
  expect((await from(app, "2001:db8::ffff").signIn(ADMIN)).status).toBe(429);
  expect((await from(app, "192.0.2.1").signIn(ADMIN)).status).toBe(200);
});

test("whoever runs the server can let a locked-out admin back in", async () => {
  const { app, browser } = await setUp();
  const link = await resetAdmin(app.ctx, "Admin@example.com");
  expect([(await browser.me()).status, (await browser.signIn(ADMIN)).status]).toEqual([401, 401]);
  await browser.join(link);
  expect((await browser.me()).json).toMatchObject({ id: app.adminId, role: "admin" });
  expect(await app.list("/audit", { action: "people.resetAdmin" })).toMatchObject([{ user: null }]);
});

test("wrong passwords are in the audit log, twice at most in a window, and nothing that was typed is", async () => {
  const { app } = await setUp();
  const guesser = browserSession(app.url);
  for (let tries = 0; tries < MAX_TRIES_PER_ACCOUNT + 2; tries++) await guesser.signIn(ADMIN, "typed as a password");
  await guesser.signIn("typed-as-an-address@example.com", "typed as a password");
  const entries = await app.sql`select subject, user_id from audit_log where action = 'people.failSignIn' order by id`;
  expect(entries.map(({ subject, user_id }) => [subject, user_id])).toEqual(Array(2).fill([app.adminId, null]));
  expect(
    (await app.list("/audit", { action: "people.failSignIn" })).map(({ details }) => JSON.parse(details)),
  ).toMatchObject([
    { wrong: "passwords", tries: MAX_TRIES_PER_ACCOUNT, blocked: true },
    { wrong: "passwords", tries: 1, blocked: false },
  ]);
  expect((await app.sql`select database_to_xml(true, false, '')::text as xml`)[0].xml).not.toMatch(/typed.as.a/);
});

import { expect, test } from "vitest";
import { HOUR_MS } from "@/lib/kernel/durations";
import { appCode } from "@/testing/authenticator-app";
import { browserSession, PASSWORD } from "@/testing/browser-session";
import { CLIENT } from "@/testing/issuer";
import { startWithIssuer } from "@/testing/single-sign-on";

const TENANT = "0a1b2c3d-0000-4000-8000-000000000001";
const verified = (email, more = {}) => ({ email, email_verified: true, ...more });

test("a person is known by issuer and subject, and an email alone lets nobody in", async () => {
  const { app, issuer, admin, sso, invite } = await startWithIssuer();
  const sam = await invite("sam@example.com", "support");
  Object.assign(issuer.accounts, {
    stranger: verified("stranger@example.com"),
    twin: verified("admin@example.com"),
    sam: verified("sam@example.com", { name: "Sam Reed" }),
  });
  // better-auth would sign the first up, and link the others by their verified address.
  await app.sql`update users set email_verified = true`;
  for (const login of ["stranger", "twin", "sam"])
    expect(await sso(login, { requestSignUp: true })).toMatchObject({ refused: "not_invited", person: undefined });
  expect(await app.list("/people")).toHaveLength(2);

  expect((await sso("sam", { token: sam.token })).person).toMatchObject({ id: sam.id, name: "Sam Reed" });
  expect((await sso("stranger", { token: sam.token })).refused).toBe("link_expired");
  Object.assign(issuer.accounts, { sam: verified("admin@example.com"), stranger: verified("sam@example.com") });
  expect((await sso("sam")).person).toMatchObject({ id: sam.id, email: "sam@example.com", role: "support" });
  expect((await sso("stranger")).refused).toBe("not_invited");
  expect((await (await sso("sam")).auth("passkey/begin")).json.message).toContain("goes with a password");

  expect((await sso("sam", { link: true }, admin)).refused).toBe("linked_elsewhere");
  expect((await sso("ada", { link: true }, admin)).refused).toBeNull();
  expect((await sso("twin", { link: true }, admin)).refused).toBe("linked_already");
  expect((await sso("ada")).person.id).toBe(app.adminId);

  // Single sign-on asks for no code, so a password alone must not be enough to link an account.
  const [kim, thief] = [browserSession(app.url), browserSession(app.url)];
  await kim.join((await invite("kim@example.com", "finance")).link);
  const { uri } = (await kim.auth("app/begin", { password: PASSWORD })).json;
  await kim.auth("app", { code: appCode(new URL(uri).searchParams.get("secret")) });
  await thief.signIn("kim@example.com");
  expect((await thief.auth("sso", { link: true })).status).toBe(401);

  const log = await app.list("/audit");
  expect(log.map(({ action }) => action)).toEqual(
    expect.arrayContaining(["signIn.connect", "people.refuseSignIn", "people.join", "people.linkAccount"]),
  );
  // Neither the client's secret nor any token of the issuer's is stored in clear.
  const stored = await app.sql`select database_to_xml(true, false, '')::text as xml`;
  for (const secret of [CLIENT.clientSecret, sam.token, "eyJhbGci"]) expect(stored[0].xml).not.toContain(secret);
  expect(JSON.stringify(await app.api("GET", "/sign-in"))).not.toContain(CLIENT.clientSecret);
});

test("a way back works once, in the browser that left, and only with a token that the issuer signed", async () => {
  const { app, issuer, admin, leave, comeBack, sso } = await startWithIssuer();
  await sso("ada", { link: true }, admin);
  const browser = browserSession(app.url);
  const address = await leave(browser, "ada", { next: "//elsewhere.example/" });
  const copy = browserSession(app.url, { cookie: browser.cookie() });
  expect(await comeBack(browserSession(app.url), address)).toBe("expired");
  expect((await browser.visit(address)).headers.get("location")).toBe(`${app.url}/`);
  expect(await comeBack(copy, address)).toBe("expired");

  // A code that was made for one sign-in is no good in another.
  const [one, other] = [browserSession(app.url), browserSession(app.url)];
  const [stolen, own] = [new URL(await leave(one, "ada")), new URL(await leave(other, "stranger"))];
  own.searchParams.set("code", stolen.searchParams.get("code"));
  expect(await comeBack(other, own.href)).toBe("issuer_failed");
  expect((await sso("")).refused).toBe("declined");

  const withToken = await other.auth("sso", { idToken: { token: "a.b.c" } });
  expect(Object.keys(withToken.json)).toEqual(["url"]);
  for (const route of ["sign-in/social", "link-social"]) expect((await other.auth(route)).status).toBe(404);
  const otherNonce = new URL(withToken.json.url);
  otherNonce.searchParams.set("nonce", "another");
  expect(await comeBack(other, await issuer.signIn(browserSession(issuer.url), otherNonce.href, "ada"))).toBe(
    "issuer_failed",
  );
  expect((await other.me()).status).toBe(401);

  const keys = JSON.stringify(issuer.otherKeys());
  issuer.faults.interfere = (request, response) => request.url === "/jwks" && response.end(keys);
  expect(await sso("ada")).toMatchObject({ refused: "issuer_failed", person: undefined });

  app.clock.advance(10 * HOUR_MS);
  expect((await browser.me()).status).toBe(401);
});

test("Google and Entra let in only the company's own accounts", async () => {
  const { app, issuer, sso, invite } = await startWithIssuer({ connection: { kind: "google", tenant: "example.com" } });
  const { id, token } = await invite("sam@example.com", "viewer");
  Object.assign(issuer.accounts, {
    private: verified("sam@example.com"),
    other: verified("sam@example.com", { hd: "example.org" }),
    sam: verified("sam@example.com", { hd: "example.com", tid: TENANT, oid: "object 1" }),
  });
  for (const login of ["private", "other"]) expect((await sso(login, { token })).refused).toBe("other_tenant");
  const sam = await sso("sam", { token, again: true });
  expect(sam.person.id).toBe(id);

  // The same subject at another issuer is somebody else.
  await app.api("POST", "/sign-in/connection", { ...issuer.connection, kind: "entra", tenant: TENANT });
  expect([(await sam.me()).status, (await sso("sam")).refused]).toEqual([401, "not_invited"]);
  const again = { token: (await app.api("POST", `/people/${id}/reset`)).link.split("#")[1] };
  issuer.accounts.other = { tid: TENANT.replace(/1$/, "2"), oid: "object 1" };
  expect((await sso("other", again)).refused).toBe("other_tenant");
  await sso("sam", again);
  issuer.accounts["new sub"] = { tid: TENANT, oid: "object 1" };
  expect((await sso("new sub")).person.id).toBe(id);
});

test("an issuer that is down stops only single sign-on", async () => {
  const { app, issuer, admin, leave, comeBack, sso } = await startWithIssuer();
  await sso("ada", { link: true }, admin);
  const browser = browserSession(app.url);
  const address = await leave(browser, "ada");
  issuer.faults.interfere = (request) => request.socket.destroy();
  expect(await comeBack(browser, address)).toBe("issuer_failed");
  expect((await browser.auth("sso")).status).toBe(502);
  expect((await admin.me()).status).toBe(200);
  expect((await browser.signIn("admin@example.com")).status).toBe(200);

  issuer.faults.interfere = () => true;
  expect(await app.api("POST", "/sign-in/connection/test")).toMatchObject({
    ok: false,
    fault: expect.stringContaining("no answer within 10 seconds"),
  });
  issuer.faults.interfere = undefined;
  expect((await sso("ada")).refused).toBeNull();
}, 60_000);

test("a sign-in is recent only if the issuer checked the person recently, whatever the browser asked of it", async () => {
  const { app, issuer, comeBack, sso, invite } = await startWithIssuer();
  const makesKey = async (browser) =>
    (await browser.call("POST", "/keys", { name: "Script" })).json.data?.needs ?? "made";
  expect(await makesKey(await sso("sam", { token: (await invite("sam@example.com", "admin")).token }))).toBe("made");

  const [browser, atIssuer] = [browserSession(app.url), browserSession(issuer.url)];
  async function signIn(departure, without = []) {
    const url = new URL((await browser.auth("sso", departure)).json.url);
    for (const name of without) url.searchParams.delete(name);
    expect(await comeBack(browser, await issuer.signIn(atIssuer, url.href, "sam"))).toBeNull();
    return makesKey(browser);
  }
  issuer.logins.agoSeconds = 3600;
  expect(await signIn({})).toBe("recent_sign_in");
  issuer.logins.agoSeconds = 0;
  expect(await signIn({})).toBe("recent_sign_in");
  expect(await signIn({ again: true }, ["prompt", "max_age"])).toBe("recent_sign_in");
  expect(await signIn({ again: true })).toBe("made");
});

import { expect, test } from "vitest";
import { MAX_STARTS_PER_ADDRESS, THROTTLE_WINDOW_MS } from "@/lib/oversight/auth/throttle";
import { resetAdmin } from "@/lib/oversight/people/reset";
import { prepareInstallation } from "@/lib/service/host/startup";
import { createRequestHandler } from "@/server/request-handler";
import { browserSession } from "@/testing/browser-session";
import { serve } from "@/testing/loopback";
import { startWithIssuer } from "@/testing/single-sign-on";
import { connectionInput, connectionOf } from "./connection";

test("an issuer that serves the whole world must be held to one company", () => {
  const read = (input) => () =>
    connectionOf(connectionInput.parse({ clientId: "a", clientSecret: "b", ...input }), undefined);
  expect(read({ kind: "google" })).toThrow("tenant: must be your Workspace's domain");
  for (const tenant of [undefined, "common", "organizations", "9188040d-6c67-4c5b-b112-36a304b66dad"])
    expect(read({ kind: "entra", tenant })).toThrow("tenant: must be the ID of your own directory");
  for (const issuer of ["https://accounts.google.com", "https://login.microsoftonline.com/common/v2.0"])
    expect(read({ kind: "other", issuer })).toThrow("kind: must be Google Workspace or Microsoft Entra");
});

test("a connection is saved only if it passes its test, and every call obeys the rule on private addresses", async () => {
  const { app, issuer } = await startWithIssuer();
  const saved = await app.api("GET", "/sign-in");
  const refusal = async (changes) =>
    (await app.call("POST", "/sign-in/connection", { ...issuer.connection, ...changes })).json.message;
  expect(await refusal({ clientSecret: "another" })).toContain("does not accept this client ID and secret");
  expect(await refusal({ issuer: `${issuer.url}/` })).toContain(`calls itself ${issuer.url},`);
  expect(await refusal({ issuer: `${issuer.url}/realm` })).toContain("answered 404");
  expect(await refusal({ issuer: `${issuer.url}/realm`, clientSecret: undefined })).toContain("clientSecret: is req");

  // The same server, under a name that QUITTANCE_PRIVATE_HOSTS does not list.
  const unlisted = issuer.url.replace("127.0.0.1", "localhost");
  const path = "/.well-known/openid-configuration";
  const document = await (await fetch(issuer.url + path)).json();
  const hosts = new Set();
  for (const field of ["jwks_uri", "token_endpoint"]) {
    const pointed = JSON.stringify({ ...document, [field]: document[field].replace(issuer.url, unlisted) });
    issuer.faults.interfere = ({ url, headers }, response) =>
      hosts.add(headers.host) && url === path && response.end(pointed);
    expect(await refusal({})).toContain("localhost is not a public address");
  }
  expect(await refusal({ issuer: unlisted })).toContain("localhost is not a public address");
  expect([...hosts]).toEqual([new URL(issuer.url).host]);
  issuer.faults.interfere = (_, response) => response.writeHead(302, { location: unlisted + path }).end();
  expect(await refusal({})).toContain("answered 302");
  expect(await app.api("GET", "/sign-in")).toEqual(saved);
});

test("passwords go off only for an admin who has another way in, and reset-admin brings them back", async () => {
  const { app, issuer, admin, sso, invite } = await startWithIssuer();
  const otherProcess = browserSession(await serve(createRequestHandler(app.newContext())));
  const switchOff = () => app.call("PATCH", "/sign-in", { passwords: false });
  expect((await switchOff()).json.message).toContain("before you have signed in through this connection");
  expect((await otherProcess.signIn("admin@example.com")).status).toBe(200);
  await sso("ada", { link: true }, admin);
  await app.api("POST", "/sign-in/connection", { ...issuer.connection, groupsClaim: "roles" });
  expect((await switchOff()).status).toBe(409);
  await sso("ada");
  expect((await switchOff()).status).toBe(200);

  expect([(await admin.me()).status, (await otherProcess.me()).status]).toEqual([200, 401]);
  expect((await otherProcess.auth("ways-in")).json).toMatchObject({ passwords: false, singleSignOn: "Acme ID" });
  expect((await otherProcess.signIn("admin@example.com")).status).toBe(403);
  expect((await otherProcess.auth("sign-in/passkey/begin")).status).toBe(403);
  const sam = await invite("sam@example.com", "admin");
  expect((await otherProcess.join(sam.link)).status).toBe(403);
  expect((await app.call("PATCH", `/people/${app.adminId}`, { role: "finance" })).status).toBe(409);
  expect((await app.call("DELETE", "/sign-in/connection")).status).toBe(409);
  const elsewhere = { ...issuer.connection, kind: "google", tenant: "example.com" };
  expect((await app.call("POST", "/sign-in/connection", elsewhere)).status).toBe(409);

  issuer.faults.interfere = (request) => request.socket.destroy();
  expect(await prepareInstallation(app.newContext())).toEqual({});
  expect((await otherProcess.join(await resetAdmin(app.ctx, "admin@example.com"))).status).toBe(200);
  expect((await admin.me()).status).toBe(401);
  expect((await otherProcess.call("GET", "/me/sign-in")).json.singleSignOn.isLinked).toBe(false);
  expect((await otherProcess.call("DELETE", "/sign-in/connection")).json.connection).toBeNull();
});

test("one address can begin only so many sign-ins, and its passwords are counted apart", async () => {
  const { app } = await startWithIssuer();
  const browser = browserSession(app.url);
  const begin = async () => [(await browser.auth("sso")).status, (await browser.auth("sign-in/passkey/begin")).status];
  expect(await begin()).toEqual([200, 200]);
  await app.sql`update password_tries set count = ${MAX_STARTS_PER_ADDRESS} where name like 'starts %'`;
  expect(await begin()).toEqual([429, 429]);
  expect((await browser.signIn("admin@example.com")).status).toBe(200);
  app.clock.advance(THROTTLE_WINDOW_MS);
  expect(await begin()).toEqual([200, 200]);
});

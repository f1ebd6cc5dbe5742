import { expect, onTestFinished } from "vitest";
import { startApp } from "./app";
import { browserSession } from "./browser-session";
import { startIssuer } from "./issuer";

/** The product, connected to an issuer. `admin` is the first admin's browser, signed in with a password. */
export async function startWithIssuer({ connection = {}, issuerOptions = {} } = {}) {
  const app = await startApp();
  const issuer = await startIssuer(app.url, issuerOptions);
  onTestFinished(() => issuer.close());
  const admin = browserSession(app.url);
  await admin.join(app.setupLink, { name: "Ada Park" });
  await app.api("POST", "/sign-in/connection", { ...issuer.connection, ...connection });

  /** Goes to the issuer as `login`, and gives the way back without taking it. */
  async function leave(browser, login, departure = {}) {
    const { status, json } = await browser.auth("sso", departure);
    expect(status, json.message).toBe(200);
    return issuer.signIn(browserSession(issuer.url), json.url, login);
  }

  /** Gives the reason for a refusal, or null. */
  async function comeBack(browser, address) {
    const reply = await browser.visit(address);
    expect(reply.status, await reply.text()).toBe(303);
    return new URL(reply.headers.get("location")).searchParams.get("refused");
  }

  async function sso(login, departure = {}, browser = browserSession(app.url)) {
    const refused = await comeBack(browser, await leave(browser, login, departure));
    const me = await browser.me();
    return { ...browser, refused, person: me.status === 200 ? me.json : undefined };
  }

  async function invite(email, role) {
    const { id, link } = await app.api("POST", "/people", { email, role });
    return { id, link, token: link.split("#")[1] };
  }

  return { app, issuer, admin, leave, comeBack, sso, invite };
}

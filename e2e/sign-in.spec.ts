import type { Browser, Page } from "@playwright/test";
import { appCode } from "@/testing/authenticator-app";
import { CLIENT, startIssuer } from "@/testing/issuer";
import { PASSWORD } from "./support/people";
import { ADMIN_EMAIL, type Product } from "./support/product";
import { expect, expectAccessible, test } from "./support/test";

const field = (page, label) => page.getByLabel(label, { exact: true });
const button = (page, name) => page.getByRole("button", { name, exact: true });
const heading = (page, name) => page.getByRole("heading", { name, exact: true });

/** Under the name localhost, which passkeys need and which makes the issuer at 127.0.0.1 another site. */
async function start(product: Product, browser: Browser) {
  const url = product.url.replace("127.0.0.1", "localhost");
  await product.startServer({ QUITTANCE_PUBLIC_URL: url });
  await expect.poll(product.log).toContain("/join#");
  const newPage = async () => (await browser.newContext({ baseURL: url })).newPage();
  const page = await newPage();
  await page.goto(product.log().match(/http\S+\/join#[\w-]+/)[0]);
  await field(page, "Your name").fill("Ada Park");
  await field(page, "Password").fill(PASSWORD);
  await field(page, "Company").fill("Acme");
  await button(page, "Set up").click();
  await expect(heading(page, "Add a second factor")).toBeVisible();
  return { url, page, newPage };
}

async function givePassword(page: Page, email = ADMIN_EMAIL) {
  await field(page, "Email").fill(email);
  await field(page, "Password").fill(PASSWORD);
  await button(page, "Sign in").click();
}

/** A dashboard whose session ends leaves for the sign-in page, which would cut the test's next step short. */
const leaveDashboard = (page: Page) => page.goto("about:blank");

async function forgetCookies(page: Page) {
  await leaveDashboard(page);
  await page.context().clearCookies();
}

async function atIssuer(page: Page, login: string) {
  await field(page, "Account").fill(login);
  await button(page, "Continue").click();
}

test("an admin sets up single sign-on as the manual says, and only the right people get in", async ({
  idleProduct: product,
  browser,
}) => {
  test.slow();
  const { url, page, newPage } = await start(product, browser);
  const issuer = await startIssuer(url);
  const account = (name, more = {}) => ({ email: `${name}@example.com`, email_verified: true, ...more });
  Object.assign(issuer.accounts, {
    ada: account("admin"),
    stranger: account("admin"),
    unverified: account("kim", { email_verified: false, groups: ["auditors"] }),
    kim: account("kim", { name: "Kim Lee", groups: ["auditors"] }),
  });
  await button(page, "Not now").click();
  await page.getByRole("link", { name: "Settings" }).click();
  await page.getByRole("link", { name: "Sign-in" }).click();
  await button(page, "Set up").click();
  await field(page, "Service").selectOption("Another OpenID Connect issuer");
  await expect(page.getByRole("dialog")).toContainText(`${url}/api/auth/sso/callback`);
  await field(page, "Issuer URL").fill(issuer.url);
  await field(page, "Client ID").fill(CLIENT.clientId);
  await field(page, "Client secret").fill("a slip");
  await field(page, "Name on the button").fill("Acme ID");
  await button(page, "Test and save").click();
  await expect(page.getByText("The issuer does not accept this client ID and secret.")).toBeVisible();
  await expectAccessible(page);
  await field(page, "Client secret").fill(CLIENT.clientSecret);
  await button(page, "Test and save").click();
  await expect(page.getByText("Now try it yourself")).toBeVisible();
  await button(page, "Link your account").click();
  await atIssuer(page, "ada");
  await button(page, "Map a group").click();
  await field(page, "Group").fill("auditors");
  await field(page, "Role").selectOption("auditor");
  await page.getByRole("dialog").getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("row", { name: /auditors/ })).toBeVisible();
  await expectAccessible(page);

  const visitor = await newPage();
  async function signInAs(login: string) {
    await forgetCookies(visitor);
    await visitor.goto("/audit");
    await button(visitor, "Sign in with Acme ID").click();
    await atIssuer(visitor, login);
  }
  await signInAs("stranger");
  await expect(visitor.getByText("That account has no access here.")).toBeVisible();
  await expectAccessible(visitor);
  await signInAs("unverified");
  await expect(visitor.getByText("That account has no verified email address.")).toBeVisible();
  const wayBack = visitor.waitForRequest(/\/sso\/callback/);
  await signInAs("kim");
  await expect(visitor.getByRole("table")).toContainText("People: refuse sign in");
  for (const [tab, shown] of [
    ["sign-in", issuer.url],
    ["backups", "Backups to keep"],
    ["alerts", "Slack"],
    ["people", "From their groups"],
  ]) {
    await visitor.goto(`/settings/${tab}`);
    await expect(visitor.locator("main")).toContainText(shown);
    await expect(visitor.locator("main").getByRole("button")).toHaveText(tab === "alerts" ? [""] : []);
  }
  await visitor.goto((await wayBack).url());
  await expect(visitor.getByText("That sign-in has expired, was used already")).toBeVisible();
  issuer.accounts.kim = account("admin", { groups: ["auditors"] });
  await signInAs("kim");
  await expect(button(visitor, "Kim Lee")).toBeVisible();

  issuer.faults.interfere = (request) => request.socket.destroy();
  await visitor.goto("/sign-in");
  await button(visitor, "Sign in with Acme ID").click();
  await expect(visitor.getByText("could not be reached")).toBeVisible();
  await givePassword(visitor);
  await expect(button(visitor, "Ada Park")).toBeVisible();
  issuer.faults.interfere = undefined;

  for (const each of [page, visitor]) await leaveDashboard(each);
  await product.api.post("/sign-in/connection", { ...issuer.connection, kind: "google", tenant: "example.com" });
  Object.assign(issuer.accounts, { other: { hd: "example.org" }, sam: { hd: "example.com", name: "Sam Reed" } });
  const { link } = await product.api.post("/people", { email: "sam@example.com", role: "admin" });
  for (const login of ["other", "sam"]) {
    await forgetCookies(visitor);
    await visitor.goto(link);
    await button(visitor, "Continue with Acme ID").click();
    await atIssuer(visitor, login);
    await expect(visitor.getByText(login === "sam" ? "Sam Reed" : "belongs to another organisation")).toBeVisible();
  }
  await visitor.goto("/settings/sign-in");
  await button(visitor, "Switch passwords off").click();
  await expect(visitor.getByRole("dialog")).toContainText("Ada Park");
  await button(visitor, "Switch off").click();
  await expect(visitor.getByText("Passwords are off")).toBeVisible();
  await page.goto("/");
  await expect(button(page, "Sign in with Acme ID")).toBeVisible();
  await expect(field(page, "Password")).toBeHidden();

  expect(product.log()).not.toContain(CLIENT.clientSecret);
  expect(product.log()).not.toContain(new URL((await wayBack).url()).searchParams.get("code"));
  for (const each of [page, visitor]) await each.context().close();
  issuer.close();
});

async function addAuthenticator(page: Page) {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("WebAuthn.enable");
  const { authenticatorId } = await devtools.send("WebAuthn.addVirtualAuthenticator", {
    options: {
      protocol: "ctap2",
      transport: "internal",
      hasResidentKey: true,
      hasUserVerification: true,
      isUserVerified: true,
    },
  });
  const skipVerification = (isBadUV: boolean) =>
    devtools.send("WebAuthn.setResponseOverrideBits", { authenticatorId, isBadUV });
  return { skipVerification };
}

test("a second factor is asked for at joining, can be required, and guards the password", async ({
  idleProduct: product,
  browser,
}) => {
  test.slow();
  const { url, page, newPage } = await start(product, browser);
  await expectAccessible(page);
  await button(page, "Use an authenticator app").click();
  const key = await page.locator("code").innerText();
  await expectAccessible(page);
  await field(page, "Code").fill(appCode(key));
  await button(page, "Turn it on").click();
  await expect(page.getByText("Keep these backup codes")).toBeVisible();
  const backupCodes = (await page.locator("code").innerText()).split("\n");
  await button(page, "I have kept them").click();

  await page.getByRole("link", { name: "Settings" }).click();
  await page.getByRole("link", { name: "Sign-in" }).click();
  await button(page, "Require a second factor").click();
  await field(page, "Who must have one").selectOption("Everyone");
  await product.sql`update sessions set signed_in_at = now() - interval '1 hour'`;
  await button(page, "Save").click();
  const opened = page.context().waitForEvent("page");
  await page.getByRole("link", { name: "Sign in again in a new tab" }).click();
  const tab = await opened;
  await givePassword(tab);
  await field(tab, "Code").fill(backupCodes[0]);
  await expectAccessible(tab);
  await button(tab, "Sign in").click();
  await expect(heading(tab, "You are signed in again")).toBeVisible();
  await tab.close();
  await button(page, "Save").click();
  await expect(page.getByText("Saved", { exact: true })).toBeVisible();

  const { id, link } = await product.api.post("/people", { email: "sam@example.com", role: "support" });
  const sam = await newPage();
  const authenticator = await addAuthenticator(sam);
  await sam.goto(link);
  await field(sam, "Your name").fill("Sam Reed");
  await field(sam, "Password").fill(PASSWORD);
  await button(sam, "Join").click();
  await expect(sam.getByText("Your company requires one")).toBeVisible();
  await sam.goto("/payments");
  await button(sam, "Add a passkey").click();
  await expect(heading(sam, "Home")).toBeVisible();
  await sam.goto("/settings/account");
  await expect(sam.getByRole("row", { name: /This one/ })).toContainText("Chrome");
  await button(sam, "Set up an app").click();
  await field(sam.getByRole("dialog"), "Your password").fill(PASSWORD);
  await button(sam, "Continue").click();
  await expect(sam.getByRole("img", { name: "The key as a QR code" })).toBeVisible();
  await button(sam, "Cancel").click();
  await expect(sam.getByRole("dialog")).toBeHidden();
  await expectAccessible(sam);

  await forgetCookies(sam);
  await sam.goto("/sign-in");
  await givePassword(sam, "sam@example.com");
  await expect(heading(sam, "One more step")).toBeVisible();
  expect((await sam.request.get("/api/v1/me")).status()).toBe(401);
  await button(sam, "Use your passkey").click();
  await expect(heading(sam, "Home")).toBeVisible();
  const begun = await sam.request.post("/api/auth/sign-in/passkey/begin", { data: {}, headers: { origin: url } });
  expect(await begun.json()).toMatchObject({ rpId: "localhost", userVerification: "required" });

  // The server itself must refuse an answer for which the device checked no PIN or finger.
  await forgetCookies(sam);
  await sam.goto("/sign-in");
  await authenticator.skipVerification(true);
  await button(sam, "Use a passkey").click();
  await expect(sam.getByText("This passkey was not accepted.")).toBeVisible();
  await authenticator.skipVerification(false);
  await button(sam, "Use a passkey").click();
  await expect(heading(sam, "Home")).toBeVisible();

  await leaveDashboard(sam);
  await product.api.post(`/people/${id}/reset`, {});
  await sam.goto("/");
  await button(sam, "Use a passkey").click();
  await expect(sam.getByText("This passkey was not accepted.")).toBeVisible();
  for (const each of [page, sam]) await each.context().close();
});

import { expect, test } from "vitest";
import { startApp } from "@/testing/app";
import { browserSession } from "@/testing/browser-session";
import { softwarePasskey } from "@/testing/passkey";

/** Only named in what the passkey signs. Every request goes to the app's own address. */
const ORIGIN = "http://localhost";

test("a passkey that has not verified its user is refused, both when it is added and when it signs in", async () => {
  const app = await startApp({ env: { QUITTANCE_PUBLIC_URL: ORIGIN } });
  const [owner, visitor, passkey] = [browserSession(app.url), browserSession(app.url), softwarePasskey(ORIGIN)];
  await owner.join(app.setupLink);
  async function add(isVerified) {
    const response = passkey.create((await owner.auth("passkey/begin")).json, isVerified);
    return (await owner.auth("passkey", { name: "Key", response })).status;
  }
  async function signIn(isVerified) {
    const response = passkey.get((await visitor.auth("sign-in/passkey/begin")).json, isVerified);
    return [(await visitor.auth("sign-in/passkey", { response })).status, (await visitor.me()).status];
  }
  expect([await add(false), await add(true)]).toEqual([400, 200]);
  expect(await signIn(false)).toEqual([401, 401]);
  expect(await signIn(true)).toEqual([200, 200]);
});

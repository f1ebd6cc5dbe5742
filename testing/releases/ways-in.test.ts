import { createHash, createHmac, hkdfSync } from "node:crypto";
import { expect, test } from "vitest";
import { apiClient } from "../api-client";
import { browserSession } from "../browser-session";
import { SAMPLE_KEY } from "./figures";
import { openRelease } from "./open";

// The dump holds only hashes, and no session. So known ones are put in, in 0.1.0's formats, before it is migrated.
const PASSWORD_HASH =
  "ad5337a35e415abddca2a10ec15ca3d5:36068ae934cc984967d40b209e18bd0315b086beae681bfefc57f6cdd32eae1e7e01dbd4411fcef69ceaaa062c102fddf4c703537bf013736290bda8c307c229";
const KEY = "qk_a-key-of-the-first-release";
const TOKEN = "aSessionOfTheFirstRelease0123456";

const derive = (purpose, bytes) => Buffer.from(hkdfSync("sha256", SAMPLE_KEY, "", purpose, bytes)).toString("hex");
const signature = createHmac("sha256", derive("sessions", 32)).update(TOKEN).digest("base64");
const cookie = `quittance-${derive("cookie name", 4)}.session_token=${encodeURIComponent(`${TOKEN}.${signature}`)}`;

test("a password, a session and a key of 0.1.0 go on working, and nobody is asked for a second factor", async () => {
  const { app } = await openRelease("0.1.0", async (sql) => {
    await sql`update credentials set password = ${PASSWORD_HASH}`;
    await sql`update api_keys set hash = ${createHash("sha256").update(KEY).digest()} where role = 'app'`;
    await sql`insert into sessions (id, user_id, token, expires_at, created_at, updated_at)
      select id, id, ${TOKEN}, now() + interval '1 day', created_at, created_at from users where role = 'finance'`;
  });
  expect((await browserSession(app.url, { cookie }).me()).json.role).toBe("finance");
  expect((await apiClient(app.url, KEY).api("GET", "/me")).role).toBe("app");
  const people = await app.list("/people");
  expect(people).toHaveLength(3);
  for (const { email, role } of people) {
    const browser = browserSession(app.url);
    expect((await browser.signIn(email)).json).toEqual({ factors: [] });
    expect((await browser.me()).json.role).toBe(role);
  }
}, 120_000);

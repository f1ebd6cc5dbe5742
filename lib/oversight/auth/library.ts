import { hkdfSync } from "node:crypto";
import { passkey } from "@better-auth/passkey";
import { drizzleAdapter } from "better-auth/adapters/drizzle";
import { isAPIError } from "better-auth/api";
import { betterAuth } from "better-auth/minimal";
import { twoFactor } from "better-auth/plugins/two-factor";
import { credentials, sessions, users } from "@/db/schema/people";
import { authenticatorApps, passkeys, signInChallenges } from "@/db/schema/sign-in";
import { perProcess } from "@/lib/kernel/context";
import { DAY_MS, MINUTE_MS, SECOND_MS } from "@/lib/kernel/durations";
import { newId } from "@/lib/kernel/ids";
import { MAX_PASSWORD_CHARS } from "./password-rules";
import { steps } from "./steps";

const SESSION_MS = 7 * DAY_MS;
const AT_ISSUER_MS = 10 * MINUTE_MS;

/**
 * better-auth's own routes are never mounted, so nothing of it can be reached but what this folder calls. It holds no
 * setting that an admin can change, and so never has to be made again.
 */
export const library = perProcess((ctx) => {
  const derive = (purpose: string, bytes: number) =>
    Buffer.from(hkdfSync("sha256", ctx.settings.secretKey, "", purpose, bytes)).toString("hex");
  const { origin, hostname } = new URL(ctx.settings.publicUrl);
  return betterAuth({
    appName: "Quittance",
    baseURL: ctx.settings.publicUrl,
    secret: derive("sessions", 32),
    database: drizzleAdapter(ctx.db, {
      provider: "pg",
      schema: {
        user: users,
        session: sessions,
        account: credentials,
        verification: signInChallenges,
        twoFactor: authenticatorApps,
        passkey: passkeys,
      },
    }),
    emailAndPassword: { enabled: true, disableSignUp: true, maxPasswordLength: MAX_PASSWORD_CHARS },
    session: {
      expiresIn: SESSION_MS / SECOND_MS,
      disableSessionRefresh: true,
      // recent.ts has the rule, for the library's calls and for ours.
      freshAge: 0,
      // Declared, so that they pass to the session that replaces one when an authenticator app is added.
      additionalFields: {
        method: { type: "string", required: false, input: false },
        signedInAt: { type: "date", required: false, input: false },
        provedAt: { type: "date", required: false, input: false },
      },
    },
    plugins: [
      // Its lock counts a try only after making it, and none while signed in. throttle.ts counts them all, first.
      twoFactor({ accountLockout: { enabled: false } }),
      passkey({
        rpID: hostname,
        origin,
        // With a PIN or a fingerprint, a passkey is two factors by itself.
        authenticatorSelection: { userVerification: "required", residentKey: "required" },
      }),
      steps,
    ],
    advanced: {
      // Cookies ignore ports: without a name of its own, a demo on the same host would sign its user out here.
      cookiePrefix: `quittance-${derive("cookie name", 4)}`,
      cookies: { state: { attributes: { maxAge: AT_ISSUER_MS / SECOND_MS } } },
      // Its check would ask for the columns that hold an issuer's tokens, which are not kept.
      database: { generateId: () => newId(ctx.now()), validateSchema: false },
    },
    // Its errors quote queries with their parameters; ours are logged where they are caught.
    logger: { disabled: true },
    telemetry: { enabled: false },
  }).api;
});

/** Gives nothing where better-auth refuses the call, and throws where it fails. */
export async function unlessRefused<T>(call: Promise<T>): Promise<T | undefined> {
  try {
    return await call;
  } catch (error) {
    if (isAPIError(error) && error.statusCode < 500) return undefined;
    throw error;
  }
}

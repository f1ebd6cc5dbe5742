import { hkdfSync } from "node:crypto";
import { betterAuth } from "better-auth/minimal";
import { drizzleAdapter } from "better-auth/adapters/drizzle";
import { isAPIError } from "better-auth/api";
import { and, eq, isNull, lt } from "drizzle-orm";
import { credentials, sessions, users } from "@/db/schema/people";
import type { Actor } from "@/lib/kernel/access";
import { perProcess, type Context } from "@/lib/kernel/context";
import { DAY_MS, SECOND_MS } from "@/lib/kernel/durations";
import { newId } from "@/lib/kernel/ids";
import { MAX_PASSWORD_CHARS } from "./password-rules";

const SESSION_MS = 7 * DAY_MS;

/** better-auth's own routes are never mounted, so nothing of it can be reached but the calls below. */
const library = perProcess((ctx) => {
  const derive = (purpose: string, bytes: number) =>
    Buffer.from(hkdfSync("sha256", ctx.settings.secretKey, "", purpose, bytes)).toString("hex");
  return betterAuth({
    baseURL: ctx.settings.publicUrl,
    secret: derive("sessions", 32),
    database: drizzleAdapter(ctx.db, {
      provider: "pg",
      schema: { user: users, session: sessions, account: credentials },
    }),
    emailAndPassword: { enabled: true, disableSignUp: true, maxPasswordLength: MAX_PASSWORD_CHARS },
    session: { expiresIn: SESSION_MS / SECOND_MS, disableSessionRefresh: true },
    advanced: {
      // Cookies ignore ports: without a name of its own, a demo on the same host would sign its user out here.
      cookiePrefix: `quittance-${derive("cookie name", 4)}`,
      // Its check would ask for the tables and columns of social sign-in and email verification, which are not used.
      database: { generateId: () => newId(ctx.now()), validateSchema: false },
    },
    // Its errors quote queries with their parameters; ours are logged where they are caught.
    logger: { disabled: true },
    telemetry: { enabled: false },
  }).api;
});

export async function actorOfSession(ctx: Context, cookie: string): Promise<Actor | undefined> {
  const current = await library(ctx).getSession({ headers: new Headers({ cookie }) });
  if (!current) return undefined;
  const [actor] = await ctx.db
    .select({ userId: users.id, role: users.role })
    .from(users)
    .where(and(eq(users.id, current.user.id), isNull(users.removedAt)));
  return actor;
}

/** The lock waits for a change of password that is under way. */
async function credentialIdOf(ctx: Context, email: string): Promise<string | undefined> {
  const userId = ctx.db.select({ id: users.id }).from(users).where(eq(users.email, email));
  const [credential] = await ctx.db.select().from(credentials).where(eq(credentials.userId, userId)).for("share");
  return credential?.id;
}

/** Gives the headers that set the cookie, or nothing if the email or the password is wrong. */
export async function openSession(
  ctx: Context,
  body: { email: string; password: string },
): Promise<{ userId: string; headers: Headers } | undefined> {
  try {
    const credentialId = await credentialIdOf(ctx, body.email);
    const { headers, response } = await library(ctx).signInEmail({ body, returnHeaders: true });
    // A reset during the slow check of the old password would otherwise miss this session.
    if (credentialId !== (await credentialIdOf(ctx, body.email))) {
      await ctx.db.delete(sessions).where(eq(sessions.token, response.token));
      return undefined;
    }
    await ctx.db.delete(sessions).where(lt(sessions.expiresAt, new Date()));
    return { userId: response.user.id, headers };
  } catch (error) {
    if (isAPIError(error) && error.statusCode < 500) return undefined;
    throw error;
  }
}

/** Gives the headers that clear the cookie. */
export async function closeSession(ctx: Context, cookie: string): Promise<Headers> {
  const { headers } = await library(ctx).signOut({ headers: new Headers({ cookie }), returnHeaders: true });
  return headers;
}

import { and, eq, exists, type SQL } from "drizzle-orm";
import { credentials, sessions, users, type User } from "@/db/schema/people";
import { passkeys, signInChallenges } from "@/db/schema/sign-in";
import type { Context } from "@/lib/kernel/context";
import { Refusal } from "@/lib/kernel/refusal";
import { recordAudit } from "@/lib/registers/audit/record";
import { headersOf, signedOutHeadersOf, withoutSessionCookie, type Answer, type Browser } from "./browser";
import { library, unlessRefused } from "./library";
import {
  admit,
  readSession,
  refuseOwedFactor,
  requirePasswordsOn,
  requireRecentSession,
  wrongPassword,
} from "./sessions";
import { throttled } from "./throttle";

/** Any one of these completes the sign-in. Empty when it is complete. */
export interface Owed {
  factors: ("code" | "passkey")[];
}

const hasCredential = (ctx: Context, which: SQL) => exists(ctx.db.select().from(credentials).where(which));

export async function signIn(ctx: Context, browser: Browser, email: string, password: string): Promise<Answer<Owed>> {
  await requirePasswordsOn(ctx);
  const [known] = await ctx.db
    .select({ userId: users.id, hash: credentials.password })
    .from(users)
    .innerJoin(credentials, eq(credentials.userId, users.id))
    .where(eq(users.email, email));
  const call = { body: { email, password }, headers: signedOutHeadersOf(browser), returnHeaders: true } as const;
  const checked = await throttled(
    ctx,
    "passwords",
    { account: email, userId: known?.userId, address: browser.address },
    () => unlessRefused(library(ctx).signInEmail(call)),
  );
  if (!checked || !known) throw wrongPassword();

  const { headers, response } = checked;
  const { userId, hash } = known;
  const factors: Owed["factors"] = "twoFactorRedirect" in response ? ["code"] : [];
  // better-auth would let the password alone in where the only factor is a passkey.
  if ((await ctx.db.$count(passkeys, eq(passkeys.userId, userId))) > 0) factors.push("passkey");
  if (factors.length > 0) return { headers: withoutSessionCookie(headers), body: { factors } };
  const proof = hasCredential(ctx, eq(credentials.password, hash));
  await admit(ctx, browser, { token: response.token, userId, method: "password", proof });
  return { headers, body: { factors } };
}

export async function signOut(ctx: Context, browser: Browser): Promise<Answer> {
  const actor = (await readSession(ctx, browser.cookie))?.actor;
  if (actor) await recordAudit(ctx, actor, { action: "people.signOut", subject: actor.userId });
  const { headers } = await library(ctx).signOut({ headers: headersOf(browser), returnHeaders: true });
  return { headers };
}

/** Makes a call of better-auth that checks the password of someone who is signed in, and counts the try. */
export async function withPassword<T>(ctx: Context, user: User, browser: Browser, call: () => Promise<T>) {
  const tried = { account: user.email, userId: user.id, address: browser.address };
  const result = await throttled(ctx, "passwords", tried, () => unlessRefused(call()));
  if (!result) throw new Refusal(403, "The current password is wrong.");
  return result;
}

/** Ends all the user's sessions, and opens a new one for this browser. Their second factors stay. */
export async function changePassword(ctx: Context, browser: Browser, current: string, next: string): Promise<Answer> {
  const signedIn = await requireRecentSession(ctx, browser);
  refuseOwedFactor(signedIn);
  const { actor, user } = signedIn;
  const [before] = await ctx.db.select().from(sessions).where(eq(sessions.id, actor.session.id));
  const body = { currentPassword: current, newPassword: next, revokeOtherSessions: true };
  const { headers, response } = await withPassword(ctx, user, browser, () =>
    library(ctx).changePassword({ body, headers: headersOf(browser), returnHeaders: true }),
  );
  // These wait for a code on the strength of the old password.
  await ctx.db.delete(signInChallenges).where(eq(signInChallenges.value, user.id));
  await recordAudit(ctx, actor, { action: "people.changePassword", subject: user.id });
  // The new session continues the old one, so that it is no way to outlast the issuer's word or a recent sign-in.
  const { method, signedInAt, provedAt, expiresAt, ipAddress, userAgent } = before ?? {};
  await ctx.db
    .update(sessions)
    .set({ method: method ?? null, signedInAt, provedAt, expiresAt, ipAddress, userAgent })
    .where(and(eq(sessions.token, response.token ?? ""), hasCredential(ctx, eq(credentials.userId, user.id))));
  return { headers };
}

import { and, eq, type SQL } from "drizzle-orm";
import { sessions, users, type SignInMethod, type User } from "@/db/schema/people";
import { signInRules } from "@/db/schema/sign-in";
import type { Actor } from "@/lib/kernel/access";
import { transaction, type Context, type Transaction } from "@/lib/kernel/context";
import { HOUR_MS, later } from "@/lib/kernel/durations";
import { Refusal } from "@/lib/kernel/refusal";
import { recordAudit } from "@/lib/registers/audit/record";
import { headersOf, type Browser } from "./browser";
import { library } from "./library";
import { requireRecentSignIn } from "./recent";
import { hasAccess, hasFactor, mustHaveFactor, readRules } from "./rules";

/** A working day. The issuer is asked again after it, and so a leaver or a change of groups is noticed. */
export const SSO_SESSION_MS = 10 * HOUR_MS;
const MAX_USER_AGENT_CHARS = 300;

export interface SignedIn {
  actor: Actor & Required<Pick<Actor, "session">>;
  user: User;
  /** They must set up a second factor before they can do anything else. */
  owesFactor: boolean;
}

export async function readSession(ctx: Context, cookie: string): Promise<SignedIn | undefined> {
  const current = await library(ctx).getSession({ headers: headersOf({ cookie }) });
  if (!current) return undefined;
  const [row] = await ctx.db
    .select({ user: users, session: sessions, rules: signInRules, hasFactor })
    .from(sessions)
    .innerJoin(users, eq(users.id, sessions.userId))
    .crossJoin(signInRules)
    .where(and(eq(sessions.id, current.session.id), hasAccess(ctx)));
  if (!row) return undefined;
  const { user, rules } = row;
  const { id, method, signedInAt, provedAt } = row.session;
  if (!method || !signedInAt) return undefined;
  const isSso = method === "sso";
  if (isSso ? later(signedInAt, SSO_SESSION_MS) <= ctx.now() : !rules.passwords || user.roleFromGroups)
    return undefined;
  return {
    actor: { userId: user.id, role: user.role, session: { id, provedAt: provedAt ?? signedInAt } },
    user,
    owesFactor: !isSso && !row.hasFactor && mustHaveFactor(rules, user.role),
  };
}

export function refuseOwedFactor({ owesFactor }: SignedIn): void {
  if (owesFactor) throw new Refusal(403, "Set up a second factor first.", { needs: "second_factor" });
}

export async function actorOfSession(ctx: Context, cookie: string): Promise<Actor | undefined> {
  const signedIn = await readSession(ctx, cookie);
  if (signedIn) refuseOwedFactor(signedIn);
  return signedIn?.actor;
}

export async function requireSession(ctx: Context, { cookie }: Browser): Promise<SignedIn> {
  const signedIn = await readSession(ctx, cookie);
  if (!signedIn) throw new Refusal(401, "Sign in first.");
  return signedIn;
}

/** For a change to how somebody signs in. */
export async function requireRecentSession(ctx: Context, browser: Browser): Promise<SignedIn> {
  const signedIn = await requireSession(ctx, browser);
  requireRecentSignIn(ctx, signedIn.actor);
  return signedIn;
}

export const wrongPassword = (): Refusal => new Refusal(401, "The email or the password is wrong.");

export async function requirePasswordsOn(ctx: Context): Promise<void> {
  if (!(await readRules(ctx)).passwords)
    throw new Refusal(403, "Passwords and passkeys are switched off. Use single sign-on.");
}

export interface Opened {
  /** Of the session that better-auth has made. */
  token: string;
  userId: string;
  method: SignInMethod;
  /** What they gave beside their password. */
  factor?: "code" | "backup_code";
  /** When the issuer checked them. */
  provedAt?: Date;
  /** Holds while what they signed in with is still theirs. A reset during the sign-in would otherwise miss this session. */
  proof: SQL;
}

async function checkAdmission(tx: Transaction, { userId, method, proof }: Opened): Promise<void> {
  // Waits for a reset that is under way, so that the next statement sees all of it.
  await tx.db.select({ id: users.id }).from(users).where(eq(users.id, userId)).for("share");
  const [user] = await tx.db
    .select()
    .from(users)
    .where(and(eq(users.id, userId), hasAccess(tx), proof));
  if (!user) throw wrongPassword();
  if (method === "sso") return;
  await requirePasswordsOn(tx);
  if (user.roleFromGroups) throw new Refusal(403, "Your role comes from your groups, so use single sign-on.");
}

/** Every way in ends here: a session that better-auth has made is worth nothing before this has given it a method. */
export async function admit(ctx: Context, browser: Browser, opened: Opened): Promise<void> {
  const { token, userId, method, factor, provedAt } = opened;
  const { address } = browser;
  const previous = await readSession(ctx, browser.cookie);
  await transaction(ctx, async (tx) => {
    await checkAdmission(tx, opened);
    const admitted = await tx.db
      .update(sessions)
      .set({
        method,
        signedInAt: tx.now(),
        provedAt,
        ipAddress: address,
        userAgent: browser.userAgent?.slice(0, MAX_USER_AGENT_CHARS),
        // better-auth reads this by the machine's clock.
        expiresAt: method === "sso" ? later(new Date(), SSO_SESSION_MS) : undefined,
      })
      .where(eq(sessions.token, token))
      .returning();
    if (admitted.length === 0) throw wrongPassword();
    if (previous) await tx.db.delete(sessions).where(eq(sessions.id, previous.actor.session.id));
    await recordAudit(
      tx,
      { userId },
      { action: "people.signIn", subject: userId, details: { address, method, factor } },
    );
  });
}

// The second factor that an authenticator app gives (TOTP), and its backup codes.
import { isAPIError } from "better-auth/api";
import { and, eq, lt } from "drizzle-orm";
import { sessions, users } from "@/db/schema/people";
import { authenticatorApps, usedCodes } from "@/db/schema/sign-in";
import { transaction, type Context } from "@/lib/kernel/context";
import { later, MINUTE_MS } from "@/lib/kernel/durations";
import { Refusal } from "@/lib/kernel/refusal";
import { recordAudit } from "@/lib/registers/audit/record";
import { headersOf, signedOutHeadersOf, type Answer, type Browser } from "./browser";
import { library } from "./library";
import { endOtherSessions } from "./own-sessions";
import { admit, requireRecentSession, requireSession } from "./sessions";
import { withPassword } from "./sign-in";
import { throttled } from "./throttle";

/** Well beyond the three steps of 30 seconds in which a code is good. */
const USED_CODE_KEPT_MS = 5 * MINUTE_MS;
const APP_CODE = /^\d{6}$/;
const WRONG_CODE = new Set(["INVALID_CODE", "INVALID_BACKUP_CODE"]);

const startAgain = () => new Refusal(410, "This took too long, or too many tries. Start again.");

async function isFirstUse(ctx: Context, userId: string, code: string): Promise<boolean> {
  const usedAt = ctx.now();
  await ctx.db.delete(usedCodes).where(lt(usedCodes.usedAt, later(usedAt, -USED_CODE_KEPT_MS)));
  const added = await ctx.db.insert(usedCodes).values({ userId, code, usedAt }).onConflictDoNothing().returning();
  return added.length > 0;
}

/** Counts the try, and takes an app's code once. better-auth strikes a backup code off by itself. */
async function checkCode<T>(ctx: Context, { address }: Browser, userId: string, code: string, check: () => Promise<T>) {
  const result = await throttled(ctx, "codes", { account: userId, userId, address }, async () => {
    if (APP_CODE.test(code) && !(await isFirstUse(ctx, userId, code))) return undefined;
    return check().catch((error: unknown) => {
      if (!isAPIError(error) || error.statusCode >= 500) throw error;
      if (!WRONG_CODE.has(error.body?.code ?? "")) throw startAgain();
    });
  });
  if (result) return result;
  await recordAudit(ctx, { userId }, { action: "people.wrongCode", subject: userId, details: { address } });
  throw new Refusal(403, "The code is wrong, or has been used. Each works once.");
}

/** Completes a sign-in whose password was right, with a code from the app or a backup code. */
export async function signInWithCode(ctx: Context, browser: Browser, code: string): Promise<Answer> {
  const call = { body: { code }, headers: signedOutHeadersOf(browser), returnHeaders: true } as const;
  const { userId } = await library(ctx).whoOwesCode({ headers: call.headers });
  if (!userId) throw startAgain();
  const factor = APP_CODE.test(code) ? "code" : "backup_code";
  const { headers, response } = await checkCode<{ headers: Headers; response: { token?: string } }>(
    ctx,
    browser,
    userId,
    code,
    () => (factor === "code" ? library(ctx).verifyTOTP(call) : library(ctx).verifyBackupCode(call)),
  );
  const proof = eq(users.twoFactorEnabled, true);
  await admit(ctx, browser, { token: response.token ?? "", userId, method: "password", factor, proof });
  return { headers };
}

export interface NewApp {
  /** What the QR code holds. */
  uri: string;
  backupCodes: string[];
}

/** Nothing is asked at sign-in until `confirmApp` has seen a code, so a set-up that is given up locks nobody out. */
export async function beginApp(ctx: Context, browser: Browser, password: string): Promise<Answer<NewApp>> {
  const { user } = await requireRecentSession(ctx, browser);
  if (user.twoFactorEnabled) throw new Refusal(409, "You have an authenticator app already. Remove it first.");
  const made = await withPassword(ctx, user, browser, () =>
    library(ctx).enableTwoFactor({ body: { password, method: "totp" }, headers: headersOf(browser) }),
  );
  if (made.method !== "totp") throw new Error("better-auth made no TOTP secret.");
  return { body: { uri: made.totpURI, backupCodes: made.backupCodes } };
}

export async function confirmApp(ctx: Context, browser: Browser, code: string): Promise<Answer> {
  const { actor, user } = await requireSession(ctx, browser);
  if (user.twoFactorEnabled) throw new Refusal(409, "Your authenticator app is set up already.");
  const [before] = await ctx.db.select().from(sessions).where(eq(sessions.id, actor.session.id));
  const { headers } = await checkCode(ctx, browser, user.id, code, () =>
    library(ctx).verifyTOTP({ body: { code }, headers: headersOf(browser), returnHeaders: true }),
  );
  // better-auth has put a new session in the place of this one.
  const cookie = headers.getSetCookie().map((each) => each.split(";")[0]);
  const renewed = await requireSession(ctx, { ...browser, cookie: cookie.join("; ") });
  await transaction(ctx, async (tx) => {
    const isRenewed = eq(sessions.id, renewed.actor.session.id);
    if (before) await tx.db.update(sessions).set({ expiresAt: before.expiresAt }).where(isRenewed);
    // They were opened without this factor.
    await endOtherSessions(tx, renewed.actor);
    await recordAudit(tx, actor, { action: "people.addAuthenticatorApp", subject: user.id });
  });
  return { headers };
}

export async function renewBackupCodes(
  ctx: Context,
  browser: Browser,
  password: string,
): Promise<Answer<Pick<NewApp, "backupCodes">>> {
  const { actor, user } = await requireRecentSession(ctx, browser);
  if (!user.twoFactorEnabled) throw new Refusal(409, "Backup codes come with an authenticator app. Set one up first.");
  const { backupCodes } = await withPassword(ctx, user, browser, () =>
    library(ctx).generateBackupCodes({ body: { password }, headers: headersOf(browser) }),
  );
  await recordAudit(ctx, actor, { action: "people.renewBackupCodes", subject: user.id });
  return { body: { backupCodes } };
}

export async function removeApp(ctx: Context, browser: Browser): Promise<Answer> {
  const { actor, user } = await requireRecentSession(ctx, browser);
  await transaction(ctx, async (tx) => {
    const hasApp = and(eq(users.id, user.id), eq(users.twoFactorEnabled, true));
    const changed = await tx.db.update(users).set({ twoFactorEnabled: false }).where(hasApp).returning();
    if (changed.length === 0) throw new Refusal(404, "You have no authenticator app.");
    await tx.db.delete(authenticatorApps).where(eq(authenticatorApps.userId, user.id));
    await recordAudit(tx, actor, { action: "people.removeAuthenticatorApp", subject: user.id });
  });
  return {};
}

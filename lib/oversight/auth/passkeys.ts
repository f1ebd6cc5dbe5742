import { isIP } from "node:net";
import { and, eq, exists } from "drizzle-orm";
import { z } from "zod";
import { credentials } from "@/db/schema/people";
import { passkeys } from "@/db/schema/sign-in";
import { transaction, type Context } from "@/lib/kernel/context";
import { found, Refusal } from "@/lib/kernel/refusal";
import { recordAudit } from "@/lib/registers/audit/record";
import { headersOf, signedOutHeadersOf, type Answer, type Browser } from "./browser";
import { library, unlessRefused } from "./library";
import { endOtherSessions } from "./own-sessions";
import { admit, requirePasswordsOn, requireRecentSession } from "./sessions";
import { countStart } from "./throttle";

const MAX_PASSKEYS = 20;

/** What the browser's authenticator answered. better-auth checks the rest. */
export const passkeyResponse = z.looseObject({ id: z.base64url().max(1400) });
type PasskeyResponse = z.infer<typeof passkeyResponse>;

/** Browsers offer passkeys only to a host name, and only over TLS unless it is localhost. */
export function passkeysWork({ settings }: Context): boolean {
  const { protocol, hostname } = new URL(settings.publicUrl);
  return hostname === "localhost" || (protocol === "https:" && !isIP(hostname.replace(/^\[|\]$/g, "")));
}

export async function beginPasskeySignIn(ctx: Context, browser: Browser): Promise<Answer> {
  await requirePasswordsOn(ctx);
  await countStart(ctx, browser.address);
  const call = { headers: signedOutHeadersOf(browser), returnHeaders: true } as const;
  const { headers, response } = await library(ctx).generatePasskeyAuthenticationOptions(call);
  return { headers, body: response };
}

export async function signInWithPasskey(ctx: Context, browser: Browser, response: PasskeyResponse): Promise<Answer> {
  const body = { response: response as never };
  const checked = await unlessRefused(
    library(ctx).verifyPasskeyAuthentication({ body, headers: signedOutHeadersOf(browser), returnHeaders: true }),
  );
  if (!checked) throw new Refusal(401, "This passkey was not accepted. It may have been removed here.");
  const { token, userId } = checked.response.session;
  const proof = exists(ctx.db.select().from(passkeys).where(eq(passkeys.credentialID, response.id)));
  await admit(ctx, browser, { token, userId, method: "passkey", proof });
  return { headers: checked.headers };
}

export async function beginPasskey(ctx: Context, browser: Browser): Promise<Answer> {
  const { user } = await requireRecentSession(ctx, browser);
  await requirePasswordsOn(ctx);
  // Or someone who has only single sign-on could make themselves a way in that outlasts their account at the issuer.
  if ((await ctx.db.$count(credentials, eq(credentials.userId, user.id))) === 0)
    throw new Refusal(409, "A passkey goes with a password, and you have none.");
  if (!passkeysWork(ctx)) throw new Refusal(409, "Passkeys need QUITTANCE_PUBLIC_URL to be https, with a host name.");
  if ((await ctx.db.$count(passkeys, eq(passkeys.userId, user.id))) >= MAX_PASSKEYS)
    throw new Refusal(409, `A person may have ${MAX_PASSKEYS} passkeys. Remove one first.`);
  const call = { headers: headersOf(browser), returnHeaders: true } as const;
  const { headers, response } = await library(ctx).generatePasskeyRegistrationOptions(call);
  return { headers, body: response };
}

export async function addPasskey(ctx: Context, browser: Browser, name: string, response: PasskeyResponse) {
  const { actor } = await requireRecentSession(ctx, browser);
  const body = { name, response };
  const added = await unlessRefused(library(ctx).verifyPasskeyRegistration({ body, headers: headersOf(browser) }));
  if (!added) throw new Refusal(400, "The passkey was not accepted. It must ask for a PIN, a fingerprint or a face.");
  await transaction(ctx, async (tx) => {
    // They were opened without this factor.
    await endOtherSessions(tx, actor);
    await recordAudit(tx, actor, { action: "people.addPasskey", subject: actor.userId, details: { name } });
  });
  return {};
}

export async function removePasskey(ctx: Context, browser: Browser, id: string): Promise<Answer> {
  const { actor } = await requireRecentSession(ctx, browser);
  await transaction(ctx, async (tx) => {
    const isOwn = and(eq(passkeys.id, id), eq(passkeys.userId, actor.userId));
    const { name } = found((await tx.db.delete(passkeys).where(isOwn).returning())[0], "passkey");
    // Whoever has the lost device may be signed in with it.
    await endOtherSessions(tx, actor);
    await recordAudit(tx, actor, { action: "people.removePasskey", subject: actor.userId, details: { name } });
  });
  return {};
}

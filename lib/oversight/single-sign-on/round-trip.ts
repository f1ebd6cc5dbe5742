// The browser's way to the issuer and back: OpenID Connect's code flow, with PKCE, state and nonce.
import { and, eq, exists } from "drizzle-orm";
import { z } from "zod";
import { sessions } from "@/db/schema/people";
import { ssoIdentities } from "@/db/schema/sign-in";
import { transaction, type Context } from "@/lib/kernel/context";
import { Refusal } from "@/lib/kernel/refusal";
import { signedOutHeadersOf, type Answer, type Browser } from "@/lib/oversight/auth/browser";
import { library, unlessRefused } from "@/lib/oversight/auth/library";
import { isLinkedTo } from "@/lib/oversight/auth/rules";
import { admit, readSession, refuseOwedFactor, requireRecentSession } from "@/lib/oversight/auth/sessions";
import { countStart } from "@/lib/oversight/auth/throttle";
import { hashToken } from "@/lib/oversight/auth/tokens";
import { lockPeople } from "@/lib/oversight/people/lock";
import { recordAudit, SERVER } from "@/lib/registers/audit/record";
import { visitorOf, type Visitor } from "./claims";
import { readConnection } from "./connection";
import { readGroups } from "./groups";
import { IssuerFailed, reachIssuer } from "./issuer";
import { isIdentityOf, recognise } from "./recognise";
import { SSO_REFUSALS, SsoRefusal } from "./refusals";

export const departure = z.object({
  /** The page to end on. */
  next: z.string().max(2000).default("/"),
  /** Of an invitation, whose person the account will be. */
  token: z.string().optional(),
  /** Links the account to whoever is signed in. */
  link: z.boolean().default(false),
  /** Has the issuer ask who it is, though it knows. */
  again: z.boolean().default(false),
});

const errandShape = z.object({
  next: z.string(),
  connectedAt: z.number(),
  linkHash: z.string().optional(),
  sessionId: z.string().optional(),
  again: z.boolean().default(false),
});

type Errand = z.infer<typeof errandShape>;

function ownPage({ settings: { publicUrl } }: Context, path: string): string {
  const url = URL.canParse(path, publicUrl) ? new URL(path, publicUrl).href : "";
  return url.startsWith(`${publicUrl}/`) ? url : `${publicUrl}/`;
}

function logFailure(ctx: Context, error: unknown): void {
  if (!(error instanceof IssuerFailed)) throw error;
  ctx.log.warn({ cause: error.message }, "single sign-on failed");
}

export async function leaveForIssuer(
  ctx: Context,
  browser: Browser,
  { next, token, link, again }: z.infer<typeof departure>,
): Promise<Answer<{ url: string }>> {
  const connection = await readConnection(ctx);
  if (!connection) throw new Refusal(409, "Single sign-on is not set up.");
  await countStart(ctx, browser.address);
  const signedIn = link ? await requireRecentSession(ctx, browser) : undefined;
  if (signedIn) refuseOwedFactor(signedIn);
  const issuer = await reachIssuer(ctx, connection).catch((error: unknown) => {
    logFailure(ctx, error);
    throw new Refusal(502, SSO_REFUSALS.issuer_failed);
  });
  const errand: Errand = {
    next: ownPage(ctx, next),
    connectedAt: connection.connectedAt.getTime(),
    linkHash: token && hashToken(token).toString("hex"),
    sessionId: signedIn?.actor.session.id,
    again,
  };
  const { headers, response } = await library(ctx).leaveForIssuer({ body: { errand }, returnHeaders: true });
  return { headers, body: { url: (await issuer.signInUrl(response, again)).href } };
}

/** An answer counts only for the connection that was asked. */
async function connectionFor(ctx: Context, errand: Errand) {
  const connection = await readConnection(ctx);
  if (connection?.connectedAt.getTime() !== errand.connectedAt) throw new SsoRefusal("expired");
  return connection;
}

async function letIn(
  ctx: Context,
  browser: Browser,
  errand: Errand,
  visitor: Visitor,
  provedAt: Date,
): Promise<Headers> {
  const linking = errand.sessionId ? (await readSession(ctx, browser.cookie))?.actor : undefined;
  const userId = await transaction(ctx, async (tx) => {
    await lockPeople(tx);
    await connectionFor(tx, errand);
    // Under the lock, so that a reset cannot end the session and miss the link.
    if (errand.sessionId && (linking?.session.id !== errand.sessionId || !(await isOpen(tx, errand.sessionId))))
      throw new SsoRefusal("expired");
    return recognise(tx, visitor, { linkHash: errand.linkHash, userId: linking?.userId });
  });
  if (!userId) throw new SsoRefusal("no_group");
  const { headers, response } = await library(ctx).openSession({ body: { userId }, returnHeaders: true });
  const isLinked = and(isIdentityOf(visitor), isLinkedTo(userId));
  const proof = exists(ctx.db.select().from(ssoIdentities).where(isLinked));
  await admit(ctx, browser, { token: response.token, userId, method: "sso", proof, provedAt }).catch(
    (error: unknown) => {
      throw error instanceof Refusal ? new SsoRefusal("expired") : error;
    },
  );
  return headers;
}

const isOpen = async (ctx: Context, sessionId: string) =>
  (await ctx.db.$count(sessions, eq(sessions.id, sessionId))) > 0;

async function arrive(ctx: Context, browser: Browser, query: URLSearchParams): Promise<Headers> {
  const call = { query: { state: query.get("state") ?? "" }, headers: signedOutHeadersOf(browser) };
  const attempt = /^[\w-]{1,100}$/.test(call.query.state) && (await unlessRefused(library(ctx).returnFromIssuer(call)));
  if (!attempt) throw new SsoRefusal("expired");
  const errand = errandShape.parse(attempt.errand);
  const connection = await connectionFor(ctx, errand);
  const [code, error] = [query.get("code"), query.get("error")];
  if (error === "access_denied") throw new SsoRefusal("declined");
  if (!code) throw new IssuerFailed(`The issuer gave no code: ${error?.slice(0, 50)}.`);
  if ((query.get("iss") ?? connection.issuer) !== connection.issuer) throw new IssuerFailed("Another issuer answered.");

  const wanted = ["email", "email_verified", ...((await readGroups(ctx)).length > 0 ? [connection.groupsClaim] : [])];
  const issuer = await reachIssuer(ctx, connection);
  const claims = await issuer.claimsFor(code, attempt, wanted);
  let visitor: Visitor | undefined;
  try {
    visitor = visitorOf(connection, claims);
    const headers = await letIn(ctx, browser, errand, visitor, issuer.provedAt(claims, errand.again));
    headers.set("location", errand.next);
    return headers;
  } catch (error) {
    if (!(error instanceof SsoRefusal)) throw error;
    const { subject = claims.sub, email, groups } = visitor ?? {};
    const details = { cause: error.reason, subject, email, groups: groups?.slice(0, 50), address: browser.address };
    await recordAudit(ctx, SERVER, { action: "people.refuseSignIn", details });
    throw error;
  }
}

/** Gives the headers that send the browser on: to its page with a session, or to the sign-in page with the reason. */
export async function returnFromIssuer(ctx: Context, browser: Browser, query: URLSearchParams): Promise<Headers> {
  try {
    return await arrive(ctx, browser, query);
  } catch (error) {
    if (!(error instanceof SsoRefusal)) logFailure(ctx, error);
    const reason = error instanceof SsoRefusal ? error.reason : "issuer_failed";
    return new Headers({ location: ownPage(ctx, `/sign-in?refused=${reason}`) });
  }
}

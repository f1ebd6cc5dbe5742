// Every call to the issuer. better-auth's own would use the global fetch, with no guard on the address and no deadline.
import { authorizationCodeRequest, createAuthorizationURL } from "better-auth/oauth2";
import { createLocalJWKSet, jwtVerify, type JWTPayload } from "jose";
import { z } from "zod";
import type { Context } from "@/lib/kernel/context";
import { DAY_MS, later, SECOND_MS } from "@/lib/kernel/durations";
import { errorMessage } from "@/lib/kernel/log";
import { guardedFetch } from "@/lib/kernel/network/connect";
import { checkUrl } from "@/lib/kernel/network/guard";
import { Refusal } from "@/lib/kernel/refusal";
import { newToken } from "@/lib/oversight/auth/tokens";
import { redirectUriOf, type Connection } from "./connection";

/** For all the calls of one sign-in or one test together. */
const LIMIT_MS = 10 * SECOND_MS;
const MAX_REPLY_BYTES = 1024 * 1024;
const CLOCK_TOLERANCE_SECONDS = 60;
/** An issuer need state `auth_time` only if it is given a `max_age`. The usual one is too long to ask anybody again. */
const MAX_AGE_SECONDS = { usual: (365 * DAY_MS) / SECOND_MS, again: 60 };

/** Its message is for an admin. It never quotes a reply's body, which may hold a token. */
export class IssuerFailed extends Error {}

const discoveryDocument = z.object({
  issuer: z.string(),
  authorization_endpoint: z.url(),
  token_endpoint: z.url(),
  jwks_uri: z.url(),
  userinfo_endpoint: z.url().optional(),
  token_endpoint_auth_methods_supported: z.array(z.string()).default([]),
  claims_supported: z.array(z.string()).catch([]),
});
const keySet = z.object({ keys: z.array(z.looseObject({ kty: z.string() })).min(1) });
const tokenReply = z.object({ id_token: z.string(), access_token: z.string().optional() });
const errorReply = z.object({ error: z.string().regex(/^\w{1,50}$/) });

async function readJson({ body }: Response): Promise<unknown> {
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
    bytes += chunk.length;
    if (bytes > MAX_REPLY_BYTES) throw new Error("its reply is larger than 1 MiB");
    chunks.push(chunk);
  }
  return new Response(Buffer.concat(chunks)).json().catch(() => undefined);
}

/** Reads the issuer's discovery document, and gives the calls that it makes possible. */
export async function reachIssuer(ctx: Context, connection: Connection) {
  const { issuer, kind, tenant, clientId, clientSecret } = connection;
  const signal = AbortSignal.timeout(LIMIT_MS);
  const redirectURI = redirectUriOf(ctx);

  async function call(url: string, init?: RequestInit) {
    try {
      const response = await guardedFetch(ctx)(checkUrl(ctx, url, "live"), { ...init, signal });
      return { status: response.status, json: await readJson(response) };
    } catch (error) {
      const cause = signal.aborted ? `no answer within ${LIMIT_MS / SECOND_MS} seconds` : errorMessage(error);
      throw new IssuerFailed(error instanceof Refusal ? cause : `${url} could not be read: ${cause}.`);
    }
  }

  async function read<T>(what: string, shape: z.ZodType<T>, url: string, init?: RequestInit): Promise<T> {
    const { status, json } = await call(url, init);
    const parsed = shape.safeParse(json);
    if (status === 200 && parsed.success) return parsed.data;
    throw new IssuerFailed(`${url} answered ${status}, and not with ${what}.`);
  }

  const discoveryUrl = `${issuer.replace(/\/$/, "")}/.well-known/openid-configuration`;
  const found = await read("an OpenID configuration", discoveryDocument, discoveryUrl);
  if (found.issuer !== issuer)
    throw new IssuerFailed(`The issuer calls itself ${found.issuer.slice(0, 500)}, and must be entered just so.`);
  if (!/^https?:/.test(found.authorization_endpoint)) throw new IssuerFailed("Its sign-in page is no web address.");
  const readKeys = () => read("signing keys", keySet, found.jwks_uri);

  /** An issuer lists the ways to send the secret that any of its clients may use, and not the one that ours must. */
  async function redeem(code: string, codeVerifier: string) {
    const send = async (authentication: "basic" | "post") => {
      const options = { clientId, clientSecret };
      const request = await authorizationCodeRequest({ code, codeVerifier, redirectURI, options, authentication });
      const reply = await call(found.token_endpoint, { method: "POST", ...request });
      return { ...reply, error: errorReply.safeParse(reply.json).data?.error };
    };
    const methods = found.token_endpoint_auth_methods_supported;
    if (!methods.includes("client_secret_post")) return send("basic");
    const reply = await send("post");
    return reply.error === "invalid_client" && methods.includes("client_secret_basic") ? send("basic") : reply;
  }

  return {
    signInUrl: (attempt: { state: string; codeVerifier: string; nonce: string }, again: boolean): Promise<URL> =>
      createAuthorizationURL({
        ...attempt,
        id: kind,
        options: { clientId },
        authorizationEndpoint: found.authorization_endpoint,
        redirectURI,
        scopes: ["openid", "email", "profile", ...connection.extraScopes.split(" ").filter(Boolean)],
        hd: (kind === "google" && tenant) || undefined,
        // Google has no `login`.
        prompt: again ? (kind === "google" ? "select_account" : "login") : undefined,
        additionalParams: kind === "other" ? { max_age: String(MAX_AGE_SECONDS[again ? "again" : "usual"]) } : {},
      }),

    /**
     * When the issuer last checked the person. A browser can strip the request to do so again, so that request is
     * taken on trust only of an issuer that would not state the time anyway. An unknown time is long ago.
     */
    provedAt({ auth_time: seconds }: JWTPayload, again: boolean): Date {
      // The issuer's times go by the machine's clock.
      if (typeof seconds === "number")
        return later(ctx.now(), Math.min(Math.max(seconds, 0) * SECOND_MS - Date.now(), 0));
      const statesIt = kind === "other" && found.claims_supported.includes("auth_time");
      return again && !statesIt ? ctx.now() : new Date(0);
    },

    /** Redeems a code that does not exist. The issuer then says whether it is the code or the client that it refuses. */
    async test(): Promise<void> {
      await readKeys();
      const { status, error } = await redeem(newToken(), newToken());
      if (error === "invalid_grant") return;
      throw new IssuerFailed(
        status === 401 || error === "invalid_client" || error === "unauthorized_client"
          ? "The issuer does not accept this client ID and secret."
          : `${found.token_endpoint} answered ${status}${error ? ` (${error})` : ""} to a trial code.`,
      );
    },

    /** The verified claims of whoever signed in. User info fills in those of `wanted` that the ID token lacks. */
    async claimsFor(code: string, attempt: { codeVerifier: string; nonce?: string }, wanted: string[]) {
      const { status, json, error } = await redeem(code, attempt.codeVerifier);
      const tokens = tokenReply.safeParse(json).data;
      if (!tokens) throw new IssuerFailed(`${found.token_endpoint} gave no ID token: ${error ?? status}.`);
      const { payload } = await jwtVerify(tokens.id_token, createLocalJWKSet(await readKeys()), {
        // Google's tokens may leave the scheme out.
        issuer: kind === "google" ? [issuer, new URL(issuer).host] : issuer,
        audience: clientId,
        requiredClaims: ["sub", "exp", "iat"],
        clockTolerance: CLOCK_TOLERANCE_SECONDS,
      }).catch((error: unknown) => {
        throw new IssuerFailed(`The ID token was not accepted: ${errorMessage(error)}.`);
      });
      if (!attempt.nonce || payload.nonce !== attempt.nonce || (payload.azp ?? clientId) !== clientId)
        throw new IssuerFailed("The ID token was made for another sign-in.");

      const isComplete = kind !== "other" || wanted.every((claim) => claim in payload);
      if (isComplete || !found.userinfo_endpoint || !tokens.access_token) return payload;
      const headers = { authorization: `Bearer ${tokens.access_token}` };
      const shape = z.looseObject({ sub: z.literal(payload.sub) });
      const info = await read("this person's details", shape, found.userinfo_endpoint, { headers });
      // That one address is verified says nothing of another.
      const isOtherEmail = "email" in payload && payload.email !== info.email;
      return { ...info, ...(isOtherEmail && { email_verified: false }), ...payload } as JWTPayload;
    },
  };
}

/** Gives what is wrong with a connection, or nothing. */
export async function faultOf(ctx: Context, connection: Connection): Promise<string | undefined> {
  try {
    await (await reachIssuer(ctx, connection)).test();
  } catch (error) {
    if (!(error instanceof IssuerFailed)) throw error;
    return error.message;
  }
}

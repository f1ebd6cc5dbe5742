import { generateKeyPairSync } from "node:crypto";
import { text } from "node:stream/consumers";
import Provider, { interactionPolicy } from "oidc-provider";
import { serveOnLoopback } from "@/tools/scratch/loopback";

export const CLIENT = { clientId: "quittance", clientSecret: "the client's secret, 7d1f" };

const newKey = () => generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" });
const KEY = { ...newKey(), kid: "one" };
const LIFE_SECONDS = 600;

// oidc-provider's own pages load a font from the internet.
const LOGIN_PAGE = `<!doctype html><title>Issuer</title>
<form method="post"><label>Account <input name="login"></label><button>Continue</button></form>`;

/**
 * A real OpenID Connect issuer on loopback, for the product at `productUrl`. It signs in any account that is named,
 * with the claims that `accounts` holds for it. With `inUserInfo`, the ID token leaves those to the user info endpoint.
 */
export async function startIssuer(productUrl: string, { inUserInfo = false, secretIn = "client_secret_post" } = {}) {
  const accounts: Record<string, object> = {};
  /** Answers a request in the issuer's place, if it returns true. */
  const faults = { interfere: undefined };
  /** How long ago it says that the next person to sign in did so. */
  const logins = { agoSeconds: 0 };
  const server = await serveOnLoopback(async (request, response) => {
    if (faults.interfere?.(request, response)) return;
    if (!request.url.startsWith("/interaction/")) return answer(request, response);
    if (request.method === "GET") return response.setHeader("content-type", "text/html").end(LOGIN_PAGE);
    const accountId = new URLSearchParams(await text(request)).get("login");
    const grant = new provider.Grant({ accountId, clientId: CLIENT.clientId });
    grant.addOIDCScope("openid email profile");
    const result = {
      login: { accountId, ts: Math.floor(Date.now() / 1000) - logins.agoSeconds },
      select_account: {},
      consent: { grantId: await grant.save() },
    };
    await provider.interactionFinished(request, response, accountId ? result : { error: "access_denied" });
  });
  // Google knows this prompt.
  const policy = interactionPolicy.base();
  policy.add(new interactionPolicy.Prompt({ name: "select_account", requestable: true }), 0);
  const provider = new Provider(server.url, {
    interactions: { policy },
    clients: [
      {
        client_id: CLIENT.clientId,
        client_secret: CLIENT.clientSecret,
        redirect_uris: [`${productUrl}/api/auth/sso/callback`],
        token_endpoint_auth_method: secretIn,
      },
    ],
    clientAuthMethods: [secretIn],
    claims: {
      email: ["email", "email_verified"],
      profile: ["name", "preferred_username", "groups", "hasgroups", "hd", "tid", "oid"],
    },
    conformIdTokenClaims: inUserInfo,
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...accounts[sub] }) }),
    jwks: { keys: [KEY] },
    cookies: { keys: ["a key for the issuer's cookies"], long: { sameSite: "lax" } },
    features: { devInteractions: { enabled: false } },
    renderError: (context, { error }) => {
      context.body = error;
    },
    ttl: Object.fromEntries(
      ["AccessToken", "Grant", "IdToken", "Interaction", "Session"].map((name) => [name, LIFE_SECONDS]),
    ),
  });
  const answer = provider.callback();

  return {
    ...server,
    accounts,
    faults,
    logins,
    connection: { kind: "other", issuer: server.url, label: "Acme ID", ...CLIENT },
    /** What it would publish if it signed with another key. */
    otherKeys: () => ({ keys: [{ kty: "RSA", kid: KEY.kid, e: KEY.e, n: newKey().n }] }),

    /** Signs in at the issuer, from the address that the product gave, and gives the address of the way back. */
    async signIn(browser, address: string, login: string): Promise<string> {
      while (!address.startsWith(productUrl)) {
        const form = address.includes("/interaction/") ? { method: "POST", body: new URLSearchParams({ login }) } : {};
        const reply = await browser.visit(address, form);
        if (!reply.headers.has("location")) throw new Error(`The issuer answered: ${await reply.text()}`);
        address = new URL(reply.headers.get("location"), address).href;
      }
      return address;
    },
  };
}

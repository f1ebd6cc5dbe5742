import { z } from "zod";
import { byId, email, oneLine } from "@/lib/kernel/api/fields";
import { companyName, timeZone } from "@/lib/kernel/company/fields";
import type { Context } from "@/lib/kernel/context";
import { Refusal } from "@/lib/kernel/refusal";
import type { Answer, Browser } from "@/lib/oversight/auth/browser";
import * as codes from "@/lib/oversight/auth/codes";
import * as passkeys from "@/lib/oversight/auth/passkeys";
import { newPassword } from "@/lib/oversight/auth/passwords";
import { changePassword, signIn, signOut } from "@/lib/oversight/auth/sign-in";
import { describeLink, join } from "@/lib/oversight/people/join";
import { CALLBACK_PATH } from "@/lib/oversight/single-sign-on/connection";
import { departure, leaveForIssuer, returnFromIssuer } from "@/lib/oversight/single-sign-on/round-trip";
import { viewWaysIn } from "@/lib/oversight/single-sign-on/view";

export const AUTH_PREFIX = "/api/auth";

type Route = (ctx: Context, browser: Browser, body: unknown) => Promise<Answer>;

/** Only the fields that a route names go further, so a caller cannot reach better-auth's other options. */
function route<Input>(
  shape: z.ZodType<Input>,
  run: (ctx: Context, browser: Browser, input: Input) => Promise<Answer>,
): Route {
  return (ctx, browser, body) => {
    const parsed = shape.safeParse(body);
    if (parsed.success) return run(ctx, browser, parsed.data);
    const faults = parsed.error.issues.map(({ path, message }) => `${path.join(".") || "body"}: ${message}`);
    throw new Refusal(400, faults.join("; "));
  };
}

const token = z.string();
const nothing = z.object({});
const withPassword = z.object({ password: z.string() });
const withCode = z.object({
  code: z
    .string()
    .overwrite((text) => text.replace(/\s/g, ""))
    .regex(/^(\d{6}|\w{5}-\w{5})$/, "must be the app's six digits, or a backup code"),
});
const withResponse = z.object({ response: passkeys.passkeyResponse });

const ROUTES: Record<string, Route> = {
  "/ways-in": route(nothing, async (ctx) => ({ body: await viewWaysIn(ctx) })),
  "/sign-in": route(withPassword.extend({ email }), (ctx, browser, input) =>
    signIn(ctx, browser, input.email, input.password),
  ),
  "/sign-in/code": route(withCode, (ctx, browser, { code }) => codes.signInWithCode(ctx, browser, code)),
  "/sign-in/passkey/begin": route(nothing, passkeys.beginPasskeySignIn),
  "/sign-in/passkey": route(withResponse, (ctx, browser, { response }) =>
    passkeys.signInWithPasskey(ctx, browser, response),
  ),
  "/sso": route(departure, leaveForIssuer),
  "/sign-out": route(nothing, signOut),

  "/password": route(z.object({ current: z.string(), password: newPassword }), (ctx, browser, input) =>
    changePassword(ctx, browser, input.current, input.password),
  ),
  "/app/begin": route(withPassword, (ctx, browser, { password }) => codes.beginApp(ctx, browser, password)),
  "/app": route(withCode, (ctx, browser, { code }) => codes.confirmApp(ctx, browser, code)),
  "/app/backup-codes": route(withPassword, (ctx, browser, { password }) =>
    codes.renewBackupCodes(ctx, browser, password),
  ),
  "/app/remove": route(nothing, codes.removeApp),
  "/passkey/begin": route(nothing, passkeys.beginPasskey),
  "/passkey": route(withResponse.extend({ name: oneLine }), (ctx, browser, { name, response }) =>
    passkeys.addPasskey(ctx, browser, name, response),
  ),
  "/passkey/remove": route(byId, (ctx, browser, { id }) => passkeys.removePasskey(ctx, browser, id)),

  "/link": route(z.object({ token }), async (ctx, _, input) => ({ body: await describeLink(ctx, input.token) })),
  "/join": route(
    z.object({
      token,
      name: oneLine,
      password: newPassword,
      email: email.optional(),
      company: z.object({ name: companyName, timeZone }).optional(),
    }),
    async (ctx, browser, input) => signIn(ctx, browser, (await join(ctx, input)).email, input.password),
  ),
};

/** Everything under /api/auth: what a browser does to get, guard or give up a session. The caller bounds the body. */
export async function handleAuth(ctx: Context, request: Request): Promise<Response> {
  const { pathname, searchParams } = new URL(request.url);
  const header = (name: string) => request.headers.get(name) ?? "";
  const browser = {
    address: header("x-quittance-client-ip"),
    cookie: header("cookie"),
    userAgent: header("user-agent"),
  };
  if (request.method === "GET" && pathname === CALLBACK_PATH)
    return new Response(null, { status: 303, headers: await returnFromIssuer(ctx, browser, searchParams) });

  const run = ROUTES[pathname.slice(AUTH_PREFIX.length)];
  if (!run || request.method !== "POST") throw new Refusal(404, "There is no such route.");
  // A form on another site cannot send this type.
  const isJson = header("content-type").startsWith("application/json");
  const input: unknown = isJson ? await request.json().catch(() => undefined) : undefined;
  if (input === undefined) throw new Refusal(400, "The body must be JSON, sent as application/json.");
  const { headers, body = {} } = await run(ctx, browser, input);
  return Response.json(body, { headers });
}

import { z } from "zod";
import { email, oneLine } from "@/lib/kernel/api/fields";
import { companyName, timeZone } from "@/lib/kernel/company/fields";
import type { Context } from "@/lib/kernel/context";
import { Refusal } from "@/lib/kernel/refusal";
import { newPassword } from "@/lib/oversight/auth/passwords";
import { changePassword, signIn, signOut, type Browser } from "@/lib/oversight/auth/sign-in";
import { describeLink, join } from "@/lib/oversight/people/join";

export const AUTH_PREFIX = "/api/auth";

type Route = (ctx: Context, browser: Browser, body: unknown) => Promise<Response>;

const NO_STORE = { "cache-control": "no-store" };

function route<Input>(
  shape: z.ZodType<Input>,
  run: (ctx: Context, browser: Browser, input: Input) => Promise<Headers | object>,
): Route {
  return async (ctx, browser, body) => {
    const parsed = shape.safeParse(body);
    if (!parsed.success)
      throw new Refusal(
        400,
        parsed.error.issues.map(({ path, message }) => `${path.join(".") || "body"}: ${message}`).join("; "),
      );
    const result = await run(ctx, browser, parsed.data);
    return result instanceof Headers
      ? Response.json({}, { headers: result })
      : Response.json(result, { headers: NO_STORE });
  };
}

const token = z.string();

const ROUTES: Record<string, Route> = {
  "/sign-in": route(z.object({ email, password: z.string() }), (ctx, browser, input) =>
    signIn(ctx, browser, input.email, input.password),
  ),
  "/sign-out": route(z.object({}), signOut),
  "/password": route(z.object({ current: z.string(), password: newPassword }), (ctx, browser, input) =>
    changePassword(ctx, browser, input.current, input.password),
  ),
  "/link": route(z.object({ token }), (ctx, _, input) => describeLink(ctx, input.token)),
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

/** Everything under /api/auth: what a browser does to get or give up a session. The caller bounds the body. */
export async function handleAuth(ctx: Context, request: Request): Promise<Response> {
  const run = ROUTES[new URL(request.url).pathname.slice(AUTH_PREFIX.length)];
  if (!run || request.method !== "POST") throw new Refusal(404, "There is no such route.");
  // A form on another site cannot send this type.
  const isJson = request.headers.get("content-type")?.startsWith("application/json");
  const body: unknown = isJson ? await request.json().catch(() => undefined) : undefined;
  if (body === undefined) throw new Refusal(400, "The body must be JSON, sent as application/json.");
  const address = request.headers.get("x-quittance-client-ip") ?? "";
  return run(ctx, { address, cookie: request.headers.get("cookie") ?? "" }, body);
}

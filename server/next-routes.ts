// What the route handlers under app/api share when Next runs alone, without the packaged server.
import path from "node:path";
import { Readable } from "node:stream";
import type { ReadableStream } from "node:stream/web";
import { migrate } from "@/db/migrate";
import { closeContext, openContext, type Context } from "@/lib/context";
import { loadSettings } from "@/lib/settings";
import { errorMessage } from "@/lib/log";
import { prepareInstallation } from "@/lib/startup";
import { startWatch } from "@/lib/worker/worker";
import { stampClientAddress } from "./client-address";
import type { Incoming } from "./incoming";

let opening: Promise<Context> | undefined;

async function open(): Promise<Context> {
  const settings = loadSettings(process.env);
  await migrate(settings.databaseUrl, path.join(/* turbopackIgnore: true */ process.cwd(), "db", "migrations"));
  const ctx = openContext(settings);
  try {
    const { setupLink } = await prepareInstallation(ctx);
    if (setupLink) console.error(`Create the first admin with this link, which works once:\n  ${setupLink}`);
  } catch (error) {
    await closeContext(ctx);
    throw error;
  }
  startWatch(ctx);
  return ctx;
}

export async function serveRoute(
  request: Request,
  answer: (ctx: Context, incoming: Incoming) => Promise<Response>,
): Promise<Response> {
  const ctx = await (opening ??= open()).catch((error: unknown) => {
    opening = undefined;
    console.error(errorMessage(error));
  });
  if (!ctx) return Response.json({ message: "Quittance could not start. Its log has the cause." }, { status: 503 });

  const { pathname, search } = new URL(request.url);
  const headers = Object.fromEntries(request.headers);
  stampClientAddress(headers, ctx.settings.trustedProxies);
  const body = request.body ? Readable.fromWeb(request.body as ReadableStream) : Readable.from([]);
  return answer(ctx, { method: request.method, url: pathname + search, headers, body });
}

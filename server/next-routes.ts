// What the route handlers under app/api share when Next runs alone, without the packaged server.
import path from "node:path";
import { Readable } from "node:stream";
import type { ReadableStream } from "node:stream/web";
import { migrate } from "@/db/migrate";
import { closeContext, openContext, perProcess, type Context } from "@/lib/kernel/context";
import { errorMessage } from "@/lib/kernel/log";
import { loadSettings } from "@/lib/kernel/settings";
import { setClock } from "@/lib/oversight/clock/keep";
import { prepareInstallation } from "@/lib/service/host/startup";
import { startWatch } from "@/lib/service/worker/worker";
import { stampClientAddress } from "./client-address";
import type { Incoming } from "./incoming";

/** Next runs this before it serves a request, in a bundle of its own that shares no state with the routes. */
export async function startAlone(): Promise<void> {
  try {
    const settings = loadSettings(process.env);
    await migrate(settings.databaseUrl, path.join(/* turbopackIgnore: true */ process.cwd(), "db", "migrations"));
    const ctx = openContext(settings);
    const { setupLink } = await prepareInstallation(ctx);
    if (setupLink) console.error(`Create the first admin with this link, which works once:\n  ${setupLink}`);
    await closeContext(ctx);
  } catch (error) {
    console.error(errorMessage(error));
    process.exit(1);
  }
}

let shared: Context | undefined;
const start = perProcess((ctx) => setClock(ctx).then(() => startWatch(ctx)));

export async function serveRoute(
  request: Request,
  answer: (ctx: Context, incoming: Incoming) => Promise<Response>,
): Promise<Response> {
  shared ??= openContext(loadSettings(process.env));
  const ctx = shared;
  await start(ctx);
  const { pathname, search } = new URL(request.url);
  const headers = Object.fromEntries(request.headers);
  stampClientAddress(headers, ctx.settings.trustedProxies);
  const body = request.body ? Readable.fromWeb(request.body as ReadableStream) : Readable.from([]);
  return answer(ctx, { method: request.method, url: pathname + search, headers, body });
}

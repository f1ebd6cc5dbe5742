import { createORPCClient } from "@orpc/client";
import { RPCLink } from "@orpc/client/fetch";
import type { RouterClient } from "@orpc/server";
import { errorMessage } from "@/lib/kernel/log";
import { loadLaunchSettings, SettingsError } from "@/lib/kernel/settings";
import type { router } from "@/lib/service/operations/router";

/** The running server that QUITTANCE_URL names; without it, the one that these same settings would start. */
export function serverUrl(path: string): URL {
  const server = process.env.QUITTANCE_URL || loadLaunchSettings(process.env).publicUrl;
  if (/^https?:\/\//.test(server) && URL.canParse(server)) return new URL(path, server);
  throw new SettingsError("QUITTANCE_URL must be an address such as https://pay.example.com.");
}

export function callServer(request: Request): Promise<Response> {
  const key = process.env.QUITTANCE_API_KEY;
  if (!key) throw new SettingsError("Set QUITTANCE_API_KEY to an API key. Make one in the dashboard, under Settings.");
  request.headers.set("authorization", `Bearer ${key}`);
  return fetch(request).catch((error: Error) => {
    const { origin } = new URL(request.url);
    throw new Error(`No answer from ${origin} (${errorMessage(error.cause ?? error)}). Check QUITTANCE_URL.`);
  });
}

export const client: RouterClient<typeof router> = createORPCClient(
  new RPCLink({ url: () => serverUrl("/api/rpc"), fetch: callServer }),
);

// Connections that reach only what the guard allows, judged on the address that the socket is opened to.
import { lookup } from "node:dns";
import { once } from "node:events";
import { connect, type LookupFunction, type Socket } from "node:net";
import { Agent, buildConnector, fetch as undiciFetch, type Dispatcher } from "undici";
import { perProcess, type Context } from "@/lib/kernel/context";
import { SECOND_MS } from "@/lib/kernel/durations";
import { checkHost, isListed, isPublicAddress, notPublic, type Guarded } from "./guard";

const CONNECT_LIMIT_MS = 10 * SECOND_MS;

/** Hands the socket only the addresses that were judged, so a name cannot change its answer in between. */
export const guardedLookup =
  (ctx: Guarded): LookupFunction =>
  (host, options, callback) =>
    lookup(host, { ...options, all: true }, (error, addresses) => {
      if (error) return callback(error, []);
      const allowed = addresses.filter(
        ({ address }) => isListed(ctx, host) || isListed(ctx, address) || isPublicAddress(address),
      );
      if (!allowed[0]) callback(notPublic(host), []);
      else if (options.all) callback(null, allowed);
      else callback(null, allowed[0].address, allowed[0].family);
    });

export function createDispatcher(ctx: Guarded): Dispatcher {
  const open = buildConnector({ lookup: guardedLookup(ctx), timeout: CONNECT_LIMIT_MS });
  return new Agent({
    connect(options, callback) {
      // Node looks nothing up for a literal address, so the lookup alone would let one through.
      try {
        checkHost(ctx, options.hostname);
      } catch (error) {
        return callback(error as Error, null);
      }
      open(options, callback);
    },
  });
}

export const guardedDispatcher: (ctx: Context) => Dispatcher = perProcess(createDispatcher);

/** A `fetch` that follows no redirect, and fails with the cause itself in place of "fetch failed". */
export function guardedFetch(ctx: Context): typeof fetch {
  const dispatcher = guardedDispatcher(ctx);
  // Node's own types describe the older copy of undici that it bundles.
  const send = undiciFetch as unknown as (input: unknown, init: object) => Promise<Response>;
  return (input, init) =>
    send(input, { ...init, dispatcher, redirect: "manual" }).catch((error: unknown) => {
      throw error instanceof TypeError && error.cause instanceof Error ? error.cause : error;
    });
}

/** A socket to a host that the guard allows, for protocols other than HTTP. */
export async function guardedSocket(ctx: Guarded, host: string, port: number, signal: AbortSignal): Promise<Socket> {
  checkHost(ctx, host);
  const socket = connect({ host, port, signal, lookup: guardedLookup(ctx) });
  await once(socket, "connect");
  return socket;
}

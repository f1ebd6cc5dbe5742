// How a call reaches the API: from the browser as usual, and from the server in the name of the page's reader.
import type { AsyncLocalStorage } from "node:async_hooks";
import { ON_SERVER } from "@/components/serving/visit";

export interface Caller {
  cookie: string;
  signal: AbortSignal;
}

let callers: AsyncLocalStorage<Caller> | undefined;

/** On the server, every call that `run` makes is this caller's. */
export function callingAs<Result>(caller: Caller, run: () => Result): Result {
  callers ??= new (process.getBuiltinModule("node:async_hooks").AsyncLocalStorage)<Caller>();
  return callers.run(caller, run);
}

/** Never from a request's headers, by which a visitor could point the server elsewhere. */
export function apiOrigin(): string {
  if (!ON_SERVER) return window.location.origin;
  const { QUITTANCE_OWN_ORIGIN, __NEXT_PRIVATE_ORIGIN, QUITTANCE_PUBLIC_URL } = process.env;
  return new URL(QUITTANCE_OWN_ORIGIN ?? __NEXT_PRIVATE_ORIGIN ?? QUITTANCE_PUBLIC_URL ?? "").origin;
}

export async function send(request: Request): Promise<Response> {
  if (!ON_SERVER) return fetch(request, { redirect: "manual" });
  const caller = callers?.getStore();
  if (!caller) throw new Error("On the server, only a query may call the API.");
  const { url, method, headers } = request;
  headers.set("cookie", caller.cookie);
  // As a stream it would state no length, and the API reads such a body only for a caller who is fully signed in.
  const body = request.body && (await request.arrayBuffer());
  return fetch(url, { method, headers, body, redirect: "manual", cache: "no-store", signal: caller.signal });
}

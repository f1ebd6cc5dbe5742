import { ORPCError } from "@orpc/client";
import { apiOrigin, send } from "@/components/api/transport";

/** Calls a route under /api/auth. A refusal becomes an error with the server's words. */
export async function callAuth<Reply = unknown>(route: string, body: object): Promise<Reply> {
  const response = await send(
    new Request(`${apiOrigin()}/api/auth/${route}`, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(body),
    }),
  );
  const reply = (await response.json().catch(() => ({}))) as Reply & { message?: string; data?: unknown };
  if (response.ok) return reply;
  const { status } = response;
  throw new ORPCError("REFUSED", {
    status,
    message: reply.message ?? `The server answered ${status}.`,
    data: reply.data,
  });
}

export async function signOut(): Promise<void> {
  await callAuth("sign-out", {});
  // A full load, so that nothing of the ended session stays in memory.
  window.location.replace("/sign-in");
}

/** Where to go after signing in. Anyone can write `next`, so it may only name a page of this site. */
export function pageAfterSignIn({ origin, search }: Pick<Location, "origin" | "search">): string {
  const next = new URLSearchParams(search).get("next") ?? "/";
  const url = URL.canParse(next, origin) ? new URL(next, origin) : undefined;
  return url?.href.startsWith(`${origin}/`) ? url.href : `${origin}/`;
}

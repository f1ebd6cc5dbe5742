import type { Actor } from "@/lib/kernel/access";
import type { Context } from "@/lib/kernel/context";
import { MINUTE_MS } from "@/lib/kernel/durations";
import { Refusal } from "@/lib/kernel/refusal";

export const RECENT_MS = 15 * MINUTE_MS;

/** Keeps a stolen cookie or an unlocked screen from being turned into lasting access. A key has no sign-in to repeat. */
export function requireRecentSignIn(ctx: Context, { session }: Actor): void {
  if (!session || ctx.now().getTime() - session.provedAt.getTime() < RECENT_MS) return;
  throw new Refusal(403, `This needs a sign-in within the last ${RECENT_MS / MINUTE_MS} minutes.`, {
    needs: "recent_sign_in",
  });
}

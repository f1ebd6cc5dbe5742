// What the fakes with OAuth share: tokens that run out, and a limit on the rate of calls.
import type { IncomingMessage } from "node:http";
import { MINUTE_MS, SECOND_MS } from "@/lib/kernel/durations";
import { randomHex } from "@/lib/providers/sampling/notification";

export function tokenDesk(now: () => Date, lifeSeconds: number) {
  const issued = new Map<string, { clientId: string; until: number }>();
  return {
    issue(clientId: string) {
      const token = randomHex(32);
      issued.set(token, { clientId, until: now().getTime() + lifeSeconds * SECOND_MS });
      return { access_token: token, token_type: "Bearer", expires_in: lifeSeconds };
    },
    /** The client whose token a call carries, if that is still good. */
    holderOf({ headers }: IncomingMessage): string | undefined {
      const held = issued.get(headers.authorization?.replace(/^Bearer /, "") ?? "");
      return held && held.until > now().getTime() ? held.clientId : undefined;
    },
    revokeAll: () => issued.clear(),
  };
}

/** Gives a function that counts a call, and says how many seconds it must wait, if it is one too many in its minute. */
export function rateLimit(now: () => Date, callsPerMinute: () => number): () => number | undefined {
  let [minute, calls] = [0, 0];
  return () => {
    const time = now().getTime();
    if (Math.floor(time / MINUTE_MS) !== minute) [minute, calls] = [Math.floor(time / MINUTE_MS), 0];
    return ++calls > callsPerMinute() ? Math.ceil((MINUTE_MS - (time % MINUTE_MS)) / SECOND_MS) : undefined;
  };
}

import type { Actor } from "@/lib/kernel/access";
import type { Context } from "@/lib/kernel/context";
import type { Headers } from "@/lib/kernel/http";
import { actorOfKey } from "./key-check";
import { actorOfSession } from "./sessions";

/** Who is calling: the holder of an API key, or else of a session cookie. */
export async function authenticate(ctx: Context, { authorization, cookie }: Headers): Promise<Actor | undefined> {
  const key = authorization?.match(/^Bearer +(.+)$/i)?.[1];
  if (key) return actorOfKey(ctx, key);
  return cookie ? actorOfSession(ctx, cookie) : undefined;
}

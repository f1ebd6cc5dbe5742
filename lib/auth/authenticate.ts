import { hash } from "node:crypto";
import { and, eq, isNull } from "drizzle-orm";
import { apiKeys } from "@/db/schema/people";
import type { Context } from "@/lib/context";
import type { Headers } from "@/lib/providers/provider";
import type { Actor } from "./access";

export const hashKey = (key: string): Buffer => hash("sha256", key, "buffer");

export async function authenticate(ctx: Context, headers: Headers): Promise<Actor | undefined> {
  const key = headers.authorization?.match(/^Bearer (.+)$/i)?.[1];
  if (!key) return undefined;
  const [actor] = await ctx.db
    .select({ userId: apiKeys.userId, role: apiKeys.role, keyId: apiKeys.id })
    .from(apiKeys)
    .where(and(eq(apiKeys.hash, hashKey(key)), isNull(apiKeys.revokedAt)));
  return actor;
}

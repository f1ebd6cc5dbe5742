// A write that carries a request id is carried out once, however often it is sent.
import { createHash } from "node:crypto";
import { StandardRPCJsonSerializer, type StandardRPCJsonSerializedMetaItem } from "@orpc/client/standard";
import { eq, lt } from "drizzle-orm";
import { requestReplies } from "@/db/schema/requests";
import type { Actor } from "@/lib/kernel/access";
import type { Context } from "@/lib/kernel/context";
import { HOUR_MS, later, MINUTE_MS } from "@/lib/kernel/durations";
import type { Duty } from "@/lib/kernel/duty";
import { REQUEST_ID_HEADER, type Headers } from "@/lib/kernel/http";
import { Refusal } from "@/lib/kernel/refusal";
import { seal, unseal } from "@/lib/kernel/sealing";

const KEPT_MS = HOUR_MS;
const serializer = new StandardRPCJsonSerializer();

interface Request {
  actor: Actor;
  headers: Headers;
  path: readonly string[];
  input: unknown;
}

async function keyOf({ actor, headers, path, input }: Request): Promise<Buffer | undefined> {
  const id = headers[REQUEST_ID_HEADER];
  if (!id) return undefined;
  const [json, , , files] = serializer.serialize(input);
  const hash = createHash("sha256").update(JSON.stringify([actor.keyId ?? actor.userId, actor.role, id, path, json]));
  for (const file of files) for await (const chunk of file.stream() as AsyncIterable<Uint8Array>) hash.update(chunk);
  return hash.digest();
}

async function earlierReply(ctx: Context, key: Buffer): Promise<unknown> {
  const [earlier] = await ctx.db.select().from(requestReplies).where(eq(requestReplies.key, key));
  if (!earlier?.sealedReply)
    throw new Refusal(409, "This was sent before, and may have been carried out. Check before you send it again.");
  const [json, meta] = JSON.parse(unseal(ctx, earlier.sealedReply)) as [unknown, StandardRPCJsonSerializedMetaItem[]];
  return serializer.deserialize(json, meta);
}

/**
 * Gives the reply of `carryOut`, or the one that it gave before. In a transaction the reply commits with the work, and
 * a twin waits for it. Outside one, a twin of a request that has not ended is refused.
 */
export async function once(ctx: Context, request: Request, carryOut: () => Promise<unknown>): Promise<unknown> {
  const key = await keyOf(request);
  if (!key) return carryOut();
  const claim = { key, createdAt: ctx.now() };
  const claimed = await ctx.db.insert(requestReplies).values(claim).onConflictDoNothing().returning();
  if (claimed.length === 0) return earlierReply(ctx, key);
  const own = eq(requestReplies.key, key);
  const reply = await carryOut().catch(async (error: unknown) => {
    if (error instanceof Refusal && !ctx.parent) await ctx.db.delete(requestReplies).where(own);
    throw error;
  });
  const [json, meta] = serializer.serialize(reply);
  const sealedReply = seal(ctx, JSON.stringify([json, meta]));
  await ctx.db.update(requestReplies).set({ sealedReply }).where(own);
  return reply;
}

async function forgetReplies(ctx: Context): Promise<boolean> {
  await ctx.db.delete(requestReplies).where(lt(requestReplies.createdAt, later(ctx.now(), -KEPT_MS)));
  return false;
}

export const requestDuties: Duty[] = [{ name: "forget replies", everyMs: MINUTE_MS, rests: {}, run: forgetReplies }];

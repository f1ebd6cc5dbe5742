import { and, eq } from "drizzle-orm";
import { z } from "zod";
import { receipts } from "@/db/schema/inbox";
import { rejections } from "@/db/schema/rejections";
import type { Source } from "@/db/schema/sources";
import { readUnclaimed, type Claimed } from "@/lib/intake/inbox/claim";
import { asStored } from "@/lib/intake/inbox/translate";
import { MAX_BODY_BYTES } from "@/lib/intake/receiving/receive";
import { id } from "@/lib/kernel/api/fields";
import type { Context } from "@/lib/kernel/context";
import type { Headers } from "@/lib/kernel/http";
import { found, Refusal } from "@/lib/kernel/refusal";
import { unseal } from "@/lib/kernel/sealing";
import type { Arrival } from "@/lib/providers/contract/provider";

export const sampleInput = z.union([
  z.strictObject({ notificationId: id }),
  z.strictObject({ rejectionId: id }),
  z.strictObject({
    body: z.string().max(MAX_BODY_BYTES),
    headers: z.record(z.string().max(200), z.string().max(8192)).default({}),
    answer: z
      .string()
      .max(MAX_BODY_BYTES)
      .optional()
      .describe("What the provider would answer, if the mapping fetches."),
  }),
]);

export interface Sample extends Arrival {
  origin: "notification" | "rejection" | "pasted";
  stored?: Claimed;
}

const parseHeaders = (json: string | null) => JSON.parse(json ?? "{}") as Headers;

export async function loadSample(ctx: Context, source: Source, input: z.infer<typeof sampleInput>): Promise<Sample> {
  if ("body" in input) {
    const headers = Object.fromEntries(
      Object.entries(input.headers).map(([name, value]) => [name.toLowerCase(), value]),
    );
    const answer = input.answer ? { body: Buffer.from(input.answer), at: ctx.now() } : undefined;
    return { origin: "pasted", headers, body: Buffer.from(input.body), receivedAt: ctx.now(), answer };
  }
  if ("rejectionId" in input) {
    const [row] = await ctx.db
      .select()
      .from(rejections)
      .where(and(eq(rejections.id, input.rejectionId), eq(rejections.sourceId, source.id)));
    const { sealedHeaders, body, receivedAt } = found(row, "rejection of this source");
    return { origin: "rejection", headers: parseHeaders(unseal(ctx, sealedHeaders)), body, receivedAt };
  }
  const { notificationId } = input;
  const [row] = await ctx.db
    .select()
    .from(receipts)
    .where(
      and(
        eq(receipts.notificationId, notificationId),
        eq(receipts.id, notificationId),
        eq(receipts.sourceId, source.id),
      ),
    );
  const { headers, body, receivedAt } = found(row, "notification of this source");
  if (!body) throw new Refusal(410, "This notification's body has expired or was erased.");
  const [stored] = await readUnclaimed(ctx, [notificationId]);
  const answer = stored && asStored(stored)?.answer;
  return { origin: "notification", headers: parseHeaders(headers), body, receivedAt, answer, stored };
}

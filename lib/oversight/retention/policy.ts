import { eq, sql } from "drizzle-orm";
import { z } from "zod";
import { retentionPolicies } from "@/db/schema/retention";
import type { Source } from "@/db/schema/sources";
import type { Context, Transaction } from "@/lib/kernel/context";
import { DAY_MS } from "@/lib/kernel/durations";
import { idFloor } from "@/lib/kernel/ids";
import { Refusal } from "@/lib/kernel/refusal";
import { providerOf } from "@/lib/providers/registry";

export const policyView = z.object({
  days: z.int().nullable().describe("How long raw bodies and headers are kept. Null keeps them for good."),
  minimumDays: z.int().describe("How long the provider goes on retrying."),
});

type Policy = z.infer<typeof policyView>;

export const minimumDays = (source: Source): number =>
  Math.max(1, Math.ceil(providerOf(source).retryHorizonMs(source.settings) / DAY_MS));

export async function readPolicy(ctx: Context, source: Source): Promise<Policy> {
  const [policy] = await ctx.db.select().from(retentionPolicies).where(eq(retentionPolicies.sourceId, source.id));
  return { days: policy?.days ?? null, minimumDays: minimumDays(source) };
}

export async function setPolicy(tx: Transaction, source: Source, days: number | null): Promise<Policy> {
  const minimum = minimumDays(source);
  if (days !== null && days < minimum) {
    throw new Refusal(422, `days: must be at least ${minimum}, since the provider goes on retrying for that long`);
  }
  await tx.db.delete(retentionPolicies).where(eq(retentionPolicies.sourceId, source.id));
  // Bodies that were only waiting to expire get the new period too; the sweep starts over and finds them again.
  await tx.db.execute(sql`
    delete from bodies_to_drop using notifications n
    where n.id = notification_id and n.source_id = ${source.id} and erasure_id is null`);
  if (days !== null) {
    await tx.db.insert(retentionPolicies).values({ sourceId: source.id, days, sweptBefore: idFloor(new Date(0)) });
  }
  return { days, minimumDays: minimum };
}

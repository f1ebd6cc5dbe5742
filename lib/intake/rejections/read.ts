import { and, desc, eq, sql } from "drizzle-orm";
import { z } from "zod";
import { rejections } from "@/db/schema/rejections";
import { sources, type Source } from "@/db/schema/sources";
import { maskBody } from "@/lib/intake/inbox/detail-content";
import { sourceSlug } from "@/lib/kernel/api/fields";
import { olderThan, paging, toPage } from "@/lib/kernel/api/paging";
import type { Context } from "@/lib/kernel/context";
import { later } from "@/lib/kernel/durations";
import type { Headers } from "@/lib/kernel/http";
import { found } from "@/lib/kernel/refusal";
import { unseal } from "@/lib/kernel/sealing";
import type { Arrival } from "@/lib/providers/contract/provider";
import { providerOf } from "@/lib/providers/registry";
import { findSource } from "@/lib/registers/sources/find";

export const rejectionQuery = z.object({ source: sourceSlug.optional(), ...paging });

export const rejectionView = z.object({
  id: z.string(),
  source: z.string(),
  cause: z.string(),
  externalId: z.string().nullable().describe("What the request claims; nothing vouches for it."),
  type: z.string().nullable(),
  tries: z.int().describe("Retries of one request are one rejection."),
  size: z.int(),
  firstReceivedAt: z.date(),
  receivedAt: z.date(),
  arrived: z.boolean().describe("A notification with this id has come in since."),
  givesUpAt: z.date().describe("When the provider stops retrying, counted from the first try that was seen."),
});

export const hasArrived = sql<boolean>`exists (
  select from notifications n where n.external_id = rejections.external_id collate "C" and n.source_id = rejections.source_id
)`;

export const retryHorizonMs = (source: Source): number => providerOf(source).retryHorizonMs(source.settings);

export async function listRejections(ctx: Context, { source, cursor, limit }: z.infer<typeof rejectionQuery>) {
  const { id, cause, externalId, type, tries, size, firstReceivedAt, receivedAt } = rejections;
  const rows = await ctx.db
    .select({
      id,
      cause,
      externalId,
      type,
      tries,
      size,
      firstReceivedAt,
      receivedAt,
      arrived: hasArrived,
      source: sources,
    })
    .from(rejections)
    .innerJoin(sources, eq(sources.id, rejections.sourceId))
    .where(
      and(
        source === undefined ? undefined : eq(rejections.sourceId, (await findSource(ctx, source)).id),
        olderThan(id, cursor),
      ),
    )
    .orderBy(desc(id))
    .limit(limit + 1);
  const shown = rows.map((row) => ({
    ...row,
    source: row.source.slug,
    givesUpAt: later(row.firstReceivedAt, retryHorizonMs(row.source)),
  }));
  return toPage(shown, limit, (row) => row.id);
}

const arrivalOf = (ctx: Context, { sealedHeaders, body, receivedAt }: typeof rejections.$inferSelect): Arrival => ({
  headers: JSON.parse(unseal(ctx, sealedHeaders)) as Headers,
  body,
  receivedAt,
});

/** The request as it came in each try that is kept. They differ in their signatures, of which any may be the true one. */
export function triesOf(ctx: Context, rejection: typeof rejections.$inferSelect): Arrival[] {
  const earlier = rejection.earlierTries.map((kept) => {
    const [ms, sealed = ""] = kept.split(" ");
    return { ...rejection, receivedAt: new Date(Number(ms)), sealedHeaders: Buffer.from(sealed, "base64") };
  });
  return [rejection, ...earlier].map((one) => arrivalOf(ctx, one));
}

export const rejectionContent = z.object({
  headers: z.array(z.string()).describe("Names only, since any of them may hold the sender's real secret."),
  body: z.string(),
});

export async function readRejectionContent(ctx: Context, id: string): Promise<z.infer<typeof rejectionContent>> {
  const [row] = await ctx.db.select().from(rejections).where(eq(rejections.id, id));
  const { headers, body } = arrivalOf(ctx, found(row, "rejection"));
  return { headers: Object.keys(headers).sort(), body: maskBody(body.toString()) };
}

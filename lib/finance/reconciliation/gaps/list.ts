import type { z } from "zod";
import type { Context } from "@/lib/kernel/context";
import { asSigned } from "./as-signed";
import { matchingGaps, type gapFilter } from "./filter";
import { listGaps } from "./view";

export async function listMatchingGaps(
  ctx: Context,
  query: z.infer<typeof gapFilter> & { cursor?: string; limit: number },
) {
  const page = await listGaps(ctx, await matchingGaps(ctx, query), query);
  return query.reconciliationId ? { ...page, data: await asSigned(ctx, query.reconciliationId, page.data) } : page;
}

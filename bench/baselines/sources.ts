import type { Source } from "@/db/schema/sources";
import type { Context } from "@/lib/kernel/context";
import { found } from "@/lib/kernel/refusal";
import { loadSources, type SourcesById } from "@/lib/registers/sources/find";

const sources = new Map<number, Source>();

/** A team would have these in its configuration, so each is read once. */
export async function sourcesOf(ctx: Context, batch: { sourceId: number }[]): Promise<SourcesById> {
  const unknown = batch.filter(({ sourceId }) => !sources.has(sourceId));
  if (unknown.length > 0) {
    const sourceOf = await loadSources(ctx, unknown);
    for (const { sourceId } of unknown) sources.set(sourceId, sourceOf(sourceId));
  }
  return (id) => found(sources.get(id), "source");
}

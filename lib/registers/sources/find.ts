import { eq, sql } from "drizzle-orm";
import { isAnyOf, selectMany } from "@/db/bulk";
import { sources, type Source } from "@/db/schema/sources";
import type { Context } from "@/lib/kernel/context";
import { found } from "@/lib/kernel/refusal";

export async function findSource(ctx: Context, slug: string): Promise<Source> {
  const [source] = await ctx.db.select().from(sources).where(eq(sources.slug, slug));
  return found(source, "source");
}

export type SourcesById = (id: number) => Source;

/** The sources of some records, in one query. */
export async function loadSources(ctx: Context, records: { sourceId: number }[]): Promise<SourcesById> {
  const ids = [...new Set(records.map(({ sourceId }) => sourceId))];
  const rows = await selectMany(ctx.db, sources, sql`where ${isAnyOf(sources.id, ids)}`);
  const byId = new Map(rows.map((source) => [source.id, source]));
  return (id) => found(byId.get(id), "source");
}

import { and, desc, eq, lt } from "drizzle-orm";
import { z } from "zod";
import { mappingSchema } from "@/db/formats/mapping/schema";
import { mappingVersions } from "@/db/schema/mappings";
import { users } from "@/db/schema/people";
import type { Source } from "@/db/schema/sources";
import { readCursor, toPage } from "@/lib/kernel/api/paging";
import type { Context } from "@/lib/kernel/context";
import { found, Refusal } from "@/lib/kernel/refusal";
import type { ConfiguredSettings } from "@/lib/providers/configurable/configurable";
import { providerOf } from "@/lib/providers/registry";

export const versionNumber = z.int32().min(1);

export const versionView = z.object({
  version: z.int(),
  savedAt: z.date(),
  savedBy: z.string().nullable().describe("Null for the mapping that the source was added with."),
  reason: z.string().nullable(),
  mapping: mappingSchema,
});

export function configurationOf(source: Source): ConfiguredSettings {
  const provider = providerOf(source);
  if (!provider.mappingVersion) throw new Refusal(422, `${provider.title} is built in, so this source has no mapping.`);
  return source.settings as ConfiguredSettings;
}

async function selectVersions(ctx: Context, source: Source, before: number, limit: number) {
  const { sourceId, version, savedAt, reason, mapping, userId } = mappingVersions;
  const rows = await ctx.db
    .select({ version, savedAt, savedBy: users.name, reason, mapping })
    .from(mappingVersions)
    .leftJoin(users, eq(users.id, userId))
    .where(and(eq(sourceId, source.id), lt(version, before)))
    .orderBy(desc(version))
    .limit(limit);
  return rows.map((row) => ({ ...row, mapping: mappingSchema.parse(row.mapping) }));
}

export async function readVersion(ctx: Context, source: Source, wanted?: number) {
  const latest = configurationOf(source).version;
  const version = wanted ?? latest;
  const [row] = version > latest ? [] : await selectVersions(ctx, source, version + 1, 1);
  return found(row, "version of this mapping");
}

export async function listVersions(ctx: Context, source: Source, cursor: string | undefined, limit: number) {
  const next = configurationOf(source).version + 1;
  const before = cursor ? readCursor(Number(cursor), versionNumber) : next;
  return toPage(await selectVersions(ctx, source, before, limit + 1), limit, ({ version }) => String(version));
}

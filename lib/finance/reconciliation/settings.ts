import { eq, sql } from "drizzle-orm";
import { reconciliationSettings, statementMappings } from "@/db/schema/reconciliation";
import type { Source } from "@/db/schema/sources";
import { lastingPartOf, type Mapping } from "@/lib/finance/statements/mapping";
import type { ReadOptions } from "@/lib/finance/statements/read";
import { signatureOf, type Table } from "@/lib/finance/statements/table";
import { readCompany } from "@/lib/kernel/company/read";
import type { Context, Transaction } from "@/lib/kernel/context";
import { providerOf } from "@/lib/providers/registry";

type ReconciliationSettings = typeof reconciliationSettings.$inferSelect;

export const canPull = (source: Source): boolean => Boolean(source.sealedApiKey && providerOf(source).records);

export async function readSettings(ctx: Context, sourceId: number): Promise<ReconciliationSettings> {
  const [row] = await ctx.db.select().from(reconciliationSettings).where(eq(reconciliationSettings.sourceId, sourceId));
  return row ?? { sourceId, daily: true, readers: [], urgentAbove: null };
}

export async function saveSettings(tx: Transaction, settings: ReconciliationSettings): Promise<void> {
  await tx.db
    .insert(reconciliationSettings)
    .values(settings)
    .onConflictDoUpdate({ target: reconciliationSettings.sourceId, set: settings });
}

/** How to read a file for this source, with the mappings that it remembers. */
export async function readOptionsFor(ctx: Context, source: Source, mapping: Mapping): Promise<ReadOptions> {
  const rows = await ctx.db.select().from(statementMappings).where(eq(statementMappings.sourceId, source.id));
  const remembered = new Map(rows.map((row) => [row.signature, row.mapping]));
  const { timeZone } = await readCompany(ctx);
  const { provider, mode, settings, apiPointId: pointId } = source;
  return { provider, mode, settings, pointId, timeZone, mapping, remembered };
}

export const countMappings = (ctx: Context, sourceId: number): Promise<number> =>
  ctx.db.$count(statementMappings, eq(statementMappings.sourceId, sourceId));

export async function forgetMappings(tx: Transaction, sourceId: number): Promise<void> {
  await tx.db.delete(statementMappings).where(eq(statementMappings.sourceId, sourceId));
}

export async function rememberMapping(ctx: Context, source: Source, { headers, mapping }: Table): Promise<void> {
  const lasting = lastingPartOf(mapping);
  if (Object.values(lasting).every((answer) => answer === undefined)) return;
  await ctx.db
    .insert(statementMappings)
    .values({ sourceId: source.id, signature: signatureOf(headers), mapping: lasting })
    .onConflictDoUpdate({
      target: [statementMappings.sourceId, statementMappings.signature],
      set: { mapping: sql`excluded.mapping` },
    });
}

// A payment that the customer has made and nobody has confirmed at the provider. Applying its record has Quittance do that.
import { sql, type SQL } from "drizzle-orm";
import { arrayOf } from "@/db/bulk";
import type { Gap } from "@/db/schema/reconciliation";
import type { Source } from "@/db/schema/sources";
import type { Context } from "@/lib/kernel/context";
import { providerOf, PROVIDERS } from "@/lib/providers/registry";
import { factsOf } from "../compare/records";

const CONFIRMING = Object.entries(PROVIDERS).flatMap(([name, provider]) => ("translateRecord" in provider ? name : []));

export const isUnconfirmed = (source: Source, { official }: Gap): boolean =>
  "translateRecord" in providerOf(source) &&
  factsOf(official.records).some((fact) => fact.kind === "status" && fact.status === "authorized");

export async function countUnconfirmed(ctx: Context, where: SQL | undefined): Promise<number> {
  const [row] = await ctx.db.execute<{ count: number }>(sql`
    select count(*)::integer from gaps where ${where} and case
      when source_id in (select id from sources where provider = any(${arrayOf(CONFIRMING, "text")}))
      then strpos(official::text, '"status":"authorized"') > 0 else false end`);
  return row?.count ?? 0;
}

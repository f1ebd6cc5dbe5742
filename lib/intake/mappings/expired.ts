// A notification whose body is gone cannot be read again. Where its rules change, a person is told how much is in doubt.
import { and, not, sql } from "drizzle-orm";
import { isAnyOf } from "@/db/bulk";
import type { Mapping } from "@/db/formats/mapping/schema";
import { toMicros, type Micros } from "@/db/micros";
import { notifications } from "@/db/schema/inbox";
import type { Source } from "@/db/schema/sources";
import type { Context } from "@/lib/kernel/context";
import type { ExceptionDraft } from "@/lib/registers/exceptions/raise";
import { readsTypeAlike } from "./compare";
import { configurationOf } from "./versions";
import { hasBody, sentTo } from "./window";

export interface Doubt {
  count: number;
  /** Null for those that were never booked, and so name no amount. */
  currency: string | null;
  /** Of their payments. */
  amount: Micros;
}

export async function findDoubts(ctx: Context, source: Source, mapping: Mapping): Promise<Doubt[]> {
  const types = await ctx.db.execute<{ type: string }>(sql`
    select type from inbox_totals where source_id = ${source.id} group by type having sum(count) > 0`);
  const current = configurationOf(source).mapping;
  const changed = types.map(({ type }) => type).filter((type) => !readsTypeAlike(current, mapping, type));
  const rows = await ctx.db.execute<{ count: number; currency: string | null; amount: string }>(sql`
    select sum(gone.count)::int as count, currency, coalesce(sum(greatest(amount, received)), 0)::text as amount
    from (
      select payment_id, count(*) from notifications
      where ${and(sentTo(source), isAnyOf(notifications.type, changed), not(hasBody))} group by payment_id
    ) gone left join payments on payments.id = gone.payment_id
    group by currency order by currency`);
  return rows.map((row) => ({ ...row, amount: toMicros(row.amount) }));
}

export const doubtException = (
  source: Source,
  version: number,
  { count, currency, amount }: Doubt,
): ExceptionDraft => ({
  key: `mapping:${source.id}:${version}:${currency}`,
  kind: "mapping_unapplied",
  fault: "The rules changed for notifications whose bodies are gone.",
  cause:
    `Version ${version} of the mapping changes the rules for ${count} of the notifications whose bodies have expired or ` +
    `were erased, so they could not be read again. ${currency ? "What they booked stays" : "They stay unbooked"}. ` +
    "Reconcile that period against the provider's records.",
  sourceId: source.id,
  link: `/sources/${source.slug}/mapping`,
  amount,
  currency,
});

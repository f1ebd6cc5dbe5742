// Our side of a payment, and how either side is shown.
import { sql, type SQL } from "drizzle-orm";
import { arrayOf, inSource, isAnyOf, selectMany } from "@/db/bulk";
import type { Side } from "@/db/formats/gaps";
import { payments, type Payment } from "@/db/schema/payments";
import type { Source } from "@/db/schema/sources";
import { derivePayment, type Derived } from "@/lib/books/payments/derive";
import { readDossiers } from "@/lib/books/payments/load";
import type { Context } from "@/lib/kernel/context";
import { formatAmount } from "@/lib/kernel/money/amount";
import type { Fact } from "@/lib/providers/contract/facts";

export interface Ours {
  payment: Payment | undefined;
  facts: Fact[];
  derived: Derived;
}

export const oursOf = (payment: Payment | undefined, facts: Fact[]): Ours => ({
  payment,
  facts,
  derived: derivePayment(facts),
});

const UNKNOWN_HERE = oursOf(undefined, []);

/** A subquery for the id and revision of the payment that answers to a provider's id. */
export const paymentNamed = (sourceId: SQL | number, externalId: SQL) =>
  sql`(
    select id, revision from payments
    where external_id = ${externalId} and ${inSource(sourceId)} and merged_into is null
    union all
    select payments.id, revision from payment_aliases join payments on payments.id = payment_id
    where alias = ${externalId} and payment_aliases.source_id = ${sourceId} and not shared and merged_into is null
    limit 1
  )`;

export async function loadOurs(ctx: Context, source: Source, externalIds: string[]): Promise<(id: string) => Ours> {
  const named = await ctx.db.execute<{ name: string; id: string }>(sql`
    select asked.name, found.id from unnest(${arrayOf(externalIds, "text")}) asked(name),
    lateral ${paymentNamed(source.id, sql`asked.name`)} found`);
  const ids = named.map(({ id }) => id);
  const rows = await selectMany(ctx.db, payments, sql`where ${isAnyOf(payments.id, ids)}`);
  const byId = new Map<string, Ours>();
  for (const { payment, news } of await readDossiers(ctx, () => source, rows)) {
    const facts = [...news.values()].flatMap((said) => said.facts);
    byId.set(payment.id, oursOf(payment, facts));
  }
  const byName = new Map(named.map(({ name, id }) => [name, byId.get(id)]));
  return (externalId) => byName.get(externalId) ?? UNKNOWN_HERE;
}

/** The amount that counts: what came in, or for an unpaid payment what was asked. */
export const amountOf = ({ status, received, amount }: Derived): bigint => (status === "paid" ? received : amount);

export function showSide(derived: Derived): Side {
  const { status, refunded, disputed, fees, paidAt, createdAt } = derived;
  const currency = derived.currency ?? "";
  const at = paidAt ?? createdAt;
  return {
    status,
    currency,
    amount: formatAmount(amountOf(derived), currency),
    refunded: formatAmount(refunded, currency),
    disputed: formatAmount(disputed, currency),
    fees: [...fees].map(([code, fee]) => ({ currency: code, amount: formatAmount(fee, code) })),
    at: at === null ? null : new Date(at).toISOString(),
  };
}

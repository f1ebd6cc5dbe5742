// There is no table of customers. One is whoever has a payment's address, or its provider's id for the customer.
import { and, desc, eq, isNotNull, isNull, type SQL } from "drizzle-orm";
import { isAnyOf } from "@/db/bulk";
import type { Mode } from "@/db/columns";
import { payments, type Payment } from "@/db/schema/payments";
import { sources } from "@/db/schema/sources";
import type { Context } from "@/lib/kernel/context";
import { lookUpTerms } from "@/lib/registers/search-terms/look-up";
import { termOf } from "@/lib/registers/search-terms/terms";

export const MAX_PAYMENTS = 1000;
const MAX_PROVIDER_IDS = 50;

/** A customer as one source knows them. */
interface ProviderId {
  sourceId: number;
  externalId: string;
}

export function providerIdsOf(rows: Payment[]): ProviderId[] {
  const ids = rows.flatMap(({ sourceId, particulars }) =>
    particulars?.customerId ? { sourceId, externalId: particulars.customerId } : [],
  );
  return [...new Map(ids.map((id) => [`${id.sourceId} ${id.externalId}`, id])).values()].slice(0, MAX_PROVIDER_IDS);
}

/** The payments or wallets that may have one of these ids. The search's terms are the only index on them. */
export async function mayHaveIds(ctx: Context, kind: "payment" | "wallet", ids: ProviderId[]): Promise<string[]> {
  const terms = ids.map(({ externalId }) => termOf(externalId));
  const matches = await lookUpTerms(ctx, { kinds: [kind], terms, asStart: false, personal: true }, MAX_PAYMENTS);
  return matches.map(({ recordId }) => recordId);
}

export async function paymentsWithIds(ctx: Context, ids: ProviderId[]): Promise<Payment[]> {
  const rows = await ctx.db
    .select()
    .from(payments)
    .where(isAnyOf(payments.id, await mayHaveIds(ctx, "payment", ids)))
    .orderBy(desc(payments.id));
  return rows.filter(({ sourceId, particulars }) =>
    ids.some((id) => id.sourceId === sourceId && id.externalId === particulars?.customerId),
  );
}

async function paymentsIn(ctx: Context, mode: Mode, which: SQL): Promise<Payment[]> {
  const rows = await ctx.db
    .select({ payment: payments })
    .from(payments)
    .innerJoin(sources, eq(sources.id, payments.sourceId))
    .where(and(which, eq(sources.mode, mode), isNotNull(payments.status), isNull(payments.mergedInto)))
    .orderBy(desc(payments.createdAt))
    .limit(MAX_PAYMENTS + 1);
  return rows.map(({ payment }) => payment);
}

/**
 * The payments of whoever made this one, newest first. An address joins sources. An id adds the payments that have
 * no address, and never leads to another address, since a shop may give all its guests one id.
 */
export async function paymentsOfCustomer(ctx: Context, anchor: Payment, mode: Mode): Promise<Payment[]> {
  const sameId = anchor.email ? [] : await paymentsWithIds(ctx, providerIdsOf([anchor]));
  const [only, another] = new Set(sameId.flatMap(({ email }) => email ?? []));
  const email = anchor.email ?? (another ? undefined : only);
  const byEmail = email ? await paymentsIn(ctx, mode, eq(payments.email, email)) : [];
  const byId = await paymentsWithIds(ctx, providerIdsOf([anchor, ...byEmail]));
  const all = [anchor, ...byEmail, ...byId.filter((payment) => !payment.email)];
  const distinct = [...new Map(all.map((payment) => [payment.id, payment])).values()];
  return distinct.sort((a, b) => b.createdAt.getTime() - a.createdAt.getTime());
}

import { sql } from "drizzle-orm";
import { isAnyOf } from "@/db/bulk";
import { notifications } from "@/db/schema/inbox";
import { payments, type Payment } from "@/db/schema/payments";
import { MAX_PAYMENTS, paymentsWithIds, providerIdsOf } from "@/lib/books/customers/identify";
import type { Context } from "@/lib/kernel/context";
import { lookUpTerms } from "@/lib/registers/search-terms/look-up";
import { termOf } from "@/lib/registers/search-terms/terms";
import { mentionOf } from "./mentions";

/** Metadata outlives the body that brought it, so the search of bodies would not find these. */
async function withEmailInMetadata(ctx: Context, email: string): Promise<Payment[]> {
  const terms = [termOf(email)];
  const matches = await lookUpTerms(ctx, { kinds: ["payment"], terms, asStart: true, personal: true }, MAX_PAYMENTS);
  const ids = matches.map(({ recordId }) => recordId);
  const mentions = mentionOf({ email, references: [] });
  const rows = await ctx.db.select().from(payments).where(isAnyOf(payments.id, ids));
  return rows.filter(({ particulars }) => mentions(JSON.stringify(particulars?.metadata ?? {})));
}

/** A record such as a Stripe invoice would lend its details to the payment again. */
async function lendingTo(ctx: Context, ids: string[]): Promise<string[]> {
  const rows = await ctx.db.execute<{ id: string }>(sql`
    select lender.id from ${notifications}, json_array_elements_text(facts -> 'payment' -> 'links') as link
    join payments lender on lender.external_id = link collate "C"
    where ${isAnyOf(notifications.paymentId, ids)} and lender.source_id = notifications.source_id`);
  return rows.map(({ id }) => id);
}

/** Only digits, or only a few characters, could be anybody's amount or order. */
const IDENTIFYING = /^(?=.*\D).{6,}$/;

/**
 * The payments that were named, and the other records that are the same person's. An address reaches as far as the
 * customer's page does; a reference reaches only its own payments. `names` are what else a request may know them by.
 */
export async function withAllTheirs(ctx: Context, named: Payment[], email: string | undefined) {
  const providerIds = providerIdsOf(named.filter((payment) => email && payment.email === email));
  const sameId = await paymentsWithIds(ctx, providerIds);
  const others = [
    ...sameId.filter((payment) => !payment.email),
    ...(email ? await withEmailInMetadata(ctx, email) : []),
  ];
  const ids = [...named, ...others].map(({ id }) => id);
  const shared = sameId.flatMap((payment) =>
    payment.email && payment.email !== email ? payment.particulars?.customerId : [],
  );
  const ownIds = providerIds
    .map(({ externalId }) => externalId)
    .filter((id) => IDENTIFYING.test(id) && !shared.includes(id));
  return {
    ids: [...new Set([...ids, ...(await lendingTo(ctx, ids))])],
    names: [...ownIds, ...others.flatMap(({ externalId, reference }) => [externalId, reference ?? []].flat())],
  };
}

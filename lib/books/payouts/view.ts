import { and, desc, eq, gte, lt, or, sql } from "drizzle-orm";
import { z } from "zod";
import { PROVIDER_PAYOUT_STATUSES } from "@/db/formats/payouts";
import { PAYOUT_STATUSES } from "@/db/formats/words";
import { toDecimal } from "@/db/micros";
import { payouts } from "@/db/schema/payouts";
import { currency, id, instant, mode, sourceSlug } from "@/lib/kernel/api/fields";
import { paging, readCursor, toPage } from "@/lib/kernel/api/paging";
import { readCompany } from "@/lib/kernel/company/read";
import type { Context } from "@/lib/kernel/context";
import { formatAmount, parseAmount } from "@/lib/kernel/money/amount";
import { findSource } from "@/lib/registers/sources/find";
import { selectPayouts, statusNow, type SelectedPayout } from "./select";

export const payoutView = z.object({
  id: z.string(),
  externalId: z.string().describe("The provider's id for it, or one made from its row."),
  source: z.string(),
  mode,
  status: z
    .enum(PAYOUT_STATUSES)
    .describe(
      "Only a bank line makes it `arrived`. `sent` is past its day, and no statement is kept that would show it.",
    ),
  amount: z.string().describe("Negative if the provider took money from the bank account."),
  currency: z.string(),
  sentAt: z.date(),
  expectedOn: z.string().describe("As the provider says, or else two days after it was sent."),
  arrivedOn: z.string().nullable(),
  received: z.string().nullable().describe("What the bank's lines show of it."),
  providerStatus: z.enum(PROVIDER_PAYOUT_STATUSES).nullable(),
  bankReference: z.string().nullable(),
  failureReason: z.string().nullable(),
});

export function showPayout({ payout, source, status, expectedOn }: SelectedPayout): z.infer<typeof payoutView> {
  const { id, externalId, mode, amount, currency, sentAt, arrivedOn, arrivedAmount } = payout;
  return {
    id,
    externalId,
    source: source.slug,
    mode,
    status,
    amount: formatAmount(amount, currency),
    currency,
    sentAt,
    expectedOn,
    arrivedOn,
    received: arrivedAmount === null ? null : formatAmount(arrivedAmount, currency),
    providerStatus: payout.providerStatus,
    bankReference: payout.bankReference,
    failureReason: payout.failureReason,
  };
}

export const payoutFilter = z.object({
  source: sourceSlug.optional(),
  status: z.enum(PAYOUT_STATUSES).optional(),
  mode: mode.optional(),
  currency: currency.optional(),
  q: z.string().trim().max(255).optional().describe("The start of its id or bank reference, or its amount."),
  from: instant.optional().describe("On when it was sent."),
  to: instant.optional().describe("Excluded."),
  ...paging,
});

function matching(q: string) {
  const amount = parseAmount(q);
  return or(
    sql`starts_with(lower(payouts.external_id), lower(${q}))`,
    sql`starts_with(lower(payouts.bank_reference), lower(${q}))`,
    amount === undefined ? undefined : sql`payouts.amount = ${toDecimal(amount)}`,
  );
}

const sentBefore = (cursor: string) =>
  sql`(payouts.sent_at, payouts.id) < (select sent_at, id from payouts last where last.id = ${readCursor(cursor, id)})`;

export async function listPayouts(ctx: Context, filter: z.infer<typeof payoutFilter>) {
  const { source, status, mode, currency, q, from, to, cursor, limit } = filter;
  const { timeZone } = await readCompany(ctx);
  const rows = await selectPayouts(ctx, timeZone)
    .where(
      and(
        source ? eq(payouts.sourceId, (await findSource(ctx, source)).id) : undefined,
        status && sql`${statusNow(ctx, timeZone)} = ${status}`,
        mode && eq(payouts.mode, mode),
        currency ? eq(payouts.currency, currency) : undefined,
        q ? matching(q) : undefined,
        from && gte(payouts.sentAt, from),
        to && lt(payouts.sentAt, to),
        cursor ? sentBefore(cursor) : undefined,
      ),
    )
    .orderBy(desc(payouts.sentAt), desc(payouts.id))
    .limit(limit + 1);
  return toPage(rows.map(showPayout), limit, (row) => row.id);
}

import { z } from "zod";
import { isAnyOf } from "@/db/bulk";
import { toMicros } from "@/db/micros";
import { payments } from "@/db/schema/payments";
import type { Context } from "@/lib/kernel/context";
import { formatAmount } from "@/lib/kernel/money/amount";
import type { Reading } from "@/lib/providers/contract/facts";

export const statedView = z.object({
  kind: z.enum(["payment", "capture", "refund", "dispute", "fee"]),
  status: z.string().nullable(),
  amount: z.string(),
  currency: z.string().nullable().describe("Null while neither it nor its payment names one."),
});
export type Stated = z.infer<typeof statedView>;

/** The sums that a reading names. A refund or a dispute may leave its currency to its payment. */
export function statedBy(reading: Reading | null | undefined, paymentCurrency?: string | null): Stated[] {
  return (reading?.payment?.facts ?? []).flatMap((fact) => {
    if (fact.kind === "detail" || fact.kind === "fraud_warning") return [];
    const currency = ("currency" in fact ? fact.currency : undefined) ?? paymentCurrency ?? null;
    return {
      kind: fact.kind === "status" ? "payment" : fact.kind === "refund_total" ? "refund" : fact.kind,
      status: ("status" in fact ? fact.status : undefined) ?? null,
      amount: currency ? formatAmount(toMicros(fact.amount), currency) : fact.amount,
      currency,
    };
  });
}

export async function currenciesOf(ctx: Context, paymentIds: string[]): Promise<Map<string | null, string | null>> {
  if (paymentIds.length === 0) return new Map();
  const { id, currency } = payments;
  const rows = await ctx.db.select({ id, currency }).from(payments).where(isAnyOf(id, paymentIds));
  return new Map(rows.map((row) => [row.id, row.currency]));
}

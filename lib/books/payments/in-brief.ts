// A payment's refunds and disputes, as they are shown with it.
import type { Parts } from "@/db/formats/parts";
import { PAYMENT_STATUSES, type Payment } from "@/db/schema/payments";
import { formatAmount } from "@/lib/kernel/money/amount";
import type { Cases } from "./cases";

/** Of each kind, the latest so many. The lists of refunds and disputes have all. */
export const MAX_PARTS_SHOWN = 50;

export const STANDINGS = [
  ...PAYMENT_STATUSES,
  "disputed",
  "partly_disputed",
  "refund_pending",
  "refund_failed",
  "refunded",
  "partly_refunded",
] as const;

const latest = <Case extends { createdAt: Date }>(cases: Case[]): Case[] =>
  cases.toSorted((a, b) => a.createdAt.getTime() - b.createdAt.getTime()).slice(-MAX_PARTS_SHOWN);

const inBrief = ({ externalId, currency, amount, reason }: Cases["refunds" | "disputes"][number]) => ({
  externalId,
  currency,
  amount: formatAmount(amount, currency),
  reason,
});

export function partsOf({ refunds, disputes }: Cases): Parts | null {
  if (refunds.length + disputes.length === 0) return null;
  return {
    refunds: latest(refunds).map((one) => ({ ...inBrief(one), status: one.status, bankReference: one.bankReference })),
    disputes: latest(disputes).map((one) => ({
      ...inBrief(one),
      status: one.status,
      respondBy: one.respondBy?.toISOString() ?? null,
    })),
  };
}

/** Of all that has happened to a paid payment, what a person must hear first. */
export function standingOf({ status, received, refunded, disputed, parts }: Payment): (typeof STANDINGS)[number] {
  if (status !== "paid") return status ?? "pending";
  const { refunds = [], disputes = [] } = parts ?? {};
  if (disputed > 0n) return disputed < received - refunded ? "partly_disputed" : "disputed";
  if (disputes.some((dispute) => dispute.status === "needs_response" || dispute.status === "under_review"))
    return "disputed";
  if (refunds.some((refund) => refund.status === "pending")) return "refund_pending";
  if (refunded > 0n && refunded >= received) return "refunded";
  if (refunds.at(-1)?.status === "failed") return "refund_failed";
  return refunded > 0n ? "partly_refunded" : "paid";
}

// A payout leaves the balance when it is made, whatever its status, and comes back if it fails or is canceled.
import { PROVIDER_PAYOUT_STATUSES, type PayoutNews } from "@/db/formats/payouts";
import type { BalanceMovement } from "../contract/facts";
import type { Translation } from "../contract/provider";
import type { Fields } from "../toolkit/fields";
import { fromSeconds } from "../toolkit/times";
import { createdAt, linkedId, type Snapshot } from "./snapshot";
import { fromStripeUnits } from "./units";

const STATUSES = Object.fromEntries(PROVIDER_PAYOUT_STATUSES.map((status) => [status, status]));

/** A movement goes by its balance transaction, as in a pull or a report. Without one, it goes by its payout. */
const named = (transactionId: string | undefined, madeId: string): Pick<BalanceMovement, "id" | "way"> =>
  transactionId ? { id: transactionId } : { id: madeId, way: "payout" };

export const returnOf = (payoutId: string, transactionId: string | undefined) =>
  named(transactionId, `${payoutId}:returned`);

export function payoutNewsOf(payout: Fields): PayoutNews & { id: string } {
  const id = payout.text("id");
  return {
    id,
    batch: id,
    status: payout.word("status", STATUSES),
    expectedOn: fromSeconds(payout.values.arrival_date)?.toISOString().slice(0, 10),
    bankReference: payout.optionalObject("trace_id")?.optionalText("value"),
    failureReason: payout.optionalText("failure_message") ?? payout.optionalText("failure_code")?.replaceAll("_", " "),
  };
}

export function readPayout(payout: Fields, { at }: Snapshot): Translation {
  const news = payoutNewsOf(payout);
  const currency = payout.currency();
  const units = payout.signedInteger("amount");
  const money = (sign: bigint) => ({
    kind: "payout" as const,
    amount: fromStripeUnits(sign * units, currency),
    currency,
  });
  const told = { memo: payout.optionalText("description") ?? news.id, asOf: at };
  const sentAt = createdAt(payout) ?? at;
  const movements: BalanceMovement[] = [
    { ...named(linkedId(payout, "balance_transaction"), news.id), ...money(1n), at: sentAt, ...told, payout: news },
  ];
  if (news.status === "failed" || news.status === "canceled") {
    const back = returnOf(news.id, linkedId(payout, "failure_balance_transaction"));
    movements.push({ ...back, ...money(-1n), at: Math.max(at, sentAt), ...told, payout: { ...news, returned: true } });
  }
  return { movements };
}

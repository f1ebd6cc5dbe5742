// What a provider says of a payout, besides its money.
import { z } from "zod";

/** In order of rank: news of a lower status is stale. A payout that was `paid` can still fail. */
export const PROVIDER_PAYOUT_STATUSES = ["pending", "in_transit", "paid", "canceled", "failed"] as const;

export const PAYOUT_ITEM_KINDS = ["payment", "refund", "dispute", "fee", "other"] as const;

/** One thing that a payout carried, in the payout's currency. It adds `amount` less `fee` to the payout. */
export const payoutItem = z.object({
  /** Unique among the source's items, such as a balance transaction's id. */
  id: z.string(),
  kind: z.enum(PAYOUT_ITEM_KINDS),
  /** The provider's id for the payment that it is about, or one of its aliases. */
  payment: z.string().optional(),
  /** Positive when money entered the provider's balance. */
  amount: z.string(),
  fee: z.string().optional(),
});
export type PayoutItem = z.infer<typeof payoutItem>;

export const payoutNews = z.object({
  /** The provider's id for the payout, where that is not the movement's own. */
  id: z.string().optional(),
  /** The movement brings the payout's money back, so its amount has the other sign. */
  returned: z.literal(true).optional(),
  /** A failed or canceled one moves money only as its movements say: state it as zero, or add one that is `returned`. */
  status: z.enum(PROVIDER_PAYOUT_STATUSES).optional(),
  /** The day on which it should reach the bank, as YYYY-MM-DD. */
  expectedOn: z.string().optional(),
  /** What the bank's statement should show of this payout and no other. */
  bankReference: z.string().optional(),
  failureReason: z.string().optional(),
  /** The name by which a statement's rows say that it carried them, if that is not its id. */
  batch: z.string().optional(),
  /** What it carried. A long list may come in parts, each with the same movement. */
  items: z.array(payoutItem).optional(),
});
export type PayoutNews = z.infer<typeof payoutNews>;

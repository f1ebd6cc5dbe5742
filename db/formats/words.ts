// The lists of words that both tables and stored formats hold.

/** In order of rank: news of a lower status is stale. */
export const PAYMENT_STATUSES = ["pending", "failed", "authorized", "expired", "canceled", "paid"] as const;
export type PaymentStatus = (typeof PAYMENT_STATUSES)[number];

/** `canceled` was called off by the merchant; `failed` was meant to reach the customer and did not. */
export const REFUND_STATES = ["pending", "succeeded", "failed", "canceled"] as const;
export type RefundState = (typeof REFUND_STATES)[number];

/**
 * Of one that is `withheld`, only that its money was taken is known. `closed` ended with no ruling, as an inquiry does
 * that never became a chargeback.
 */
export const DISPUTE_STATES = ["needs_response", "under_review", "withheld", "won", "lost", "closed"] as const;
export type DisputeState = (typeof DISPUTE_STATES)[number];

export const GAP_KINDS = [
  "missing_here",
  "missing_at_provider",
  "currency_differs",
  "status_differs",
  "amount_differs",
  "refund_differs",
  "dispute_differs",
  "fee_differs",
  "listed_twice",
  "capture_unlisted",
  "refund_unlisted",
  "dispute_unlisted",
  "movement_differs",
  "movement_unlisted",
  "row_unplaced",
  "total_differs",
] as const;
export type GapKind = (typeof GAP_KINDS)[number];

/** Where a statement's row may end. */
export const BUCKETS = ["agreed", "gap", "booked", "outside", "aside", "unplaced"] as const;
export type Bucket = (typeof BUCKETS)[number];

export const FIGURE_ORIGINS = ["pulled", "stated"] as const;

/** What a word in a statement's status column may mean. */
export const STATUS_MEANINGS = ["paid", "refunded", "pending", "authorized", "failed", "canceled", "expired"] as const;
export type StatusMeaning = (typeof STATUS_MEANINGS)[number];

/** What a word in a statement's column of types may mean. */
export const ROW_TYPES = [
  ...(["payment", "refund", "refund_reversal", "dispute", "dispute_reversal"] as const),
  ...(["fee", "payout", "payout_reversal", "conversion", "reserve", "adjustment", "pass_over"] as const),
] as const;
export type RowType = (typeof ROW_TYPES)[number];

/** Why the two sides of a reconciliation differ: a gap, or something that is none. */
export const REASONS = [...GAP_KINDS, "timing", "history"] as const;
export type Reason = (typeof REASONS)[number];

/** Of a bank line. `new` has yet to be looked at. A `return` takes an earlier transfer back. */
export const LINE_STATES = ["new", "unmatched", "payout", "payment", "return", "aside", "discarded"] as const;
export type LineState = (typeof LINE_STATES)[number];

export const PAYOUT_STATUSES = [
  "in_transit",
  "arrived",
  "sent",
  "late",
  "short",
  "over",
  "failed",
  "canceled",
  "withdrawn",
] as const;
export type PayoutStatus = (typeof PAYOUT_STATUSES)[number];

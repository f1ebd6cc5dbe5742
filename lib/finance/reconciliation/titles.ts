import type { Bucket } from "@/db/formats/words";
import type { Reason } from "@/db/formats/words";
import type { GapKind } from "@/db/schema/reconciliation";

export const GAP_TITLES: Record<GapKind, string> = {
  missing_here: "Missing here",
  missing_at_provider: "Missing at the provider",
  currency_differs: "Currency differs",
  status_differs: "Status differs",
  amount_differs: "Amount differs",
  refund_differs: "Refund differs",
  dispute_differs: "Dispute differs",
  fee_differs: "Fee differs",
  listed_twice: "Listed twice",
  capture_unlisted: "Capture not listed",
  refund_unlisted: "Refund not listed",
  dispute_unlisted: "Dispute not listed",
  movement_differs: "Payout or fee differs",
  movement_unlisted: "Payout or fee not listed",
  row_unplaced: "Rows not placed",
  total_differs: "Total differs",
};

export const REASON_TITLES: Record<Reason, string> = {
  ...GAP_TITLES,
  timing: "Timing",
  history: "Before the books start",
};

export const BUCKET_TITLES: Record<Bucket, string> = {
  agreed: "Agreed",
  gap: "In a gap",
  booked: "New to the books",
  outside: "Outside the range",
  aside: "Set aside",
  unplaced: "Not placed",
};

/** Open gaps are counted up to this many, so that no page counts a million rows. */
export const MAX_GAPS_COUNTED = 1000;

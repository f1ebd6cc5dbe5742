import type { RefundState } from "@/db/formats/words";

/** For a provider whose refunds can still fail after they have succeeded. */
export const REFUND_STAGES: Record<RefundState, number> = { pending: 1, succeeded: 2, failed: 3, canceled: 3 };

import type { Outputs } from "@/components/api/client";
import { StatusBadge } from "@/components/ui/badge";
import type { Tone } from "@/components/ui/tone";

type Standing = Outputs["payments"]["get"]["standing"];

/** A customer's failed try needs nobody here, so it is not red. */
const TONES: Record<string, Tone | undefined> = {
  failed: "neutral",
  refund_pending: "info",
  refund_failed: "warning",
  disputed: "warning",
  partly_disputed: "warning",
} satisfies Partial<Record<Standing, Tone>>;

/** Takes a payment's `standing`, so that one which was refunded or disputed is not a green "Paid". */
export function PaymentStatusBadge({ status }: { status: string }) {
  return <StatusBadge status={status} tone={TONES[status]} />;
}

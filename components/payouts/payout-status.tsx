import { StatusBadge } from "@/components/ui/badge";
import type { Tone } from "@/components/ui/tone";
import type { PayoutStatus } from "@/db/formats/words";

export const PAYOUT_TONES: Record<PayoutStatus, Tone> = {
  in_transit: "info",
  arrived: "success",
  sent: "neutral",
  late: "danger",
  short: "warning",
  over: "warning",
  failed: "danger",
  canceled: "neutral",
  withdrawn: "neutral",
};

export function PayoutBadge({ status }: { status: PayoutStatus }) {
  return <StatusBadge status={status} tone={PAYOUT_TONES[status]} />;
}

import { StatusBadge } from "@/components/ui/badge";
import type { PaymentStatus } from "@/db/schema/payments";

/** A customer's failed try needs nobody here, so it is not red. */
export function PaymentStatusBadge({ status }: { status: PaymentStatus }) {
  return <StatusBadge status={status} tone={status === "failed" ? "neutral" : undefined} />;
}

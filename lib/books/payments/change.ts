import type { Micros } from "@/db/micros";
import type { Payment } from "@/db/schema/payments";
import type { Source } from "@/db/schema/sources";
import { greatest } from "@/lib/kernel/money/amount";

/**
 * A locked payment that is about to be written. Whoever allocates its money sets `allocated` and `invoiceId` or
 * `walletId` on `after`. Wallets go first; a payment with a `walletId` pays no invoice.
 */
export interface PaymentChange {
  source: Source;
  /** Absent for a new payment, whose row does not exist yet. */
  before: Payment | undefined;
  after: Payment;
  /** The last notification that changed it, and when its money last moved. */
  notificationId: string | undefined;
  effectiveAt: Date;
}

/** What can be allocated. */
export const keptOf = ({ received, refunded, disputed }: Payment): Micros =>
  greatest(received - refunded - disputed, 0n);

/** Whether something lies before the day on which the source's books start. */
export const isHistory = ({ booksStartAt }: Source, at: Date): boolean => booksStartAt !== null && at < booksStartAt;

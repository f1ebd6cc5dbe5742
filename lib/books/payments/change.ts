import type { PaymentNews } from "@/db/formats/facts";
import type { Micros } from "@/db/micros";
import type { Payment } from "@/db/schema/payments";
import type { Source } from "@/db/schema/sources";
import { greatest, minorUnit } from "@/lib/kernel/money/amount";
import { currencyDigits } from "@/lib/kernel/money/currencies";

/**
 * A locked payment that is about to be written. Allocating its money sets `allocated`, `invoiceId` and `walletId` on
 * `after`.
 */
export interface PaymentChange {
  source: Source;
  /** Absent for a new payment, whose row does not exist yet. */
  before: Payment | undefined;
  after: Payment;
  /** All that is said of it. Absent where only its allocations change. */
  news?: Map<string, PaymentNews>;
  /** The last notification that changed it, and when its money last moved. */
  notificationId: string | undefined;
  effectiveAt: Date;
}

/** What can be allocated. */
export const keptOf = ({ received, refunded, disputed }: Payment): Micros =>
  greatest(received - refunded - disputed, 0n);

/** What a wallet is given for some of what is kept: the share that is not tax, in whole minor units. */
export function beforeTax({ tax, received, currency }: Payment, kept: Micros): Micros {
  if (!tax || !currency || kept === 0n) return kept;
  const unit = minorUnit(currencyDigits(currency));
  return greatest(kept - (((kept * tax) / received + unit / 2n) / unit) * unit, 0n);
}

/** Whether something lies before the day on which the source's books start. */
export const isHistory = ({ booksStartAt }: Source, at: Date): boolean => booksStartAt !== null && at < booksStartAt;

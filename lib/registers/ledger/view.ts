import { z } from "zod";
import { postingView } from "@/db/formats/postings";
import type { Transfer } from "@/db/schema/ledger";
import { formatAmount } from "@/lib/kernel/money/amount";
import { entriesOf, type TransferDraft } from "./post";

export { postingView };

export const transferView = postingView.extend({
  id: z.string(),
  key: z.string(),
  recordedAt: z.date(),
  belongsAt: z.date().nullable().describe("When it really happened, if that was in a closed month."),
  paymentId: z.string().nullable(),
  notificationId: z.string().nullable(),
  invoiceId: z.string().nullable(),
  walletId: z.string().nullable(),
  memo: z.string().nullable(),
});

export const showTransfer = (transfer: Transfer): z.infer<typeof transferView> => ({
  ...transfer,
  amount: formatAmount(transfer.amount, transfer.currency),
});

export function showPosting(draft: TransferDraft): z.infer<typeof postingView> {
  const { mode, kind, currency, effectiveAt } = draft;
  const entries = entriesOf(draft);
  return { ...entries, mode, kind, currency, effectiveAt, amount: formatAmount(entries.amount, currency) };
}

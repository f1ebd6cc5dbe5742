import { alertDuties } from "@/lib/alerts/duties";
import { approvalDuties } from "@/lib/approvals/duties";
import { exceptionDuties } from "@/lib/exceptions/duties";
import { inboxDuties } from "@/lib/inbox/duties";
import { invoiceDuties } from "@/lib/invoices/duties";
import { ledgerDuties } from "@/lib/ledger/duties";
import { monthDuties } from "@/lib/months/duties";
import { outboxDuties } from "@/lib/outbox/duties";
import { reconciliationDuties } from "@/lib/reconciliation/duties";
import { rejectionDuties } from "@/lib/rejections/duties";
import { replayDuties } from "@/lib/replays/duties";
import { retentionDuties } from "@/lib/retention/duties";
import { topUpDuties } from "@/lib/top-ups/duties";
import { verificationDuties } from "@/lib/verification/duties";
import { walletDuties } from "@/lib/wallets/duties";
import type { Duty } from "./duty";

export const DUTIES: Duty[] = [
  ...inboxDuties,
  ...ledgerDuties,
  ...outboxDuties,
  ...exceptionDuties,
  ...invoiceDuties,
  ...replayDuties,
  ...approvalDuties,
  ...rejectionDuties,
  ...alertDuties,
  ...reconciliationDuties,
  ...monthDuties,
  ...walletDuties,
  ...topUpDuties,
  ...retentionDuties,
  ...verificationDuties,
];

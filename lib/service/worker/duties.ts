import { bookingDuties } from "@/lib/books/booking/duties";
import { walletDuties } from "@/lib/books/wallets/duties";
import { topUpDuties } from "@/lib/finance/charging/duties";
import { monthDuties } from "@/lib/finance/months/duties";
import { inboxDuties } from "@/lib/intake/inbox/duties";
import { rejectionDuties } from "@/lib/intake/rejections/duties";
import { replayDuties } from "@/lib/intake/replays/duties";
import type { Duty } from "@/lib/kernel/duty";
import { alertDuties } from "@/lib/oversight/alerts/duties";
import { retentionDuties } from "@/lib/oversight/retention/duties";
import { verificationDuties } from "@/lib/oversight/verification/duties";
import { exceptionDuties } from "@/lib/registers/exceptions/duties";
import { ledgerDuties } from "@/lib/registers/ledger/duties";
import { outboxDuties } from "@/lib/registers/outbox/sending/duties";
import { approvalDuties } from "@/lib/registers/proposals/duties";
import { monitoringDuties } from "@/lib/service/monitoring/duties";
import { requestDuties } from "@/lib/service/requests/once";
import { reconciliationDuties } from "./reconciliation-duties";

export const DUTIES: Duty[] = [
  ...inboxDuties,
  ...ledgerDuties,
  ...outboxDuties,
  ...exceptionDuties,
  ...bookingDuties,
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
  ...requestDuties,
  ...monitoringDuties,
];

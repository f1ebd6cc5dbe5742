import { bookingDuties } from "@/lib/books/booking/duties";
import { walletDuties } from "@/lib/books/wallets/duties";
import { bankDuties } from "@/lib/finance/bank-statements/duties";
import { topUpDuties } from "@/lib/finance/charging/duties";
import { monthDuties } from "@/lib/finance/months/duties";
import { callDuties } from "@/lib/intake/calls/duties";
import { catchUpDuties } from "@/lib/intake/catch-up/duties";
import { shadowDuties } from "@/lib/finance/shadow/duties";
import { eventListDuty } from "@/lib/intake/event-lists/duty";
import { inboxDuties } from "@/lib/intake/inbox/duties";
import { rejectionDuties } from "@/lib/intake/rejections/duties";
import { replayDuties } from "@/lib/intake/replays/duties";
import type { Duty } from "@/lib/kernel/duty";
import { alertDuties } from "@/lib/oversight/alerts/duties";
import { peopleDuties } from "@/lib/oversight/people/duties";
import { retentionDuties } from "@/lib/oversight/retention/duties";
import { searchDuties } from "@/lib/oversight/search/keep-terms";
import { teamworkDuties } from "@/lib/oversight/teamwork/duties";
import { trendDuties } from "@/lib/oversight/trends/duties";
import { upgradeDuties } from "@/lib/oversight/upgrade/gain-details";
import { verificationDuties } from "@/lib/oversight/verification/duties";
import { exceptionDuties } from "@/lib/registers/exceptions/duties";
import { ledgerDuties } from "@/lib/registers/ledger/duties";
import { listenerDuties } from "@/lib/registers/outbox/listeners/duties";
import { outboxDuties } from "@/lib/registers/outbox/sending/duties";
import { approvalDuties } from "@/lib/registers/proposals/duties";
import { backupDuties } from "@/lib/service/host/backups/duties";
import { exposureDuty } from "@/lib/service/host/exposure";
import { monitoringDuties } from "@/lib/service/monitoring/duties";
import { requestDuties } from "@/lib/service/requests/once";
import { reconciliationDuties } from "./reconciliation-duties";

export const DUTIES: Duty[] = [
  ...inboxDuties,
  ...callDuties,
  ...ledgerDuties,
  ...catchUpDuties,
  eventListDuty,
  ...outboxDuties,
  ...listenerDuties,
  ...exceptionDuties,
  ...bookingDuties,
  ...replayDuties,
  ...approvalDuties,
  ...rejectionDuties,
  ...alertDuties,
  ...peopleDuties,
  ...teamworkDuties,
  ...trendDuties,
  ...reconciliationDuties,
  ...shadowDuties,
  ...bankDuties,
  ...monthDuties,
  ...walletDuties,
  ...topUpDuties,
  ...retentionDuties,
  ...upgradeDuties,
  ...searchDuties,
  ...verificationDuties,
  ...backupDuties,
  exposureDuty,
  ...requestDuties,
  ...monitoringDuties,
];

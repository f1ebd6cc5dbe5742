import { alertOperations } from "@/lib/alerts/operations";
import { approvalOperations } from "@/lib/approvals/operations";
import { auditOperations } from "@/lib/audit/operations";
import { companyOperations } from "@/lib/company/operations";
import { exceptionOperations } from "@/lib/exceptions/operations";
import { withExports } from "@/lib/exports/lists";
import { fileOperations } from "@/lib/files/operations";
import { homeOperations } from "@/lib/home/operations";
import { inboxOperations } from "@/lib/inbox/operations";
import { invoiceOperations } from "@/lib/invoices/operations";
import { mappingOperations } from "@/lib/mappings/operations";
import { monthOperations } from "@/lib/months/operations";
import { outboxOperations } from "@/lib/outbox/operations";
import { paymentOperations } from "@/lib/payments/operations";
import { peopleOperations } from "@/lib/people/operations";
import { reconciliationOperations } from "@/lib/reconciliation/operations";
import { rejectionOperations } from "@/lib/rejections/operations";
import { replayOperations } from "@/lib/replays/operations";
import { reportOperations } from "@/lib/reports/operations";
import { retentionOperations } from "@/lib/retention/operations";
import { searchOperations } from "@/lib/search/operations";
import { simulatorOperations } from "@/lib/simulator/operations";
import { sourceOperations } from "@/lib/sources/operations";
import { topUpOperations } from "@/lib/top-ups/operations";
import { verificationOperations } from "@/lib/verification/operations";
import { walletOperations } from "@/lib/wallets/operations";

/** Every operation. REST, the OpenAPI document and the dashboard's client all derive from this. */
export const router = withExports({
  ...sourceOperations,
  ...inboxOperations,
  ...paymentOperations,
  ...outboxOperations,
  ...exceptionOperations,
  ...approvalOperations,
  ...invoiceOperations,
  ...replayOperations,
  ...rejectionOperations,
  ...fileOperations,
  ...peopleOperations,
  ...auditOperations,
  ...alertOperations,
  ...companyOperations,
  ...searchOperations,
  ...homeOperations,
  ...reconciliationOperations,
  ...walletOperations,
  ...topUpOperations,
  ...reportOperations,
  ...monthOperations,
  ...mappingOperations,
  ...simulatorOperations,
  ...retentionOperations,
  ...verificationOperations,
});

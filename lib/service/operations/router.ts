import { alertOperations } from "./alerts";
import { approvalOperations } from "./approvals";
import { auditOperations } from "./audit";
import { backupOperations } from "./backups";
import { bankLineOperations } from "./bank-lines";
import { bankStatementOperations } from "./bank-statements";
import { changeOperations } from "./changes";
import { companyOperations } from "./company";
import { decisionOperations } from "./decisions";
import { exceptionOperations } from "./exceptions";
import { withExports } from "./exports";
import { fileOperations } from "./files";
import { generalLedgerOperations } from "./general-ledger";
import { homeOperations } from "./home";
import { inboxOperations } from "./inbox";
import { invoiceOperations } from "./invoices";
import { mappingOperations } from "./mappings";
import { monthOperations } from "./months";
import { outboxOperations } from "./outbox";
import { paymentOperations } from "./payments";
import { payoutOperations } from "./payouts";
import { peopleOperations } from "./people";
import { reconciliationOperations } from "./reconciliation";
import { callOperations } from "./calls";
import { refundAndDisputeOperations } from "./refunds-and-disputes";
import { rejectionOperations } from "./rejections";
import { replayOperations } from "./replays";
import { reportOperations } from "./reports";
import { retentionOperations } from "./retention";
import { simulatorOperations } from "./samples";
import { searchOperations } from "./search";
import { shadowOperations } from "./shadow";
import { sourceOperations } from "./sources";
import { teamworkOperations } from "./teamwork";
import { topUpOperations } from "./top-ups";
import { verificationOperations } from "./verification";
import { walletOperations } from "./wallets";

/** Every operation. REST, the OpenAPI document and the dashboard's client all derive from this. */
export const router = withExports({
  ...sourceOperations,
  ...inboxOperations,
  ...paymentOperations,
  ...refundAndDisputeOperations,
  ...outboxOperations,
  ...exceptionOperations,
  ...approvalOperations,
  ...decisionOperations,
  ...invoiceOperations,
  ...replayOperations,
  ...rejectionOperations,
  ...callOperations,
  ...fileOperations,
  ...peopleOperations,
  ...teamworkOperations,
  ...auditOperations,
  ...alertOperations,
  ...companyOperations,
  ...searchOperations,
  ...homeOperations,
  ...changeOperations,
  ...reconciliationOperations,
  ...bankStatementOperations,
  ...bankLineOperations,
  ...shadowOperations,
  ...walletOperations,
  ...topUpOperations,
  ...reportOperations,
  ...monthOperations,
  ...generalLedgerOperations,
  ...payoutOperations,
  ...mappingOperations,
  ...simulatorOperations,
  ...backupOperations,
  ...retentionOperations,
  ...verificationOperations,
});

import { alertOperations } from "./alerts";
import { approvalOperations } from "./approvals";
import { auditOperations } from "./audit";
import { changeOperations } from "./changes";
import { companyOperations } from "./company";
import { decisionOperations } from "./decisions";
import { exceptionOperations } from "./exceptions";
import { withExports } from "./exports";
import { fileOperations } from "./files";
import { homeOperations } from "./home";
import { inboxOperations } from "./inbox";
import { invoiceOperations } from "./invoices";
import { mappingOperations } from "./mappings";
import { monthOperations } from "./months";
import { outboxOperations } from "./outbox";
import { paymentOperations } from "./payments";
import { peopleOperations } from "./people";
import { reconciliationOperations } from "./reconciliation";
import { rejectionOperations } from "./rejections";
import { replayOperations } from "./replays";
import { reportOperations } from "./reports";
import { retentionOperations } from "./retention";
import { simulatorOperations } from "./samples";
import { searchOperations } from "./search";
import { sourceOperations } from "./sources";
import { topUpOperations } from "./top-ups";
import { verificationOperations } from "./verification";
import { walletOperations } from "./wallets";

/** Every operation. REST, the OpenAPI document and the dashboard's client all derive from this. */
export const router = withExports({
  ...sourceOperations,
  ...inboxOperations,
  ...paymentOperations,
  ...outboxOperations,
  ...exceptionOperations,
  ...approvalOperations,
  ...decisionOperations,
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
  ...changeOperations,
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

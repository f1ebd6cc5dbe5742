import type { z } from "zod";
import { mappingSchema } from "@/db/formats/mapping/schema";
import { customerDetail } from "@/lib/books/customers/read";
import { invoiceDetail } from "@/lib/books/invoices/read";
import { invoiceView } from "@/lib/books/invoices/view";
import { paymentDetail } from "@/lib/books/payments/detail";
import { disputeView, refundView } from "@/lib/books/payments/part-views";
import { paymentView } from "@/lib/books/payments/view";
import { payoutDetail, payoutItemView } from "@/lib/books/payouts/detail";
import { payoutView } from "@/lib/books/payouts/view";
import { chargeView } from "@/lib/books/wallets/charges";
import { holdView } from "@/lib/books/wallets/holds";
import { entryView, walletView } from "@/lib/books/wallets/view";
import { lineDetail, lineView } from "@/lib/finance/bank-matching/lines";
import { ruleView } from "@/lib/finance/bank-matching/rules";
import { bankAccountView } from "@/lib/finance/bank-statements/accounts";
import { statementDetail, statementView } from "@/lib/finance/bank-statements/view";
import { topUpDetail, topUpView } from "@/lib/finance/charging/read";
import { monthDetail, monthView } from "@/lib/finance/months/read";
import { gapView } from "@/lib/finance/reconciliation/gaps/view";
import { reconciliationView } from "@/lib/finance/reconciliation/runs/view";
import { accountView } from "@/lib/finance/reports/accounts";
import { journalRow } from "@/lib/finance/reports/journal";
import { comparisonView, shadowGapView } from "@/lib/finance/shadow/view";
import { waitingCallView } from "@/lib/intake/calls/waiting";
import { backfillView } from "@/lib/intake/catch-up/backfill";
import { missedView } from "@/lib/intake/catch-up/list-missed";
import { notificationDetail } from "@/lib/intake/inbox/detail";
import { notificationView } from "@/lib/intake/inbox/list";
import { versionView } from "@/lib/intake/mappings/versions";
import { rejectionView } from "@/lib/intake/rejections/read";
import { bulkReplayView } from "@/lib/intake/replays/read";
import { person } from "@/lib/kernel/api/fields";
import { personView } from "@/lib/oversight/people/view";
import { erasureView } from "@/lib/oversight/retention/list";
import { hitView } from "@/lib/oversight/search/hit";
import { storyLineView } from "@/lib/oversight/story/line";
import { storyView } from "@/lib/oversight/story/read";
import { noteView } from "@/lib/oversight/teamwork/notes";
import { trendsView } from "@/lib/oversight/trends/read";
import { verificationView } from "@/lib/oversight/verification/view";
import { auditEntryView } from "@/lib/registers/audit/list";
import { decisionView } from "@/lib/registers/decisions/read";
import { groupDetail, groupView } from "@/lib/registers/exceptions/groups";
import { eventView } from "@/lib/registers/exceptions/history";
import { openExceptionView } from "@/lib/registers/exceptions/open-about";
import { exceptionView } from "@/lib/registers/exceptions/view";
import { fileView } from "@/lib/registers/files/read";
import { transferView } from "@/lib/registers/ledger/view";
import { endpointView } from "@/lib/registers/outbox/endpoints/list";
import { messageDetail } from "@/lib/registers/outbox/messages/detail";
import { messageView } from "@/lib/registers/outbox/messages/view";
import { channelView } from "@/lib/registers/outbox/notices/channels";
import { proposalOutcome } from "@/lib/registers/proposals/propose";
import { proposalView } from "@/lib/registers/proposals/read";
import { waitingView } from "@/lib/registers/proposals/subjects";
import { balanceView } from "@/lib/registers/sources/balances";
import { providerView } from "@/lib/registers/sources/providers";
import { sourceView } from "@/lib/registers/sources/view";
import { backupView } from "@/lib/service/operations/backups";
import { keyView } from "@/lib/service/operations/keys";
import { outageView } from "@/lib/service/operations/outages";

/** The records that the OpenAPI document names. A name is public: the package exports a type for each. */
export const RECORDS: Record<string, z.ZodType> = {
  Account: accountView,
  ApiKey: keyView,
  AuditEntry: auditEntryView,
  Backfill: backfillView,
  Backup: backupView,
  BankAccount: bankAccountView,
  BankLine: lineView,
  BankLineDetail: lineDetail,
  BankRule: ruleView,
  BankStatement: statementView,
  BankStatementDetail: statementDetail,
  BulkReplay: bulkReplayView,
  Channel: channelView,
  Customer: customerDetail,
  Decision: decisionView,
  Dispute: disputeView,
  Endpoint: endpointView,
  Erasure: erasureView,
  Exception: exceptionView,
  ExceptionEvent: eventView,
  ExceptionGroup: groupView,
  ExceptionGroupDetail: groupDetail,
  Gap: gapView,
  Hold: holdView,
  Invoice: invoiceView,
  InvoiceDetail: invoiceDetail,
  JournalEntry: journalRow,
  Mapping: mappingSchema,
  MappingVersion: versionView,
  Message: messageView,
  MessageDetail: messageDetail,
  MissedNotification: missedView,
  Month: monthView,
  MonthDetail: monthDetail,
  Notification: notificationView,
  NotificationDetail: notificationDetail,
  OpenException: openExceptionView,
  Outage: outageView,
  Owner: person,
  Payment: paymentView,
  PaymentDetail: paymentDetail,
  PaymentNote: noteView,
  Payout: payoutView,
  PayoutDetail: payoutDetail,
  PayoutItem: payoutItemView,
  Person: personView,
  Proposal: proposalView,
  ProposalOutcome: proposalOutcome,
  Provider: providerView,
  Reconciliation: reconciliationView,
  RecurringCharge: chargeView,
  Refund: refundView,
  Rejection: rejectionView,
  SearchHit: hitView,
  ShadowComparison: comparisonView,
  ShadowGap: shadowGapView,
  Source: sourceView,
  SourceBalance: balanceView,
  StoredFile: fileView,
  Story: storyView,
  StoryLine: storyLineView,
  TopUp: topUpView,
  TopUpDetail: topUpDetail,
  Transfer: transferView,
  Trends: trendsView,
  Verification: verificationView,
  WaitingCall: waitingCallView,
  WaitingProposal: waitingView,
  Wallet: walletView,
  WalletEntry: entryView,
};

import type { Severity } from "@/db/schema/exceptions";

interface Kind {
  title: string;
  /** Which of a source's two owners gets it. */
  desk: "support" | "finance";
  severity: Severity;
  /** While one is open the books may be wrong, so it blocks closing the month. */
  aboutMoney: boolean;
}

const kind = (title: string, desk: Kind["desk"], severity: Severity, { aboutMoney = true } = {}): Kind => ({
  title,
  desk,
  severity,
  aboutMoney,
});
const OPERATIONAL = { aboutMoney: false };

export const EXCEPTION_KINDS = {
  invalid_data: kind("Invalid data", "support", "normal"),
  processing_failed: kind("Processing failed", "support", "urgent"),
  conflicting_repeat: kind("Same id, other content", "support", "normal"),
  payment_missing: kind("Its payment never came", "support", "normal"),
  unconfirmed: kind("Not confirmed by the provider", "support", "normal"),
  calls_failing: kind("Calls to the provider are failing", "support", "urgent"),
  mapping_unapplied: kind("A mapping could not be applied", "finance", "normal"),
  conflicting_amounts: kind("Conflicting amounts", "finance", "normal"),
  paid_late: kind("Paid after it had ended", "finance", "low"),
  failed_after_paid: kind("Failed after it was paid", "finance", "urgent"),
  payment_overdue: kind("Pending for too long", "finance", "normal"),
  payment_unclear: kind("A payment may be booked twice", "finance", "normal"),
  capture_unclear: kind("Less may have been captured than is booked", "finance", "normal"),
  charge_unclear: kind("A charge may not be booked", "finance", "normal"),
  refund_unclear: kind("A refund may be booked twice", "finance", "normal"),
  dispute_unclear: kind("A lost dispute may not be booked", "finance", "normal"),
  over_refunded: kind("Refunded more than received", "finance", "normal"),
  currency_differs: kind("Refund or dispute in another currency", "finance", "normal"),
  conflicting_wallets: kind("It names two wallets", "finance", "normal"),
  decision_misfit: kind("An earlier decision does not fit", "finance", "normal"),
  dispute: kind("A dispute needs an answer", "finance", "normal", OPERATIONAL),
  fraud_warning: kind("Early fraud warning", "support", "normal", OPERATIONAL),
  refund_failed: kind("A refund failed", "support", "normal", OPERATIONAL),
  refund_overdue: kind("Refund pending for too long", "support", "normal", OPERATIONAL),
  paid_twice: kind("Paid twice", "support", "normal", OPERATIONAL),
  invoice_overpaid: kind("Invoice overpaid", "finance", "normal"),
  invoice_currency: kind("Invoice paid in another currency", "finance", "normal"),
  invoice_short: kind("Invoice short at its due date", "finance", "normal"),
  message_undelivered: kind("Message undelivered", "support", "normal", OPERATIONAL),
  endpoint_gone: kind("Endpoint says it is gone", "support", "urgent", OPERATIONAL),
  sending_paused: kind("Sending is still paused", "support", "urgent", OPERATIONAL),
  gap: kind("Reconciliation gap", "finance", "normal"),
  missed_notification: kind("Missed during an outage", "support", "normal"),
  payout_failed: kind("Payout failed", "finance", "urgent", OPERATIONAL),
  payout_late: kind("Payout is late", "finance", "normal"),
  payout_short: kind("Payout came short", "finance", "normal"),
  payout_surplus: kind("The bank shows more than the payout", "finance", "normal"),
  bank_days_missing: kind("Days without a bank statement", "finance", "normal", OPERATIONAL),
  bank_lines_unmatched: kind("Bank lines are unmatched", "finance", "normal", OPERATIONAL),
  bank_statement_unapproved: kind("A bank statement is not approved", "finance", "normal", OPERATIONAL),
  bank_statements_differ: kind("Bank statements differ", "finance", "normal"),
  movement_unclear: kind("A payout or fee may be booked wrongly", "finance", "normal"),
  fee_unclear: kind("A fee may be booked twice", "finance", "normal"),
  file_needed: kind("A statement is needed", "finance", "normal"),
  top_up_declined: kind("Top-up declined", "support", "normal", OPERATIONAL),
  top_ups_refused: kind("The processor refuses top-ups", "support", "urgent", OPERATIONAL),
  top_up_unresolved: kind("Top-up outcome unknown", "finance", "urgent"),
  top_up_surprise: kind("Unexpected top-up money", "finance", "normal"),
  top_up_capped: kind("Top-up cap reached", "finance", "urgent", OPERATIONAL),
  wallet_taken_back: kind("Wallet credit taken back", "finance", "normal"),
  wallet_not_credited: kind("Wallet not credited", "finance", "normal"),
  wallet_suspended: kind("Wallet suspended", "support", "normal", OPERATIONAL),
  by_hand: kind("Opened by a person", "support", "normal", OPERATIONAL),
  approval_waiting: kind("A proposal is waiting for approval", "finance", "normal", OPERATIONAL),
  second_look: kind("Needs a second person's look", "finance", "normal", OPERATIONAL),
  worker_stopped: kind("Worker stopped", "support", "urgent", OPERATIONAL),
  backlog_growing: kind("Backlog growing", "support", "urgent", OPERATIONAL),
  clock_wrong: kind("A clock is wrong", "support", "urgent", OPERATIONAL),
  source_quiet: kind("Source gone quiet", "support", "normal", OPERATIONAL),
  source_rejecting: kind("Requests are being rejected", "support", "urgent", OPERATIONAL),
  acknowledgements_lost: kind("Acknowledgements not getting through", "support", "normal", OPERATIONAL),
  reconciliation_missed: kind("Reconciliation did not run", "finance", "normal", OPERATIONAL),
  reconciliation_waiting: kind("A reconciliation needs an answer", "finance", "normal", OPERATIONAL),
  events_lost: kind("Notifications never came, and were fetched", "support", "low", OPERATIONAL),
  events_unread: kind("The provider's events cannot be read", "support", "normal", OPERATIONAL),
  archived_source_heard: kind("An archived source was heard from", "support", "normal", OPERATIONAL),
  shadow_gap: kind("The app's orders differ", "support", "normal", OPERATIONAL),
  backup_failed: kind("No backup was made", "support", "urgent", OPERATIONAL),
  backup_missing: kind("A backup is gone", "support", "urgent", OPERATIONAL),
  tables_exposed: kind("The tables were open to anonymous roles", "support", "urgent", OPERATIONAL),
  verification_failed: kind("The books failed verification", "finance", "urgent"),
  restored: kind("Restored from a backup", "finance", "urgent"),
};

export type ExceptionKind = keyof typeof EXCEPTION_KINDS;

export const KIND_NAMES = Object.keys(EXCEPTION_KINDS) as [ExceptionKind, ...ExceptionKind[]];

/**
 * Each raise of these reports a new failure. The other kinds report a state, which is seen again and again:
 * once a person has closed one, it stays closed until that state changes, or ends and returns.
 */
export const FAILURE_KINDS: ReadonlySet<ExceptionKind> = new Set([
  "invalid_data",
  "processing_failed",
  "conflicting_repeat",
  "payment_missing",
  "unconfirmed",
  "message_undelivered",
  "endpoint_gone",
  "top_up_declined",
  "events_lost",
  "archived_source_heard",
  "backup_failed",
  "backup_missing",
  "tables_exposed",
  "verification_failed",
  "restored",
]);

/** Closing one of these vouches for the books, so it needs the finance role. */
export const isFinanceToClose = (name: ExceptionKind): boolean =>
  EXCEPTION_KINDS[name].desk === "finance" && EXCEPTION_KINDS[name].aboutMoney;

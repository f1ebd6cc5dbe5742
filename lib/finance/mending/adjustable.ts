import type { Account } from "@/db/schema/ledger";
import type { ExceptionKind } from "@/lib/registers/exceptions/kinds";

/** The kinds of exception that are about a difference in the books, and the account that has it. */
export const ACCOUNT_OF_DIFFERENCE: Partial<Record<ExceptionKind, Account>> = {
  gap: "provider_balance",
  missed_notification: "provider_balance",
  currency_differs: "provider_balance",
  payment_unclear: "provider_balance",
  charge_unclear: "provider_balance",
  over_refunded: "collections",
  invoice_overpaid: "invoices_settled",
  invoice_short: "invoices_settled",
  payout_short: "bank",
};

// What people read for each account and movement. The API and the exports use the names on the left.
import type { JournalAccount, JournalMovement } from "@/db/formats/journal-words";
import type { Account, TransferKind } from "@/db/ledger-words";

const LABELS: Record<JournalAccount | JournalMovement, string> = {
  provider_balance: "Provider balance",
  bank: "Bank",
  conversions: "Currency conversions",
  reserves: "Reserves",
  financing: "Financing",
  connected_accounts: "Connected accounts",
  platform_earnings: "Platform earnings",
  collections: "Unallocated payments",
  invoices_settled: "Invoices settled",
  wallets: "Wallets",
  revenue: "Revenue",
  fees: "Fees",
  opening_balances: "Opening balances",
  granted_credits: "Granted credits",
  adjustments: "Adjustments",
  write_offs: "Write-offs",
  exchange_gains: "Exchange gains",
  exchange_losses: "Exchange losses",

  payment: "Payment",
  refund: "Refund",
  dispute: "Dispute",
  fee: "Fee",
  payout: "Payout",
  conversion: "Currency conversion",
  funding: "Funding",
  reserve: "Reserve",
  platform_transfer: "Payment to a seller",
  platform_earning: "Platform earning",
  invoice_allocation: "Invoice allocation",
  wallet_allocation: "Wallet allocation",
  top_up: "Top-up",
  usage: "Usage",
  recurring_charge: "Recurring charge",
  opening_balance: "Opening balance",
  granted_credit: "Granted credit",
  adjustment: "Adjustment",
  write_off: "Write-off",
  revaluation: "Revaluation",
};

/** These go either way by nature, so the opposite direction undoes nothing. */
const TWO_WAY = new Set<string>(["adjustment", "conversion", "opening_balance"] satisfies TransferKind[]);

export const ledgerLabel = (name: string): string => (Object.hasOwn(LABELS, name) ? LABELS[name as Account] : name);

export const movementLabel = ({ kind, reversal }: { kind: string; reversal?: boolean }): string =>
  ledgerLabel(kind) + (reversal && !TWO_WAY.has(kind) ? ", reversed" : "");

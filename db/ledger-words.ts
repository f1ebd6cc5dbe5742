// Apart from the schema, so that a page can list them without loading the ORM.

/** `provider_balance` is kept per source and `wallets` per wallet, by the transfer's `sourceId` and `walletId`. */
export const ACCOUNTS = [
  "provider_balance",
  "bank",
  "conversions",
  "collections",
  "invoices_settled",
  "wallets",
  "revenue",
  "fees",
  "opening_balances",
  "granted_credits",
  "adjustments",
  "write_offs",
] as const;
export type Account = (typeof ACCOUNTS)[number];

export const TRANSFER_KINDS = [
  "payment",
  "refund",
  "dispute",
  "fee",
  "payout",
  "conversion",
  "invoice_allocation",
  "wallet_allocation",
  "top_up",
  "usage",
  "recurring_charge",
  "opening_balance",
  "granted_credit",
  "adjustment",
  "write_off",
] as const;
export type TransferKind = (typeof TRANSFER_KINDS)[number];

// Apart from the schema, so that a page can list them without loading the ORM.

/** `provider_balance` is kept per source and `wallets` per wallet, by the transfer's `sourceId` and `walletId`. */
export const ACCOUNTS = [
  "provider_balance",
  "bank",
  "conversions",
  "reserves",
  "financing",
  "connected_accounts",
  "platform_earnings",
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

/** What a provider's records may list besides payments, refunds and disputes. */
export const MOVEMENT_KINDS = [
  "payout",
  "fee",
  "conversion",
  "funding",
  "reserve",
  "financing",
  "platform_transfer",
  "platform_earning",
  "adjustment",
] as const;

export const TRANSFER_KINDS = [
  "payment",
  "refund",
  "dispute",
  "fee",
  "payout",
  "conversion",
  "funding",
  "reserve",
  "financing",
  "platform_transfer",
  "platform_earning",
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

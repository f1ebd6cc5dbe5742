import type { Account } from "@/db/schema/ledger";

/** Wallets are left out: their balances are stored too, so they are credited and debited on their own pages. */
export const ADJUSTABLE_ACCOUNTS = [
  "provider_balance",
  "collections",
  "invoices_settled",
  "bank",
  "fees",
  "revenue",
] as const satisfies Account[];

export function usualAccount({
  kind,
  source,
}: {
  kind: string;
  source: string | null;
}): (typeof ADJUSTABLE_ACCOUNTS)[number] {
  if (kind === "invoice_short" || kind === "invoice_overpaid") return "invoices_settled";
  return kind === "invoice_currency" || source === null ? "collections" : "provider_balance";
}

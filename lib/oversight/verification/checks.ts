import type { Check } from "./contract/check";
import { notificationsCheck } from "./inbox-check";
import { allocationsCheck } from "./independent/allocations";
import { balancesCheck, movementsCheck } from "./independent/balances";
import { decisionsCheck } from "./independent/decisions";
import { evidenceCheck } from "./independent/evidence";
import { settlementsCheck } from "./independent/settlements";
import { invoicesCheck, ledgerCheck } from "./ledger-checks";
import { paymentsCheck } from "./payments-check";
import { topUpsCheck, walletEntriesCheck, walletsAccountCheck, walletsCheck } from "./wallet-checks";

export const CHECKS: Record<string, Check> = {
  ledger: ledgerCheck,
  payments: paymentsCheck,
  notifications: notificationsCheck,
  invoices: invoicesCheck,
  wallets: walletsCheck,
  wallet_entries: walletEntriesCheck,
  wallets_account: walletsAccountCheck,
  top_ups: topUpsCheck,
  balances: balancesCheck,
  evidence: evidenceCheck,
  movements: movementsCheck,
  decisions: decisionsCheck,
  allocations: allocationsCheck,
  settlements: settlementsCheck,
};

import { sql } from "drizzle-orm";
import { insertMany } from "@/db/bulk";
import { transfers, type Account, type Transfer, type TransferKind } from "@/db/schema/ledger";
import type { Context } from "@/lib/context";
import { newId } from "@/lib/ids";

type Accounts = readonly [debit: Account, credit: Account];

const ACCOUNTS_BY_KIND: Record<TransferKind, Accounts> = {
  payment: ["provider_balance", "collections"],
  refund: ["collections", "provider_balance"],
  dispute: ["collections", "provider_balance"],
  fee: ["fees", "provider_balance"],
  payout: ["bank", "provider_balance"],
  conversion: ["conversions", "provider_balance"],
  invoice_allocation: ["collections", "invoices_settled"],
  wallet_allocation: ["collections", "wallets"],
  top_up: ["collections", "wallets"],
  usage: ["wallets", "revenue"],
  recurring_charge: ["wallets", "revenue"],
  opening_balance: ["opening_balances", "wallets"],
  granted_credit: ["granted_credits", "wallets"],
  adjustment: ["adjustments", "provider_balance"],
  write_off: ["write_offs", "provider_balance"],
};

/** A negative amount is a reversal. The key comes from a business record and its revision, never from a delivery. */
export type TransferDraft = Pick<Transfer, "key" | "kind" | "mode" | "currency" | "amount" | "effectiveAt"> &
  Partial<Pick<Transfer, "id" | "sourceId" | "paymentId" | "notificationId" | "invoiceId" | "walletId" | "memo">> & {
    /** In place of the kind's usual ones. */
    accounts?: Accounts;
  };

/** The draft's positive amount and the accounts that it moves between. */
export function entriesOf({ kind, amount, accounts = ACCOUNTS_BY_KIND[kind] }: TransferDraft) {
  const reversal = amount < 0n;
  return {
    reversal,
    amount: reversal ? -amount : amount,
    debit: accounts[reversal ? 1 : 0],
    credit: accounts[reversal ? 0 : 1],
  };
}

/** A key that was used before fails the transaction. What belongs to a closed month takes effect on the first open day. */
export async function postTransfers(tx: Context, drafts: TransferDraft[]): Promise<void> {
  if (drafts.length === 0) return;
  const [books] = await tx.db.execute<{ open_from: string | null }>(sql`select books_open_from() as open_from`);
  const openFrom = books?.open_from ? new Date(books.open_from) : undefined;
  const recordedAt = tx.now();
  const rows = drafts.map((draft) => ({
    ...draft,
    ...entriesOf(draft),
    id: draft.id ?? newId(recordedAt),
    recordedAt,
    ...(openFrom && draft.effectiveAt < openFrom && { effectiveAt: openFrom, belongsAt: draft.effectiveAt }),
  }));
  await insertMany(tx.db, transfers, rows);
}

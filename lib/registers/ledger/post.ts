import { sql } from "drizzle-orm";
import { givenRows } from "@/db/bulk";
import { transfers, type Account, type Transfer, type TransferKind } from "@/db/schema/ledger";
import type { Transaction } from "@/lib/kernel/context";
import { newId } from "@/lib/kernel/ids";

type Accounts = readonly [debit: Account, credit: Account];

const ACCOUNTS_BY_KIND: Record<TransferKind, Accounts> = {
  payment: ["provider_balance", "collections"],
  refund: ["collections", "provider_balance"],
  dispute: ["collections", "provider_balance"],
  fee: ["fees", "provider_balance"],
  payout: ["bank", "provider_balance"],
  conversion: ["conversions", "provider_balance"],
  funding: ["bank", "provider_balance"],
  reserve: ["reserves", "provider_balance"],
  financing: ["financing", "provider_balance"],
  platform_transfer: ["connected_accounts", "provider_balance"],
  platform_earning: ["platform_earnings", "provider_balance"],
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

/** A customer's transfer comes straight to the bank, and goes back from there. */
export function accountsAtBank(kind: TransferKind): Accounts {
  const [debit, credit] = ACCOUNTS_BY_KIND[kind];
  return debit === "provider_balance" ? ["bank", credit] : [debit, "bank"];
}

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
export async function postTransfers(tx: Transaction, drafts: TransferDraft[]): Promise<void> {
  if (drafts.length === 0) return;
  const recordedAt = tx.now();
  // Field by field, since spreading drafts of so many shapes costs more than the rest of a transfer.
  const rows = drafts.map((draft) => {
    const { reversal, amount, debit, credit } = entriesOf(draft);
    return {
      id: draft.id ?? newId(recordedAt),
      key: draft.key,
      kind: draft.kind,
      mode: draft.mode,
      currency: draft.currency,
      reversal,
      amount,
      debit,
      credit,
      recordedAt,
      effectiveAt: draft.effectiveAt,
      sourceId: draft.sourceId,
      paymentId: draft.paymentId,
      notificationId: draft.notificationId,
      invoiceId: draft.invoiceId,
      walletId: draft.walletId,
      memo: draft.memo,
    };
  });
  const { names, given } = givenRows(transfers, rows);
  const asGiven = sql.raw(names.filter((name) => name !== '"effective_at"').join(", "));
  await tx.db.execute(sql`
    insert into ${transfers} (${asGiven}, effective_at, belongs_at)
    select ${asGiven}, greatest(effective_at, open_from), case when effective_at < open_from then effective_at end
    from books_open_from() open_from, ${given}`);
}

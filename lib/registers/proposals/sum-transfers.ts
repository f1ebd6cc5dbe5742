import { entriesOf, type TransferDraft } from "@/lib/registers/ledger/post";

/** One line for each mode, currency, kind and direction: what a person can read of thousands of transfers. */
export function sumTransfers(transfers: TransferDraft[]): TransferDraft[] {
  const sums = new Map<string, TransferDraft>();
  for (const transfer of transfers) {
    const { debit, credit } = entriesOf(transfer);
    const key = [transfer.mode, transfer.currency, transfer.kind, debit, credit].join(" ");
    sums.set(key, { ...transfer, amount: transfer.amount + (sums.get(key)?.amount ?? 0n) });
  }
  return [...sums.values()];
}

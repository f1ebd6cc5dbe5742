import { insertMany, updateMany } from "@/db/bulk";
import { pipelined } from "@/db/pipelined";
import { payments } from "@/db/schema/payments";
import { allocateToInvoices } from "@/lib/books/invoices/allocate";
import type { PaymentChange } from "@/lib/books/payments/change";
import { allocateToWallets } from "@/lib/books/wallets/allocate";
import type { Transaction } from "@/lib/kernel/context";
import type { Effects } from "@/lib/registers/effects/effects";

function isSameRow({ before, after }: PaymentChange): boolean {
  const plain = (value: unknown) => (typeof value === "object" ? JSON.stringify(value) : value);
  return Object.entries(after).every(([field, value]) => plain(value) === plain(Reflect.get(before ?? {}, field)));
}

/** Gives the payments' money to their wallets and invoices, or takes it back, and writes their rows. */
export async function savePayments(tx: Transaction, changes: PaymentChange[], effects: Effects): Promise<void> {
  // A merged record gives up its allocation before the payment that took it in asks for it.
  const merged = ({ after }: PaymentChange) => Number(after.mergedInto !== null);
  const known = changes.filter(({ after }) => after.status !== null).sort((a, b) => merged(b) - merged(a));
  await allocateToWallets(tx, known, effects);
  await allocateToInvoices(tx, known, effects);
  const rows = (some: PaymentChange[]) => some.map(({ after }) => after);
  await pipelined([
    updateMany(tx.db, payments, rows(changes.filter((change) => change.before && !isSameRow(change)))),
    insertMany(tx.db, payments, rows(changes.filter(({ before }) => !before))),
  ]);
}

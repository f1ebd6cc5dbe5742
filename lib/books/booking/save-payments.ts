import { insertMany, updateMany } from "@/db/bulk";
import { pipelined } from "@/db/pipelined";
import type { Decision } from "@/db/schema/decisions";
import { payments } from "@/db/schema/payments";
import type { PaymentChange } from "@/lib/books/payments/change";
import { followAdjustments } from "@/lib/books/payments/decisions";
import type { Transaction } from "@/lib/kernel/context";
import type { Effects } from "@/lib/registers/effects/effects";
import { allocatePayments } from "./allocate";
import { askForDoubleCheck } from "./cases/double-payments";

function isSameRow({ before, after }: PaymentChange): boolean {
  const plain = (value: unknown) => (typeof value === "object" ? JSON.stringify(value) : value);
  return Object.entries(after).every(([field, value]) => plain(value) === plain(Reflect.get(before ?? {}, field)));
}

/** Writes the payments, with all that follows for their wallets, their invoices and the locked decisions about them. */
export async function savePayments(
  tx: Transaction,
  changes: PaymentChange[],
  decisions: Decision[],
  effects: Effects,
): Promise<void> {
  // A merged record gives up its allocation before the payment that took it in asks for it.
  const merged = ({ after }: PaymentChange) => Number(after.mergedInto !== null);
  const known = changes.filter(({ after }) => after.status !== null).sort((a, b) => merged(b) - merged(a));
  await allocatePayments(tx, known, decisions, effects);
  const rows = (some: PaymentChange[]) => some.map(({ after }) => after);
  await followAdjustments(tx, known, decisions, effects);
  await pipelined([
    updateMany(tx.db, payments, rows(changes.filter((change) => change.before && !isSameRow(change)))),
    insertMany(tx.db, payments, rows(changes.filter(({ before }) => !before))),
    askForDoubleCheck(tx, known),
  ]);
}

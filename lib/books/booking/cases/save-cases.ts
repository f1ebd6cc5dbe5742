// Brings the rows of refunds and disputes to what their payments' facts say.
import { sql } from "drizzle-orm";
import { insertMany, isAnyOf, selectMany, updateMany } from "@/db/bulk";
import { pipelined } from "@/db/pipelined";
import type { Payment } from "@/db/schema/payments";
import { disputes, refunds, type Dispute, type Refund } from "@/db/schema/refunds-and-disputes";
import type { CaseFile } from "@/lib/books/payments/cases";
import type { Transaction } from "@/lib/kernel/context";
import { newId } from "@/lib/kernel/ids";
import type { Effects } from "@/lib/registers/effects/effects";
import { overdueTime, reviewDispute, reviewRefund, reviewVanished, reviewWarnings } from "./case-work";

type Row = Refund | Dispute;
type Identity = Pick<Row, "paymentId" | "externalId">;

const nameOf = ({ paymentId, externalId }: Identity) => `${paymentId}:${externalId}`;
const plain = (value: unknown) => (value instanceof Date ? value.getTime() : value);

/** The stored rows of some payments. Those that are not put again are deleted. */
function rowKeeper<Kept extends Row>(tx: Transaction, table: typeof refunds | typeof disputes, stored: Kept[]) {
  const unclaimed = new Map(stored.map((row) => [nameOf(row), row]));
  const added: Kept[] = [];
  const changed: Kept[] = [];
  return {
    /** A revision keeps up with its payment's, and so skips with it past those that a restore has lost. */
    put(fields: Omit<Kept, "id" | "revision"> & Identity, payment: Payment): { row: Kept; was: Kept | undefined } {
      const was = unclaimed.get(nameOf(fields));
      unclaimed.delete(nameOf(fields));
      if (was && Object.entries(fields).every(([field, value]) => plain(value) === plain(Reflect.get(was, field))))
        return { row: was, was };
      const revision = Math.max((was?.revision ?? 0) + 1, payment.revision);
      const row = { id: was?.id ?? newId(tx.now()), revision, ...fields } as Kept;
      (was ? changed : added).push(row);
      return { row, was };
    },
    async write() {
      const gone = [...unclaimed.values()].map(({ id }) => id);
      if (gone.length > 0) await tx.db.delete(table).where(isAnyOf(table.id, gone));
      await updateMany(tx.db, table, changed);
      await insertMany(tx.db, table, added);
    },
  };
}

/**
 * The payments are locked, and their rows written. Exceptions and messages follow from the net change, so a case that
 * opens and ends within one batch bothers nobody.
 */
export async function saveCases(
  tx: Transaction,
  files: CaseFile[],
  effects: Effects,
  { isCatchingUp = false } = {},
): Promise<void> {
  if (files.length === 0) return;
  const now = tx.now();
  const ids = files.map(({ payment }) => payment.id);
  const [storedRefunds, storedDisputes] = await pipelined([
    selectMany(tx.db, refunds, sql`where ${isAnyOf(refunds.paymentId, ids)}`),
    selectMany(tx.db, disputes, sql`where ${isAnyOf(disputes.paymentId, ids)}`),
  ]);
  const refundRows = rowKeeper<Refund>(tx, refunds, storedRefunds);
  const disputeRows = rowKeeper<Dispute>(tx, disputes, storedDisputes);

  for (const file of files) {
    const review = { effects, now, isCatchingUp, ...file };
    const [paymentId, sourceId] = [file.payment.id, file.source.id];
    for (const refund of file.after.refunds) {
      const { owed, ...fields } = refund;
      const overdueAt = overdueTime(refund);
      const dueBy = overdueAt && overdueAt > now ? overdueAt : null;
      const { row, was } = refundRows.put({ paymentId, sourceId, dueBy, ...fields }, file.payment);
      reviewRefund(review, refund, row, Boolean(was?.dueBy));
    }
    for (const dispute of file.after.disputes)
      reviewDispute(review, dispute, disputeRows.put({ paymentId, sourceId, ...dispute }, file.payment).row);
    reviewWarnings(review);
    reviewVanished(review);
  }
  await pipelined([refundRows.write(), disputeRows.write()]);
}

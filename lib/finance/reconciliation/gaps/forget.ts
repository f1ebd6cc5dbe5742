import { sql } from "drizzle-orm";
import { updateMany } from "@/db/bulk";
import type { Official, OfficialRecord } from "@/db/formats/official";
import { gaps } from "@/db/schema/reconciliation";
import { transaction, type Context } from "@/lib/kernel/context";
import { withoutPerson } from "@/lib/providers/contract/facts";
import { withoutPayer } from "@/lib/providers/contract/payer";

const BATCH_ROWS = 500;

export const recordWithoutCustomer = ({ recordId, type, reading }: OfficialRecord): OfficialRecord => ({
  recordId,
  type,
  record: { id: recordId },
  reading: withoutPerson(reading),
});

/** The figures stay, so that a gap which is reopened can still be compared and applied. */
export const withoutCustomer = (official: Official): Official => ({
  ...official,
  records: official.records.map(recordWithoutCustomer),
  entries: withoutPayer(official.entries),
});

/** Drops the pulled records of a batch of closed gaps, which retention would never reach. */
export function forgetClosedRecords(ctx: Context): Promise<boolean> {
  return transaction(ctx, async (tx) => {
    const rows = await tx.db
      .select({ id: gaps.id, official: gaps.official })
      .from(gaps)
      .where(
        sql`${gaps.holdsRecord} and not ${gaps.open} and (${gaps.appliedAt} is null or ${gaps.notificationId} is not null)`,
      )
      .limit(BATCH_ROWS)
      .for("no key update", { skipLocked: true });
    await updateMany(
      tx.db,
      gaps,
      rows.map(({ id, official }) => ({ id, official: withoutCustomer(official), holdsRecord: false })),
    );
    return rows.length === BATCH_ROWS;
  });
}

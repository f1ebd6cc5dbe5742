import { isAnyOf } from "@/db/bulk";
import { transfers } from "@/db/schema/ledger";
import type { Source } from "@/db/schema/sources";
import { movementKey } from "@/lib/books/booking/book-movements";
import type { Context } from "@/lib/kernel/context";
import type { OfficialRecord } from "@/lib/providers/contract/records";

/** A record for each of these records' movements that the ledger lacks. */
export async function unbookedMovements(
  ctx: Context,
  source: Source,
  records: OfficialRecord[],
): Promise<OfficialRecord[]> {
  const keys = records.flatMap(({ reading }) => reading.movements ?? []).map(({ id }) => movementKey(source.id, id));
  if (keys.length === 0) return [];
  const rows = await ctx.db.select({ key: transfers.key }).from(transfers).where(isAnyOf(transfers.key, keys));
  const booked = new Set(rows.map(({ key }) => key));
  return records.flatMap((record) => {
    const movements = record.reading.movements?.filter(({ id }) => !booked.has(movementKey(source.id, id))) ?? [];
    return movements.length > 0 ? { ...record, reading: { movements } } : [];
  });
}

// A selection may be a filter, so only the code that carries it out knows which records it came to.
import type { auditRecords } from "@/db/schema/people";
import type { Context, Transaction } from "@/lib/kernel/context";

type ActedOn = Omit<typeof auditRecords.$inferInsert, "entryId">;

/** By transaction. A rehearsal has its own, so what it notes is forgotten with it. */
const noted = new WeakMap<object, Map<string, ActedOn>>();

/** Names records in the next audit entry of this transaction. */
export function noteActedOn({ parent }: Transaction, records: ActedOn[]): void {
  const known = noted.get(parent) ?? new Map<string, ActedOn>();
  for (const record of records) if (!known.has(record.recordId)) known.set(record.recordId, record);
  noted.set(parent, known);
}

export function takeActedOn({ parent }: Context): ActedOn[] {
  if (!parent) return [];
  const records = [...(noted.get(parent)?.values() ?? [])];
  noted.delete(parent);
  return records;
}

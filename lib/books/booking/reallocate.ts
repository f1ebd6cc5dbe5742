import { isAnyOf } from "@/db/bulk";
import { payments, type Payment } from "@/db/schema/payments";
import type { Transaction } from "@/lib/kernel/context";
import { noEffects, writeEffects, type Effects } from "@/lib/registers/effects/effects";
import { loadSources } from "@/lib/registers/sources/find";
import { savePayments } from "./save-payments";

/** Allocates stored payments again, because an invoice or a wallet changed. `prepare` may alter each locked row first. */
export async function reallocate(
  tx: Transaction,
  paymentIds: string[],
  prepare: (payment: Payment) => void = () => {},
): Promise<Effects> {
  const effects = noEffects();
  if (paymentIds.length === 0) return effects;
  const rows = await tx.db
    .select()
    .from(payments)
    .where(isAnyOf(payments.id, paymentIds))
    .orderBy(payments.id)
    .for("no key update");
  const sources = await loadSources(tx, rows);
  const changes = rows.map((before) => {
    const after = { ...before };
    prepare(after);
    return { source: sources(before.sourceId), before, after, notificationId: undefined, effectiveAt: tx.now() };
  });
  await savePayments(tx, changes, effects);
  await writeEffects(tx, effects);
  return effects;
}

import { isAnyOf } from "@/db/bulk";
import { decisions } from "@/db/schema/decisions";
import { payments } from "@/db/schema/payments";
import type { Transaction } from "@/lib/kernel/context";
import { lockDecisions } from "@/lib/registers/decisions/record";
import { noEffects, writeEffects, type Effects } from "@/lib/registers/effects/effects";
import { loadSources } from "@/lib/registers/sources/find";
import { savePayments } from "./save-payments";

/** Allocates stored payments again, because an invoice, a wallet or a decision changed. */
export async function reallocate(tx: Transaction, paymentIds: string[]): Promise<Effects> {
  const effects = noEffects();
  if (paymentIds.length === 0) return effects;
  const rows = await tx.db
    .select()
    .from(payments)
    .where(isAnyOf(payments.id, paymentIds))
    .orderBy(payments.id)
    .for("no key update");
  const sources = await loadSources(tx, rows);
  const changes = rows.map((before) => ({
    source: sources(before.sourceId),
    before,
    after: { ...before },
    notificationId: undefined,
    effectiveAt: tx.now(),
  }));
  await savePayments(tx, changes, await lockDecisions(tx, isAnyOf(decisions.paymentId, paymentIds)), effects);
  await writeEffects(tx, effects);
  return effects;
}

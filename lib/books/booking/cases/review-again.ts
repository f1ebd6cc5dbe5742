// Looks at stored payments' cases when no notification has come about them.
import { lte } from "drizzle-orm";
import { refunds } from "@/db/schema/refunds-and-disputes";
import { lockDossiers } from "@/lib/books/payments/load";
import { transaction, type Context, type Transaction } from "@/lib/kernel/context";
import { noEffects, writeEffects } from "@/lib/registers/effects/effects";
import { loadSources } from "@/lib/registers/sources/find";
import { saveCases } from "./save-cases";

const BATCH_ROWS = 200;

export async function reviewCasesOf(
  tx: Transaction,
  asked: { paymentId: string; sourceId: number }[],
  options: { isCatchingUp?: boolean } = {},
): Promise<void> {
  const ids = new Set(asked.map(({ paymentId }) => paymentId));
  const dossiers = await lockDossiers(tx, await loadSources(tx, asked), [], [...ids]);
  const files = dossiers
    .all()
    .filter(({ payment }) => ids.has(payment.id))
    .map((dossier) => {
      const { cases } = dossiers.derive(dossier);
      return { source: dossier.source, payment: dossier.payment, before: cases, after: cases };
    });
  const effects = noEffects();
  await saveCases(tx, files, effects, options);
  await writeEffects(tx, effects);
}

export async function raiseOverdueRefunds(ctx: Context): Promise<boolean> {
  const { paymentId, sourceId, dueBy } = refunds;
  const due = await ctx.db.select({ paymentId, sourceId }).from(refunds).where(lte(dueBy, ctx.now())).limit(BATCH_ROWS);
  if (due.length > 0) await transaction(ctx, (tx) => reviewCasesOf(tx, due));
  return due.length === BATCH_ROWS;
}

import { eq, sql } from "drizzle-orm";
import { insertMany } from "@/db/bulk";
import { notifications } from "@/db/schema/inbox";
import { paymentAliases } from "@/db/schema/payments";
import type { Context } from "@/lib/context";
import type { Effects } from "@/lib/effects";
import type { SourcesById } from "@/lib/sources/find";
import { aliasesOf, type Alias } from "./aliases";
import { decidePayments, type Decision, type Report } from "./decide";
import { ownIds } from "./dossiers";
import { lockDossiers } from "./load";
import { savePayments } from "./save";

const spell = ({ paymentId, alias }: Alias): string => `${paymentId}:${alias}`;

/** Brings payments up to date with what notifications report. The caller stores the facts and writes the effects. */
export async function bookPayments(
  tx: Context,
  sources: SourcesById,
  reports: Report[],
  effects: Effects,
): Promise<Decision> {
  const names = reports.flatMap(({ source, news }) =>
    [...ownIds(news), ...(news.links ?? [])].map((id) => ({ sourceId: source.id, id })),
  );
  const previousIds = reports.flatMap(({ previousPaymentId }) => previousPaymentId ?? []);
  const dossiers = await lockDossiers(tx, sources, names, previousIds);
  const known = new Set(dossiers.all().flatMap(aliasesOf).map(spell));
  const decision = decidePayments(dossiers, reports, effects, tx.now());

  await savePayments(tx, decision.changes, effects);
  const aliases = dossiers
    .all()
    .flatMap(aliasesOf)
    .filter((row) => !known.has(spell(row)));
  await insertMany(tx.db, paymentAliases, aliases, sql`on conflict do nothing`);
  for (const { before, after } of decision.changes) {
    if (!before || before.mergedInto || !after.mergedInto) continue;
    const paymentId = dossiers.survivorOf(after.id)?.payment.id;
    await tx.db.update(notifications).set({ paymentId }).where(eq(notifications.paymentId, after.id));
  }
  return decision;
}

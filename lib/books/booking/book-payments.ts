import { eq, sql } from "drizzle-orm";
import { insertMany } from "@/db/bulk";
import { notifications } from "@/db/schema/inbox";
import { paymentAliases } from "@/db/schema/payments";
import { paymentNotes } from "@/db/schema/teamwork";
import { aliasesOf, type Alias } from "@/lib/books/payments/aliases";
import { gatherDecisions } from "@/lib/books/payments/decisions";
import { ownIds, type Dossier, type Dossiers } from "@/lib/books/payments/dossiers";
import { fileReports, type Filing, type Report } from "@/lib/books/payments/file-reports";
import { lockDossiers } from "@/lib/books/payments/load";
import type { Transaction } from "@/lib/kernel/context";
import type { Effects } from "@/lib/registers/effects/effects";
import type { SourcesById } from "@/lib/registers/sources/find";
import { saveCases } from "./cases/save-cases";
import { savePayments } from "./save-payments";

const spell = ({ paymentId, alias }: Alias): string => `${paymentId}:${alias}`;

/** By the payment that notifications were filed under before, those that they are filed under now. */
function refilings(dossiers: Dossiers, reports: Report[], { verdicts }: Filing): Map<string, Set<Dossier>> {
  const readAs = new Map<string, Set<Dossier>>();
  for (const { notificationId, previousPaymentId } of reports) {
    if (!previousPaymentId) continue;
    const now = dossiers.survivorOf(verdicts.get(notificationId)?.paymentId ?? previousPaymentId);
    if (now) readAs.set(previousPaymentId, (readAs.get(previousPaymentId) ?? new Set<Dossier>()).add(now));
  }
  return readAs;
}

/** Brings payments up to date with what notifications report. The caller stores the facts and writes the effects. */
export async function bookPayments(
  tx: Transaction,
  sources: SourcesById,
  reports: Report[],
  effects: Effects,
): Promise<Filing> {
  const names = reports.flatMap(({ source, news }) =>
    [...ownIds(news), ...(news.links ?? [])].map((id) => ({ sourceId: source.id, id })),
  );
  const previousIds = reports.flatMap(({ previousPaymentId }) => previousPaymentId ?? []);
  const dossiers = await lockDossiers(tx, sources, names, previousIds);
  const known = new Set(dossiers.all().flatMap(aliasesOf).map(spell));
  const filing = fileReports(dossiers, reports, effects, tx.now());

  const decisions = await gatherDecisions(
    tx,
    dossiers,
    names.map(({ id }) => id),
    refilings(dossiers, reports, filing),
    effects,
  );
  await savePayments(tx, filing.changes, decisions, effects);
  await saveCases(tx, filing.cases, effects);
  const aliases = dossiers
    .all()
    .flatMap(aliasesOf)
    .filter((row) => !known.has(spell(row)));
  await insertMany(tx.db, paymentAliases, aliases, sql`on conflict do nothing`);
  for (const { before, after } of filing.changes) {
    if (!before || before.mergedInto || !after.mergedInto) continue;
    const paymentId = dossiers.survivorOf(after.id)?.payment.id;
    await tx.db.update(notifications).set({ paymentId }).where(eq(notifications.paymentId, after.id));
    await tx.db.update(paymentNotes).set({ paymentId }).where(eq(paymentNotes.paymentId, after.id));
  }
  return filing;
}

// Gives rows to the refunds and disputes that were booked before there were any. Kept bodies are read again for
// reasons and deadlines, and only then is each payment reviewed, so that nothing is raised for a case that has ended.
import { and, eq } from "drizzle-orm";
import { isAnyOf, updateMany } from "@/db/bulk";
import { lockNames } from "@/db/locks";
import { notifications } from "@/db/schema/inbox";
import { payments } from "@/db/schema/payments";
import { caseBacklog } from "@/db/schema/refunds-and-disputes";
import type { Source } from "@/db/schema/sources";
import { bookPayments } from "@/lib/books/booking/book-payments";
import { reviewCasesOf } from "@/lib/books/booking/cases/review-again";
import { lockDossiers } from "@/lib/books/payments/load";
import { transaction, type Context, type Transaction } from "@/lib/kernel/context";
import type { Fact, PartFact, PaymentNews } from "@/lib/providers/contract/facts";
import { noEffects, writeEffects } from "@/lib/registers/effects/effects";
import { loadSources } from "@/lib/registers/sources/find";
import { readUnclaimed, type Claimed } from "./claim";
import { translate } from "./translate";

const BATCH_ROWS = 200;

const isPart = (fact: Fact): fact is PartFact => "moved" in fact;

/** The stored news with what the body says beside its money. The source's settings may have changed, so the money stays. */
function readAgain(notification: Claimed, source: Source): PaymentNews | undefined {
  const translated = translate(notification, source);
  const fresh = "reading" in translated ? translated.reading.payment : undefined;
  const stored = notification.facts?.payment;
  if (!fresh) return undefined;
  const movesNothing = (fact: Fact) => fact.kind === "fraud_warning" || (isPart(fact) && fact.stage < 0);
  if (!stored) return { ...fresh, facts: fresh.facts.filter(movesNothing) };

  const facts = stored.facts.map((fact) => {
    const again = fresh.facts
      .filter(isPart)
      .find(({ kind, id, moved }) => isPart(fact) && kind === fact.kind && id === fact.id && moved === fact.moved);
    if (!again) return fact;
    const { state, progress, reason, bankReference, respondBy } = again;
    return { ...fact, state, progress, reason, bankReference, respondBy };
  });
  return { ...stored, facts };
}

async function readNotifications(tx: Transaction, ids: string[]): Promise<void> {
  const found = await readUnclaimed(tx, ids);
  const sources = await loadSources(tx, found);
  // Their facts are read under their payments' locks, or a replay's newer reading could be overwritten.
  await lockDossiers(
    tx,
    sources,
    [],
    found.flatMap(({ paymentId }) => paymentId ?? []),
  );
  const reports = (await readUnclaimed(tx, ids)).flatMap((notification) => {
    const { id: notificationId, sourceId, paymentId: previousPaymentId, facts } = notification;
    const source = sources(sourceId);
    const news = readAgain(notification, source);
    return news?.facts.length ? { notificationId, source, news, previousPaymentId, facts } : [];
  });
  const effects = noEffects();
  const { verdicts } = await bookPayments(tx, sources, reports, effects);
  const rows = reports.flatMap(({ notificationId: id, news, facts }) => {
    const paymentId = verdicts.get(id)?.paymentId;
    return paymentId ? { id, paymentId, facts: { ...facts, payment: news } } : [];
  });
  await updateMany(tx.db, notifications, rows);
  await writeEffects(tx, { ...effects, raised: [], messages: [] });
  const toReview = rows.map(({ paymentId }) => ({ kind: "payment" as const, id: paymentId }));
  if (toReview.length > 0) await tx.db.insert(caseBacklog).values(toReview).onConflictDoNothing();
}

async function reviewPayments(tx: Transaction, ids: string[]): Promise<void> {
  const asked = await tx.db
    .select({ paymentId: payments.id, sourceId: payments.sourceId })
    .from(payments)
    .where(isAnyOf(payments.id, ids));
  await reviewCasesOf(tx, asked, { isCatchingUp: true });
}

export async function workOffCaseBacklog(ctx: Context): Promise<boolean> {
  const [waiting] = await ctx.db.select().from(caseBacklog).limit(1);
  if (!waiting) return false;
  await transaction(ctx, async (tx) => {
    await lockNames(tx.db, ["case backlog"]);
    const next = await tx.db.select().from(caseBacklog).orderBy(caseBacklog.kind, caseBacklog.id).limit(BATCH_ROWS);
    const kind = next[0]?.kind ?? "payment";
    const ids = next.flatMap((row) => (row.kind === kind ? row.id : []));
    await (kind === "notification" ? readNotifications(tx, ids) : reviewPayments(tx, ids));
    await tx.db.delete(caseBacklog).where(and(eq(caseBacklog.kind, kind), isAnyOf(caseBacklog.id, ids)));
  });
  return true;
}

// After an upgrade, payments gain their customer, metadata, method, refunds and disputes. Nothing is booked or sent.
import { and, desc, eq, isNull, lte, sql } from "drizzle-orm";
import { isAnyOf, updateMany } from "@/db/bulk";
import { corrections, notifications, receipts } from "@/db/schema/inbox";
import { payments } from "@/db/schema/payments";
import { bodiesToDrop } from "@/db/schema/retention";
import { detailBackfill } from "@/db/schema/search";
import type { Dossier } from "@/lib/books/payments/dossiers";
import { lockDossiers } from "@/lib/books/payments/load";
import { rowFor } from "@/lib/books/payments/revise";
import { transaction, type Context, type Transaction } from "@/lib/kernel/context";
import { SECOND_MS } from "@/lib/kernel/durations";
import type { Duty } from "@/lib/kernel/duty";
import { isInboxBehind } from "@/lib/oversight/search/keep-terms";
import { loadSources } from "@/lib/registers/sources/find";
import { missingDetails } from "./reread";

const BATCH_PAYMENTS = 100;
/** Of a payment with a flood of notifications, the oldest so many are read. Each body may be a mebibyte. */
const MAX_BODIES_PER_PAYMENT = 20;
const BODIES_AT_A_TIME = 100;

/** One that waits to be erased keeps its body for a while, and must not give its customer back. */
function readKept(tx: Transaction, ids: string[]) {
  const { id, externalId, type, origin, sentAt, receivedAt, facts, paymentId } = notifications;
  const body = sql<Buffer | null>`coalesce(${corrections.body}, ${receipts.body})`;
  return tx.db
    .select({ id, externalId, type, origin, sentAt, receivedAt, facts, paymentId, body, headers: receipts.headers })
    .from(notifications)
    .innerJoin(receipts, and(eq(receipts.notificationId, id), eq(receipts.id, id)))
    .leftJoin(corrections, eq(corrections.id, notifications.correctionId))
    .leftJoin(bodiesToDrop, eq(bodiesToDrop.notificationId, id))
    .where(and(isAnyOf(id, ids), isNull(bodiesToDrop.erasureId)))
    .orderBy(id)
    .for("no key update", { of: notifications });
}

/** Adds the missing details to the notifications' facts, both where they are stored and in the dossiers. */
async function completeFacts(tx: Transaction, dossiers: Dossier[]): Promise<void> {
  const byId = new Map(dossiers.map((dossier) => [dossier.payment.id, dossier]));
  const ids = dossiers.flatMap(({ news }) => [...news.keys()].sort().slice(0, MAX_BODIES_PER_PAYMENT));
  for (let start = 0; start < ids.length; start += BODIES_AT_A_TIME) {
    const completed = [];
    for (const { body, facts, ...kept } of await readKept(tx, ids.slice(start, start + BODIES_AT_A_TIME))) {
      const dossier = byId.get(kept.paymentId ?? "");
      if (!dossier || !body || !facts?.payment) continue;
      const missing = missingDetails(
        { ...kept, body, sentAt: kept.sentAt ?? kept.receivedAt },
        dossier.source,
        facts.payment,
      );
      if (missing.length === 0) continue;
      const payment = { ...facts.payment, facts: [...facts.payment.facts, ...missing] };
      dossier.news.set(kept.id, payment);
      completed.push({ id: kept.id, facts: { ...facts, payment } });
    }
    await updateMany(tx.db, notifications, completed);
  }
}

/** Takes one batch, newest first, and says whether there was one. */
async function gainDetails(tx: Transaction): Promise<boolean> {
  const [progress] = await tx.db.select().from(detailBackfill).for("update", { skipLocked: true });
  if (!progress) return false;
  const rows = await tx.db
    .select({ id: payments.id, sourceId: payments.sourceId })
    .from(payments)
    .where(lte(payments.id, progress.nextId))
    .orderBy(desc(payments.id))
    .limit(BATCH_PAYMENTS + 1);
  const ids = rows.slice(0, BATCH_PAYMENTS).map(({ id }) => id);
  const dossiers = await lockDossiers(tx, await loadSources(tx, rows), [], ids);
  await completeFacts(tx, dossiers.all());
  const gained = dossiers.all().flatMap((dossier) => {
    const { id, email, particulars, parts } = rowFor(dossier.payment, dossiers.derive(dossier));
    const spell = (row: Partial<typeof dossier.payment>) => JSON.stringify([row.email, row.particulars, row.parts]);
    return spell(dossier.payment) === spell({ email, particulars, parts }) ? [] : { id, email, particulars, parts };
  });
  await updateMany(tx.db, payments, gained);

  const next = rows[BATCH_PAYMENTS];
  await (next ? tx.db.update(detailBackfill).set({ nextId: next.id }) : tx.db.delete(detailBackfill));
  return true;
}

async function run(ctx: Context): Promise<boolean> {
  if ((await ctx.db.select().from(detailBackfill)).length === 0 || (await isInboxBehind(ctx))) return false;
  return transaction(ctx, gainDetails);
}

export const upgradeDuties: Duty[] = [{ name: "gain-details", everyMs: 30 * SECOND_MS, rests: {}, run }];

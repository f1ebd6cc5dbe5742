import { and, eq, gt, isNotNull, lt, or, sql, type SQL } from "drizzle-orm";
import { isAnyOf } from "@/db/bulk";
import { notifications } from "@/db/schema/inbox";
import { payments } from "@/db/schema/payments";
import { erasures } from "@/db/schema/retention";
import type { Actor } from "@/lib/kernel/access";
import { transaction, type Context, type Transaction } from "@/lib/kernel/context";
import { later } from "@/lib/kernel/durations";
import { idFloor, newId } from "@/lib/kernel/ids";
import { Refusal } from "@/lib/kernel/refusal";
import { seal, unseal } from "@/lib/kernel/sealing";
import { BATCH_SIZE } from "./drop-bodies";

export interface Customer {
  email?: string;
  /** For a provider whose notifications carry no email: the references or provider's ids of their payments. */
  references: string[];
}

async function findPayments(ctx: Context, { email, references }: Customer): Promise<string[]> {
  const { id, reference, externalId } = payments;
  const rows = await ctx.db
    .select({ id, reference, externalId })
    .from(payments)
    .where(
      or(
        email ? eq(payments.email, email) : undefined,
        isAnyOf(reference, references),
        isAnyOf(externalId, references),
      ),
    );
  const known = new Set(rows.flatMap((row) => [row.reference, row.externalId]));
  const unknown = references.find((each) => !known.has(each));
  if (unknown) throw new Refusal(422, `references: no payment has the reference or id ${unknown}`);
  return rows.map((row) => row.id);
}

export async function requestErasure(
  tx: Transaction,
  actor: Actor,
  customer: Customer,
  reason: string,
): Promise<string> {
  const requestedAt = tx.now();
  const id = newId(requestedAt);
  await tx.db.insert(erasures).values({
    id,
    userId: actor.userId,
    reason,
    requestedAt,
    sealedEmail: customer.email ? seal(tx, customer.email) : null,
    searchedThrough: idFloor(new Date(0)),
  });
  await mark(tx, id, isAnyOf(notifications.paymentId, await findPayments(tx, customer)));
  return id;
}

async function mark(tx: Transaction, erasureId: string, which: SQL | undefined): Promise<void> {
  await tx.db.execute(sql`
    insert into bodies_to_drop (notification_id, erasure_id) select id, ${erasureId} from notifications where ${which}
    on conflict (notification_id) do update set erasure_id = coalesce(bodies_to_drop.erasure_id, excluded.erasure_id)`);
}

/** Whether some bytes hold this whole address: ann@example.com is not in joann@example.com or ann@example.com.au. */
function mentions(column: SQL, email: string): SQL {
  const address = email.replace(/[.+]/g, "[$&]").replace("@", String.raw`(@|%40|\\+u0040)`);
  const pattern = String.raw`(^|[^a-z0-9._+-]|\\[nrt]|%[0-9a-f]{2})${address}(?![a-z0-9-]|[.][a-z0-9])`;
  return sql`encode(${column}, 'escape') ~* ${pattern}`;
}

/** Searches one batch of bodies for a customer's address, which is also in notifications that are about no payment. */
export function searchBodies(ctx: Context): Promise<boolean> {
  return transaction(ctx, async (tx) => {
    const [erasure] = await tx.db
      .select()
      .from(erasures)
      .where(isNotNull(erasures.sealedEmail))
      .limit(1)
      .for("no key update", { skipLocked: true });
    if (!erasure?.sealedEmail) return false;

    const email = unseal(tx, erasure.sealedEmail);
    const { id, paymentId } = notifications;
    const batch = await tx.db
      .select({
        id,
        paymentId,
        matches: sql<boolean>`exists (
          select from receipts r where r.notification_id = notifications.id and ${mentions(sql`r.body`, email)} union all
          select from corrections c where c.notification_id = notifications.id and ${mentions(sql`c.body`, email)})`,
      })
      .from(notifications)
      .where(and(gt(id, erasure.searchedThrough), lt(id, idFloor(later(erasure.requestedAt, 1)))))
      .orderBy(id)
      .limit(BATCH_SIZE);
    const found = batch.filter(({ matches }) => matches);
    const [ids, paymentIds] = [found.map((row) => row.id), found.map((row) => row.paymentId)];
    await mark(tx, erasure.id, or(isAnyOf(id, ids), isAnyOf(paymentId, paymentIds)));

    const last = batch[BATCH_SIZE - 1];
    if (!last) await tx.db.execute(sql`delete from rejections where ${mentions(sql`body`, email)}`);
    await tx.db
      .update(erasures)
      .set(last ? { searchedThrough: last.id } : { sealedEmail: null })
      .where(eq(erasures.id, erasure.id));
    return true;
  });
}

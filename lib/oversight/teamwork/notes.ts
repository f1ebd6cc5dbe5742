import { and, desc, eq, type SQL } from "drizzle-orm";
import { z } from "zod";
import { payments, type Payment } from "@/db/schema/payments";
import { users } from "@/db/schema/people";
import { paymentNotes } from "@/db/schema/teamwork";
import { may, type Actor } from "@/lib/kernel/access";
import { person } from "@/lib/kernel/api/fields";
import { olderThan, toPage, type Page } from "@/lib/kernel/api/paging";
import type { Context, Transaction } from "@/lib/kernel/context";
import { newId } from "@/lib/kernel/ids";
import { found, Refusal } from "@/lib/kernel/refusal";

export const noteView = z.object({ id: z.string(), at: z.date(), by: person, text: z.string() });
type NoteView = z.infer<typeof noteView>;

const selectNotes = (ctx: Context, where: SQL | undefined) =>
  ctx.db
    .select({ id: paymentNotes.id, at: paymentNotes.at, text: paymentNotes.text, by: users })
    .from(paymentNotes)
    .innerJoin(users, eq(users.id, paymentNotes.userId))
    .where(where)
    .orderBy(desc(paymentNotes.id));

/** A page that was open while its record was merged still means the payment that took it in. */
export async function survivingPayment(ctx: Context, paymentId: string): Promise<Payment> {
  const payment = found((await ctx.db.select().from(payments).where(eq(payments.id, paymentId)))[0], "payment");
  return payment.mergedInto ? survivingPayment(ctx, payment.mergedInto) : payment;
}

export async function listNotes(
  ctx: Context,
  { id, cursor, limit }: { id: string; cursor?: string; limit: number },
): Promise<Page<NoteView>> {
  const payment = await survivingPayment(ctx, id);
  const ofPayment = and(eq(paymentNotes.paymentId, payment.id), olderThan(paymentNotes.id, cursor));
  return toPage(await selectNotes(ctx, ofPayment).limit(limit + 1), limit, (note) => note.id);
}

export async function addNote(tx: Transaction, { userId }: Actor, paymentId: string, text: string): Promise<NoteView> {
  // Waits for a merge, which takes the notes along.
  await tx.db.select().from(payments).where(eq(payments.id, paymentId)).for("share");
  const payment = await survivingPayment(tx, paymentId);
  const [at, id] = [tx.now(), newId(tx.now())];
  await tx.db.insert(paymentNotes).values({ id, paymentId: payment.id, userId, at, text });
  return found((await selectNotes(tx, eq(paymentNotes.id, id)))[0], "note");
}

export async function removeNote(tx: Transaction, actor: Actor, id: string): Promise<void> {
  const note = found((await tx.db.delete(paymentNotes).where(eq(paymentNotes.id, id)).returning())[0], "note");
  if (note.userId !== actor.userId && !may(actor.role, "admin"))
    throw new Refusal(403, "Only its author or an admin can remove a note.");
}

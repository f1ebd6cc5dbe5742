// Takes a customer out of their payments, and out of all that was made from those.
import { and, isNotNull, isNull, like, sql } from "drizzle-orm";
import { arrayOf, isAnyOf, updateMany } from "@/db/bulk";
import { messages } from "@/db/schema/outbox";
import { payments } from "@/db/schema/payments";
import { paymentNotes } from "@/db/schema/teamwork";
import type { Transaction } from "@/lib/kernel/context";
import { renewTerms } from "@/lib/oversight/search/keep-terms";
import { impersonal } from "@/lib/providers/contract/facts";
import { forgetInExceptions } from "./forget-exceptions";

const NOBODY = { externalId: null, email: null, name: null };

/** The message keeps its id and its figures, so one that is still waiting is sent all the same. */
function withoutCustomer(body: string): string {
  const message = JSON.parse(body) as { data: { customer?: unknown; method?: object | null } };
  if (!message.data.customer) return body;
  const method = message.data.method && { ...message.data.method, last4: null };
  return JSON.stringify({ ...message, data: { ...message.data, customer: NOBODY, metadata: {}, method } });
}

async function forgetInMessages(tx: Transaction, paymentIds: string[]): Promise<void> {
  const { id, endpointId, seq, body, subjectId, type } = messages;
  const rows = await tx.db
    .select({ id, endpointId, seq, body })
    .from(messages)
    .where(and(isAnyOf(subjectId, paymentIds), like(type, "payment.%"), isNotNull(body), isNull(messages.origin)))
    .for("no key update");
  await updateMany(
    tx.db,
    messages,
    rows.map((row) => ({ id: row.id, body: row.body && withoutCustomer(row.body) })),
  );
  // An app's reply may quote what it was sent.
  const [endpointIds, seqs] = [rows.map((row) => row.endpointId), rows.map((row) => row.seq)];
  await tx.db.execute(sql`
    update message_attempts attempt set reply = null
    from unnest(${arrayOf(endpointIds, "uuid")}, ${arrayOf(seqs, "bigint")}) as theirs(endpoint_id, seq)
    where attempt.endpoint_id = theirs.endpoint_id and attempt.seq = theirs.seq and attempt.reply <> 'OK'`);
}

export async function forgetPayments(tx: Transaction, ids: string[]): Promise<void> {
  const { id, particulars } = payments;
  const rows = await tx.db
    .select({ id, particulars })
    .from(payments)
    .where(isAnyOf(id, ids))
    .orderBy(id)
    .for("no key update");
  const cleaned = rows.map((row) => {
    const left = row.particulars && impersonal(row.particulars);
    return { id: row.id, email: null, particulars: left?.method || left?.failure ? left : null };
  });
  await updateMany(tx.db, payments, cleaned);
  await tx.db.delete(paymentNotes).where(isAnyOf(paymentNotes.paymentId, ids));
  await forgetInMessages(tx, ids);
  await forgetInExceptions(tx, ids);
  await renewTerms(tx, "payment", ids);
}

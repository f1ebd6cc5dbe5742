import { eq, sql } from "drizzle-orm";
import { invoices } from "@/db/schema/invoices";
import { endpoints } from "@/db/schema/outbox";
import { payments, type Payment } from "@/db/schema/payments";
import type { Source } from "@/db/schema/sources";
import { wallets } from "@/db/schema/wallets";
import { showInvoice } from "@/lib/books/invoices/view";
import { showPayment } from "@/lib/books/payments/view";
import { aboutWallet, type WalletMessageData } from "@/lib/books/wallets/locked/messages";
import type { Transaction } from "@/lib/kernel/context";
import { formatAmount } from "@/lib/kernel/money/amount";
import { found, Refusal } from "@/lib/kernel/refusal";
import { messagesFor } from "@/lib/registers/outbox/enqueue";
import { storeMessages } from "@/lib/registers/outbox/store";
import { loadSources } from "@/lib/registers/sources/find";
import type { Matter } from "./matters";
import { readTellings } from "./read";

const next = { revision: sql`revision + 1` };

/**
 * Locks the subject and gives it as it stands. A new revision keeps a receiver from dropping the message as one that
 * it has had.
 */
async function freshData(tx: Transaction, { subject, credit = 0n }: Matter, payment: Payment, source: Source) {
  if (subject.kind === "payment") {
    const [row] = await tx.db.update(payments).set(next).where(eq(payments.id, subject.id)).returning();
    return showPayment(found(row, "payment"), source, "app");
  }
  if (subject.kind === "invoice") {
    // Its message's id is made from its revision, so under the present one a backfill will not send it again.
    const [row] = await tx.db.select().from(invoices).where(eq(invoices.id, subject.id)).for("no key update");
    return showInvoice(found(row, "invoice"));
  }
  const [row] = await tx.db.update(wallets).set(next).where(eq(wallets.id, subject.id)).returning();
  const wallet = found(row, "wallet");
  const amount = formatAmount(credit, wallet.currency);
  const own: WalletMessageData<"wallet.credited"> = { amount, paymentId: payment.id, key: payment.topUpKey };
  return { ...own, ...aboutWallet(wallet) };
}

interface Asked {
  id: string;
  endpointId: string;
  type: string;
  subjectId?: string;
}

/** Writes a message that matters about a payment, for an endpoint that takes its type and has never had it. */
export async function sendUnsent(tx: Transaction, { id, endpointId, type, subjectId }: Asked) {
  const [locked] = await tx.db.select().from(payments).where(eq(payments.id, id)).for("no key update");
  const payment = found(locked, "payment");
  const [endpoint] = await tx.db.select().from(endpoints).where(eq(endpoints.id, endpointId));
  const sources = await loadSources(tx, [payment]);
  const read = async () =>
    (await readTellings(tx, sources, [payment]))
      .get(id)
      ?.find(
        (one) =>
          one.endpoint.id === endpointId && one.type === type && (subjectId ?? one.subject.id) === one.subject.id,
      );

  const { name, format } = found(endpoint, "endpoint");
  if (format === "provider")
    throw new Refusal(409, `${name} takes the provider's own notifications. Backfill it instead.`);
  const matter = await read();
  if (!matter) throw new Refusal(409, `As this payment stands now, there is no ${type} to send to ${name}.`);
  const source = sources(payment.sourceId);
  const data = await freshData(tx, matter, payment, source);
  // Asked again under the subject's lock: two payments of one invoice may ask at once.
  const { state, message } = (await read()) ?? matter;
  if (message)
    throw new Refusal(409, `${name} already has this message, ${message.id}, which is ${state}. Replay it instead.`);
  if (state === "not_taken") throw new Refusal(409, `${name} does not take ${type}. An admin can add that type to it.`);

  const { mode } = source;
  const draft = {
    type,
    mode,
    sourceId: matter.sourceId,
    subjectId: matter.subject.id,
    revision: data.revision,
    data: () => data,
  };
  await storeMessages(tx, messagesFor([found(endpoint, "endpoint")], [draft], tx.now()));
  return { messageId: found((await read())?.message, "message").id };
}

// The messages that an app must have had, to know of a payment what the books know.
import { isAnyOf } from "@/db/bulk";
import type { Micros } from "@/db/micros";
import { invoices } from "@/db/schema/invoices";
import type { Endpoint } from "@/db/schema/outbox";
import type { Payment } from "@/db/schema/payments";
import { wallets } from "@/db/schema/wallets";
import { readAllocations } from "@/lib/books/payments/allocations";
import type { Context } from "@/lib/kernel/context";
import type { MessageView } from "@/lib/registers/outbox/messages/view";

export interface Matter {
  paymentId: string;
  type: string;
  subject: { kind: "payment" | "invoice" | "wallet"; id: string; reference: string | null };
  /** The source by which endpoints choose the subject's messages. */
  sourceId: number | null;
  /** What the payment gave to the wallet. */
  credit?: Micros;
}

export interface Telling extends Matter {
  endpoint: Pick<Endpoint, "id" | "name" | "format" | "createdAt">;
  /** `not_taken`: the endpoint has chosen other types or sources, or its handler heard from the provider directly. */
  state: MessageView["state"] | "never_sent" | "not_taken";
  message?: MessageView;
  /** Why a handler has not been told of what no notification brought. */
  cause?: string | null;
}

/** A payment that is paid needs no `payment.pending`: only the message of its present status matters. */
function ownMatters({ id, sourceId, reference, status, refunded, disputed }: Payment): Matter[] {
  const news = [status, refunded > 0n && "refunded", disputed > 0n && "disputed"];
  const subject = { kind: "payment", id, reference } as const;
  return news.flatMap((word) => (word ? { paymentId: id, type: `payment.${word}`, subject, sourceId } : []));
}

async function allocationMatters(ctx: Context, rows: Payment[]): Promise<Matter[]> {
  const allocated = rows.flatMap(({ id, allocated }) => (allocated > 0n ? id : []));
  const allocations = await readAllocations(ctx, allocated);
  if (allocations.length === 0) return [];
  const ids = allocations.map(({ invoiceId, walletId }) => invoiceId ?? walletId);
  const billed = await ctx.db.select().from(invoices).where(isAnyOf(invoices.id, ids));
  const credited = await ctx.db.select().from(wallets).where(isAnyOf(wallets.id, ids));
  return allocations.flatMap(({ paymentId, invoiceId, walletId, amount }): Matter[] => {
    const invoice = billed.find(({ id, status }) => id === invoiceId && (status === "paid" || status === "overpaid"));
    const record = invoice ?? credited.find(({ id }) => id === walletId);
    if (!paymentId || !record) return [];
    const { id, reference, sourceId } = record;
    return invoice
      ? [{ paymentId, type: "invoice.paid", subject: { kind: "invoice", id, reference }, sourceId }]
      : [{ paymentId, type: "wallet.credited", subject: { kind: "wallet", id, reference }, sourceId, credit: amount }];
  });
}

export const mattersOf = async (ctx: Context, rows: Payment[]): Promise<Matter[]> => [
  ...rows.filter(({ mergedInto }) => !mergedInto).flatMap(ownMatters),
  ...(await allocationMatters(ctx, rows)),
];

import { toDecimal } from "@/db/micros";
import type { Payment } from "@/db/schema/payments";
import type { Source } from "@/db/schema/sources";
import { isBank } from "@/lib/providers/bank/bank";
import { accountsAtBank, type TransferDraft } from "@/lib/registers/ledger/post";
import type { MessageDraft } from "@/lib/registers/outbox/enqueue";
import { isHistory } from "./change";
import type { Derived, Line } from "./derive";
import { differenceOf } from "./difference";
import { partsOf } from "./in-brief";
import { showPayment } from "./view";

/** The row that the facts call for. A payment whose facts were all taken away, by a merge or a correction, is void. */
export function rowFor(payment: Payment, derived: Derived): Payment {
  const fees = [...derived.fees].filter(([, amount]) => amount !== 0n).sort(([a], [b]) => a.localeCompare(b));
  return {
    ...payment,
    status: derived.status ?? (payment.status && "canceled"),
    currency: derived.currency ?? payment.currency,
    amount: derived.status ? derived.amount : payment.amount,
    received: derived.received,
    refunded: derived.refunded,
    disputed: derived.disputed,
    tax: derived.tax,
    fees: fees.length > 0 ? Object.fromEntries(fees.map(([currency, amount]) => [currency, toDecimal(amount)])) : null,
    reference: derived.reference,
    email: derived.email,
    particulars: derived.particulars,
    parts: partsOf(derived.cases),
    walletReference: derived.walletReference,
    topUpKey: derived.topUpKey,
    shares: derived.shares,
    account: derived.account,
    createdAt: derived.createdAt === null ? payment.createdAt : new Date(derived.createdAt),
    paidAt: derived.paidAt === null ? null : new Date(derived.paidAt),
    dueBy: derived.dueBy === null ? null : new Date(derived.dueBy),
  };
}

const ANNOUNCED = [
  "externalId",
  "currency",
  "amount",
  "received",
  "refunded",
  "disputed",
  "reference",
  "mergedInto",
] as const;
const UNANNOUNCED = ["email", "walletReference", "topUpKey", "account", "tax"] as const;

const differ = (a: unknown, b: unknown): boolean => a !== b && JSON.stringify(a) !== JSON.stringify(b);

function announcements(
  before: Payment,
  after: Payment,
  statusAt: number,
  posted: Line[],
): { type: string; at: number }[] {
  if (!after.status) return [];
  const lastOf = (lines: Line[]) => lines.reduce((last, { at }) => Math.max(last, at), statusAt);
  const lastPosted = (kind: Line["kind"]) => lastOf(posted.filter((line) => line.kind === kind));
  const news = [];
  if (after.status !== before.status && !after.mergedInto) news.push({ type: `payment.${after.status}`, at: statusAt });
  if (after.refunded > before.refunded) news.push({ type: "payment.refunded", at: lastPosted("refund") });
  if (after.disputed > before.disputed) news.push({ type: "payment.disputed", at: lastPosted("dispute") });
  // An app may know its order only by the metadata, which a checkout can bring after the money.
  const isUpdated = () =>
    ANNOUNCED.some((field) => before[field] !== after[field]) ||
    (after.particulars?.metadata !== undefined && differ(before.particulars?.metadata, after.particulars.metadata));
  if (news.length === 0 && isUpdated()) news.push({ type: "payment.updated", at: lastOf(posted) });
  return news;
}

export interface State {
  payment: Payment;
  derived: Derived;
}

export interface Revision {
  payment: Payment;
  changed: boolean;
  /** A line for each transfer. */
  posted: Line[];
  transfers: TransferDraft[];
  messages: MessageDraft[];
}

/** Works out what follows from a change in a payment's facts. `next.payment` is the old row under its present ids. */
export function revise(source: Source, before: State, next: State, notificationId: string, now: Date): Revision {
  const row = rowFor(next.payment, next.derived);
  const posted = differenceOf(
    { payment: before.payment, lines: before.derived.lines },
    { payment: row, lines: next.derived.lines },
    now.getTime(),
  );
  const news = announcements(before.payment, row, next.derived.statusAt ?? now.getTime(), posted);
  // Particulars, such as the method, are stored too. A late repeat that adds only those is still a repeat.
  const learned =
    row.status !== null &&
    (UNANNOUNCED.some((field) => before.payment[field] !== row[field]) || differ(before.payment.shares, row.shares));
  const changed = news.length > 0 || posted.length > 0 || learned;
  if (!changed) return { payment: row, changed, posted, transfers: [], messages: [] };

  // Each message has a revision of its own, so that a receiver may drop any that is not newer than the last it saw.
  const first = row.revision + 1;
  const { mode, id: sourceId } = source;
  const transfers = posted.map(({ kind, currency, amount, at }, index) => ({
    key: `payment:${row.id}:${first}:${index}`,
    mode,
    sourceId,
    kind,
    currency,
    amount,
    effectiveAt: new Date(at),
    paymentId: row.id,
    notificationId,
    accounts: isBank(source) ? accountsAtBank(kind) : undefined,
  }));
  const messages = news.flatMap(({ type, at }, index) => {
    const revision = first + index;
    const data = () => showPayment({ ...row, revision }, source, "app");
    return isHistory(source, new Date(at)) ? [] : [{ mode, sourceId, type, subjectId: row.id, revision, data }];
  });
  return {
    payment: { ...row, revision: first + Math.max(news.length - 1, 0), updatedAt: now },
    changed,
    posted,
    transfers,
    messages,
  };
}

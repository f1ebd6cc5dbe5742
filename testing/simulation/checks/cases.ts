// Refunds, disputes and double payments are somebody's work for exactly as long as the books show them so.
import { cents, sum } from "../model/cents";
import type { BookedPart, BookedPayment } from "../replies";
import type { Books, Check, Finding } from "./books";

const DAY_MS = 86_400_000;

const keptOf = ({ received, refunded, disputed }: BookedPayment) =>
  Math.max(cents(received) - cents(refunded) - cents(disputed), 0);

/** A person may close one that is due, and may reopen one that they closed. What nobody has closed must be exact. */
function* expectWork(
  closedOnce: Set<string>,
  { exceptions }: Books,
  payment: BookedPayment,
  kind: string,
  [least, most]: [number, number],
): Iterable<Finding> {
  const own = exceptions.filter((one) => one.kind === kind && one.paymentId === payment.id);
  const byHand = own.filter(({ id }) => closedOnce.has(id)).length;
  const open = own.filter(({ id, status }) => status === "open" && !closedOnce.has(id)).length;
  const detail = `${payment.externalId} has ${open} open and ${byHand} closed by hand, where ${least} to ${most} are due.`;
  if (open + byHand < least) yield { kind: `${kind} is nobody's work`, detail };
  if (open > most) yield { kind: `${kind} is open for no cause`, detail };
}

export const checkCases: Check = async function* (world, books) {
  const { call, list } = world.as.admin;
  const refunds = await list<BookedPart>("/refunds", { source: world.slug });
  const disputes = await list<BookedPart>("/disputes", { source: world.slug });
  const loose: BookedPayment[] = [];
  for (const payment of books.payments) {
    const { allocated } = await call<{ allocated: string }>("GET", `/payments/${payment.id}`);
    if (payment.reference && payment.paidAt && keptOf(payment) > 0 && cents(allocated) === 0) loose.push(payment);
  }

  for (const payment of books.payments.filter(({ status }) => status === "paid")) {
    const expect = (kind: string, least: number, most = least) =>
      expectWork(world.accounts.closedOnce, books, payment, kind, [least, most]);
    const own = (parts: BookedPart[]) => parts.filter(({ paymentId }) => paymentId === payment.id);
    const moved = (parts: BookedPart[]) => sum(own(parts), (part) => (part.moved ? cents(part.amount) : 0));
    if (moved(refunds) !== cents(payment.refunded) || moved(disputes) !== cents(payment.disputed))
      yield {
        kind: "the lists of refunds and disputes do not add up",
        detail: `${payment.externalId} has ${payment.refunded} refunded and ${payment.disputed} disputed.`,
      };

    yield* expect("dispute", own(disputes).filter(({ status }) => /needs_response|withheld/.test(status)).length);

    // With other refunds beside it, one of those may have made it good.
    const failed = keptOf(payment) > 0 ? own(refunds).filter(({ status }) => status === "failed").length : 0;
    yield* expect("refund_failed", own(refunds).length === 1 ? failed : 0, failed);

    const sinceOf = (other: BookedPayment) => Date.parse(payment.paidAt ?? "") - Date.parse(other.paidAt ?? "");
    const repeats = (other: BookedPayment) =>
      other.reference === payment.reference &&
      other.received === payment.received &&
      sinceOf(other) <= DAY_MS &&
      (sinceOf(other) > 0 || (sinceOf(other) === 0 && other.id < payment.id));
    yield* expect("paid_twice", Number(loose.includes(payment) && loose.some(repeats)));
  }
};

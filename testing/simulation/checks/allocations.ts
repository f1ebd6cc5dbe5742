// Invoices and wallets hold exactly what the booked payments and the standing decisions give them. Whether the
// payments themselves are right is the source's check.
import { TICKS } from "../model/calendar";
import { cents, decimal, sum } from "../model/cents";
import { nameIn } from "../model/truth";
import type { BookedPayment } from "../replies";
import type { World } from "../world";
import { debited, ownedUp, type Books, type Check, type Finding } from "./books";

/** A payment that is known only from an official record may lack its reference, and then lacks its wallet too. */
function namedBy(world: World, { externalId, reference }: BookedPayment) {
  const own = world.events.filter(({ payment, part }) => payment.name === nameIn(externalId) && !part);
  const payment = own[0]?.payment;
  const wasNotified = !externalId.startsWith("ch_") && own.some(({ name }) => world.accounts.delivered.has(name));
  return wasNotified || reference !== null ? { invoice: payment?.invoice, wallet: payment?.wallet } : {};
}

function shareOut(world: World, { payments, exceptions }: Books) {
  return payments.map((payment) => {
    const kept = Math.max(cents(payment.received) - cents(payment.refunded) - cents(payment.disputed), 0);
    const named = namedBy(world, payment);
    // Whoever closed its exception may have credited the wallet by hand, so from then on it needs a decision.
    const isHeldBack = exceptions.some(
      ({ id, kind, paymentId }) =>
        kind === "wallet_not_credited" && paymentId === payment.id && world.accounts.closedOnce.has(id),
    );
    const heirs = isHeldBack ? { invoice: named.invoice } : named;
    return { payment, named, ...world.accounts.share(nameIn(payment.externalId) ?? "", kept, payment.currency, heirs) };
  });
}

const givenTo = (id: string, shared: ReturnType<typeof shareOut>) => sum(shared, ({ shares }) => shares.get(id) ?? 0);

function* expectSame(kind: string, what: string, actual: number, expected: number): Iterable<Finding> {
  if (actual !== expected)
    yield { kind, detail: `${what}: ${decimal(actual)}, where it should be ${decimal(expected)}.` };
}

/** An open exception names exactly the difference. An accepted one may stand in for it. */
function* expectOwnedUp(world: World, exceptions: Books["exceptions"], kind: string, name: string, difference: number) {
  const own = exceptions.filter((exception) => exception.kind === kind);
  const owned = sum(own, (exception) =>
    exception.status === "open" || difference > 0 ? ownedUp(world, exception) : 0,
  );
  yield* expectSame(`${kind} does not name the difference`, `The amount at risk on ${name}`, owned, difference);
}

export const checkInvoices: Check = function* (world, books) {
  const shared = shareOut(world, books);
  for (const { id, name, amount, dueAt = Infinity, canceled } of world.accounts.invoices) {
    const invoice = books.invoices.get(id);
    if (!invoice) continue;
    const [paid, writtenOff, kept] = [cents(invoice.paid), cents(invoice.writtenOff), cents(invoice.kept)];
    yield* expectSame("an invoice has the wrong money", `Paid on ${name}`, paid, givenTo(id, shared));
    const settled = -debited(invoice.transfers, "invoices_settled");
    yield* expectSame(
      "an invoice and its transfers differ",
      `The transfers of ${name}`,
      settled,
      paid + writtenOff - kept,
    );

    const [shortfall, excess] = [canceled ? 0 : Math.max(amount - paid, 0), Math.max(paid - amount, 0)];
    const detail = `${name} asks ${decimal(amount)} and is ${invoice.status}, with ${invoice.paid} paid, ${invoice.writtenOff} written off and ${invoice.kept} kept.`;
    if (writtenOff > shortfall || kept > excess)
      yield { kind: "an invoice's adjustment exceeds its difference", detail };
    if (writtenOff + kept > world.accounts.adjustedAtMost([id]))
      yield { kind: "more is adjusted than people decided", detail };

    const [owed, surplus] = [shortfall - writtenOff, excess - kept];
    const unpaid = owed <= 0 ? "written_off" : paid > 0 ? "partly_paid" : "open";
    const status = canceled ? "canceled" : paid < amount ? unpaid : surplus > 0 ? "overpaid" : "paid";
    if (invoice.status !== status) yield { kind: "an invoice has the wrong status", detail };

    const exceptions = books.exceptions.filter(({ invoiceId }) => invoiceId === id);
    yield* expectOwnedUp(world, exceptions, "invoice_overpaid", name, surplus);
    yield* expectOwnedUp(world, exceptions, "invoice_short", name, dueAt <= TICKS.last ? owed : 0);
  }
};

export const checkWallets: Check = function* (world, books) {
  const shared = shareOut(world, books);
  for (const { id, name, byHand } of world.accounts.wallets)
    yield* expectSame(
      "a wallet has the wrong money",
      `The balance of ${name}`,
      books.balances.get(id) ?? 0,
      byHand + givenTo(id, shared),
    );

  for (const { payment, named, left } of shared) {
    const exceptions = books.exceptions.filter(({ paymentId }) => paymentId === payment.id);
    const invoice = world.invoice(named.invoice);
    yield* expectOwnedUp(world, exceptions, "wallet_not_credited", payment.externalId, named.wallet ? left : 0);
    yield* expectOwnedUp(
      world,
      exceptions,
      "invoice_currency",
      payment.externalId,
      invoice && !invoice.canceled ? left : 0,
    );
  }
};

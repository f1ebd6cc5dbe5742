// What a payment that carries a top-up's key means for that top-up. Only confirmed funds credit it, and only once.
import type { Micros } from "@/db/micros";
import type { Payment } from "@/db/schema/payments";
import type { TopUp } from "@/db/schema/wallets-top-ups";
import type { PaymentChange } from "@/lib/books/payments/change";
import { spellAmount } from "@/lib/kernel/money/amount";
import { addEntry, raise, show, tell, type LockedWallet } from "../locked/locked-wallet";
import { NOTHING_HEARD } from "./open";
import { addStep, isOpen, settle, update, verify, withdraw } from "./state";

function surprise(
  locked: LockedWallet,
  payment: Payment,
  fault: string,
  cause: string,
  amount = payment.received,
): void {
  const { id: paymentId, sourceId, currency } = payment;
  raise(locked, { kind: "top_up_surprise", fault, cause, paymentId, sourceId, currency, amount }, paymentId);
}

/** Makes a row for a top-up that the processor charged and this database does not know. */
export function recoverTopUp(locked: LockedWallet, key: string, payment: Payment): TopUp {
  const { wallet } = locked;
  const topUp: TopUp = {
    ...NOTHING_HEARD,
    id: key,
    walletId: wallet.id,
    sourceId: payment.sourceId,
    simulated: false,
    status: "verified",
    amount: payment.received,
    currency: wallet.currency,
    customer: "",
    paymentMethod: "",
    parameters: {},
    cause: "recovered",
    entrySequence: null,
    refusedAmount: null,
    available: 0n,
    upcoming: 0n,
    floor: 0n,
    target: 0n,
    nextTryAt: locked.now,
    openedAt: payment.createdAt,
  };
  locked.newTopUps.push(topUp);
  const cause = `Top-up ${key} was charged, but is not on record here, as happens after an older backup is restored. Its money was credited to wallet ${wallet.reference}.`;
  surprise(locked, payment, "A top-up that was not on record", cause);
  return topUp;
}

function followUnpaid(locked: LockedWallet, topUp: TopUp, payment: Payment): void {
  if (topUp.paymentId === null) update(locked, topUp, { paymentId: payment.id });
  if (!isOpen(topUp) || topUp.paymentId !== payment.id) return;
  update(locked, topUp, { externalId: payment.externalId });
  const failed = payment.status !== "pending" && payment.status !== "authorized";
  if (failed && !topUp.failing) update(locked, topUp, { failing: true, nextTryAt: locked.now });
  if (payment.status === "authorized") verify(locked, topUp);
}

function whyNotCredited(topUp: TopUp, payment: Payment): string | undefined {
  if (payment.sourceId !== topUp.sourceId) return "came through another source";
  if (payment.currency !== topUp.currency) return "is in another currency";
  return topUp.credited !== null && topUp.paymentId !== payment.id ? "is a second one for it" : undefined;
}

interface Standing {
  /** What the payment has given so far, by wallet. The first credit is added to it. */
  booked: Map<string, Micros>;
  /** What no person has placed of it. */
  undecided: Micros;
  /** The wallet's open top-up. */
  open: TopUp | undefined;
}

/** Makes the first credit if it is due, and says whether the payment's money is the wallet's. */
export function creditTopUp(
  locked: LockedWallet,
  topUp: TopUp,
  change: PaymentChange,
  { booked, undecided, open }: Standing,
): boolean {
  const { after: payment, notificationId } = change;
  const spell = (amount: bigint) => spellAmount(amount, topUp.currency);
  const objection = whyNotCredited(topUp, payment);
  if (payment.received === 0n) {
    if (!objection) followUnpaid(locked, topUp, payment);
    return false;
  }
  if (objection) {
    const cause = `Payment ${payment.externalId} carries the key of top-up ${topUp.id}, but ${objection}. It is booked, and was not credited to wallet ${locked.wallet.reference}.`;
    if (undecided > 0n) surprise(locked, payment, `A top-up's payment that ${objection}`, cause, undecided);
    else
      locked.effects.healed.push({
        key: `top_up_surprise:${payment.id}`,
        because: "The payment was given back, or finance placed it.",
      });
    return false;
  }
  if (topUp.credited !== null) return true;

  // All that was received is credited, and a refund that came first is then taken back, as in any other order.
  const amount = payment.received;
  const paymentId = payment.id;
  update(locked, topUp, { credited: amount, paymentId, externalId: payment.externalId });
  const transfer = { key: `top_up:${topUp.id}`, sourceId: payment.sourceId, paymentId, notificationId };
  // A record that named only the wallet, or a person, may have brought the money before the key was known.
  const isNewMoney = !booked.has(topUp.walletId);
  if (isNewMoney) {
    addEntry(locked, { kind: "top_up", amount, topUpKey: topUp.id, paymentId }, transfer);
    booked.set(topUp.walletId, amount);
  }

  if (isOpen(topUp)) {
    settle(locked, topUp, isNewMoney);
    if (amount !== topUp.amount) {
      const cause = `Top-up ${topUp.id} asked for ${spell(topUp.amount)}, but ${spell(amount)} came. What came was credited.`;
      surprise(locked, payment, "A top-up of another amount", cause);
    }
  } else {
    addStep(locked, topUp, "credited", `${spell(amount)} arrived anyway, and was credited under this key.`);
    if (isNewMoney) tell(locked, "wallet.credited", { amount: show(locked, amount), paymentId, key: topUp.id });
    const cause = `${spell(amount)} came for top-up ${topUp.id} after it was declined, and was credited to wallet ${locked.wallet.reference}.`;
    surprise(locked, payment, "Money came after a decline", cause);
  }
  if (open !== topUp) withdraw(locked, open, "the money of an earlier top-up arrived.");
  return true;
}

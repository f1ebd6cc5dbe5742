// Whether a payment that names a wallet, and is no top-up's, may credit it.
import type { Micros } from "@/db/micros";
import type { Decision } from "@/db/schema/decisions";
import type { Wallet } from "@/db/schema/wallets";
import { isHistory, type PaymentChange } from "@/lib/books/payments/change";
import type { Effects } from "@/lib/registers/effects/effects";

export const namesWallet = ({ source, after }: PaymentChange): boolean =>
  after.walletReference !== null && after.received > 0n && !isHistory(source, after.paidAt ?? after.createdAt);

const closedByHand = ({ kind, exceptionKind }: Decision): boolean =>
  kind === "acceptance" && exceptionKind === "wallet_not_credited";

export function objectionOf(wallet: Wallet | undefined, { after }: PaymentChange, decisions: Decision[]) {
  if (!wallet) return "does not exist in the source's mode";
  if (wallet.currency !== after.currency) return "holds another currency";
  if (wallet.imported && after.paidAt !== null && after.paidAt < wallet.createdAt)
    return "was imported later, so its opening balance may include this money";
  // Reopening the exception does not undo whatever that person did about the money.
  return decisions.some(closedByHand) ? "may have been credited by hand, since a person closed this before" : undefined;
}

/**
 * Gives the id of the named wallet if the payment's undecided money may go there, and raises or heals the exception
 * that says why not. `named` is absent where the payment is a top-up's.
 */
export function vetNamedWallet(
  named: { wallet: Wallet | undefined } | undefined,
  change: PaymentChange,
  amount: Micros,
  decisions: Decision[],
  effects: Effects,
): string | undefined {
  const { source, before, after } = change;
  const applies = named !== undefined && namesWallet(change);
  const objection = applies ? objectionOf(named.wallet, change, decisions) : undefined;
  const key = () => `wallet_not_credited:${after.id}`;
  if (objection && amount > 0n) {
    if (decisions.some((decision) => closedByHand(decision) && decision.standing === amount)) return undefined;
    effects.raised.push({
      key: key(),
      kind: "wallet_not_credited",
      fault: `The wallet ${objection}`,
      cause: `Payment ${after.externalId} is booked, but was not credited: the wallet that it names, ${after.walletReference}, ${objection}.`,
      amount,
      currency: after.currency,
      sourceId: source.id,
      paymentId: after.id,
      walletId: named?.wallet?.id,
    });
  } else if (before?.walletReference && before.received > 0n) {
    const because = amount > 0n ? "The wallet was credited." : "The payment was given back, or finance placed it.";
    effects.healed.push({ key: key(), because });
  }
  return applies && !objection ? named.wallet?.id : undefined;
}

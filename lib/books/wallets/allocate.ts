// Gives payments to wallets and takes them back. Notifications, lookups and reconciliation all come through here.
import { or } from "drizzle-orm";
import { isAnyOf } from "@/db/bulk";
import type { Payment } from "@/db/schema/payments";
import { wallets, type Wallet } from "@/db/schema/wallets";
import { topUps, type TopUp } from "@/db/schema/wallets-top-ups";
import { isHistory, keptBeforeTax, keptOf, type PaymentChange } from "@/lib/books/payments/change";
import type { Transaction } from "@/lib/kernel/context";
import { wake } from "@/lib/kernel/duty";
import { spellAmount } from "@/lib/kernel/money/amount";
import type { Effects } from "@/lib/registers/effects/effects";
import { lockTopUps } from "./lock-top-ups";
import { addEntry, heal, lockWallets, raise, show, tell, type LockedWallet } from "./locked/locked-wallet";
import { saveWallets } from "./save";
import { creditTopUp, recoverTopUp } from "./top-ups/credit";
import { pause, TOP_UP_DUTY, update, withdraw } from "./top-ups/state";
import { asUuid } from "./top-ups/uuid";

type TopUps = Map<string | null | undefined, TopUp>;

/** Finds each payment's wallet: the one it has credited, else its top-up's, else the one it names. */
async function findWallets(
  tx: Transaction,
  changes: PaymentChange[],
): Promise<(change: PaymentChange) => string | undefined> {
  const keys = changes.flatMap(({ after }) => asUuid(after.topUpKey) ?? []);
  const names = changes.flatMap(({ after }) => after.walletReference ?? []);
  const known = await tx.db
    .select({ id: topUps.id, walletId: topUps.walletId })
    .from(topUps)
    .where(isAnyOf(topUps.id, keys));
  const named = await tx.db
    .select({ id: wallets.id, reference: wallets.reference, mode: wallets.mode })
    .from(wallets)
    .where(or(isAnyOf(wallets.reference, names), isAnyOf(wallets.id, names.map(asUuid))));
  const byKey = new Map<string | undefined, string>(known.map(({ id, walletId }) => [id, walletId]));
  const byName = new Map([
    ...named.map(({ id, reference, mode }) => [`${mode} ${reference}`, id] as const),
    ...named.map(({ id, mode }) => [`${mode} ${id}`, id] as const),
  ]);
  return ({ source, after }) =>
    after.walletId ?? byKey.get(asUuid(after.topUpKey)) ?? byName.get(`${source.mode} ${after.walletReference}`);
}

function objectionOf(wallet: Wallet | undefined, payment: Payment): string | undefined {
  if (!wallet) return "does not exist in the source's mode";
  if (wallet.currency !== payment.currency) return "holds another currency";
  const paidEarlier = payment.paidAt !== null && payment.paidAt < wallet.createdAt;
  return wallet.imported && paidEarlier
    ? "was imported later, so its opening balance may include this money"
    : undefined;
}

/** Gives whether a payment that only names a wallet may credit it, and raises or heals the exception that says so. */
function vetNamedWallet(
  locked: LockedWallet | undefined,
  { source, before, after }: PaymentChange,
  effects: Effects,
): boolean {
  if (after.walletReference === null || after.received === 0n || isHistory(source, after.paidAt ?? after.createdAt))
    return false;
  const key = `wallet_not_credited:${after.id}`;
  const objection = objectionOf(locked?.wallet, after);
  const amount = keptOf(after);
  if (objection && amount > 0n) {
    effects.raised.push({
      key,
      kind: "wallet_not_credited",
      fault: `The wallet ${objection}`,
      cause: `Payment ${after.externalId} is booked, but was not credited: the wallet that it names, ${after.walletReference}, ${objection}.`,
      amount,
      currency: after.currency,
      sourceId: source.id,
      paymentId: after.id,
      walletId: locked?.wallet.id,
    });
  } else if (before?.walletReference) {
    effects.healed.push({ key, because: objection ? "The payment was given back." : "The wallet was credited." });
  }
  return !objection;
}

/** Brings the allocation to what is kept of the payment, even if that takes the wallet below zero. */
function follow(locked: LockedWallet, { before, after, notificationId }: PaymentChange, known: TopUps): void {
  const { wallet } = locked;
  const paymentId = after.id;
  const kept = after.currency === wallet.currency ? keptBeforeTax(after) : 0n;
  // Until it has a wallet, what is allocated is an invoice's, which gives it up.
  const amount = kept - (after.walletId ? after.allocated : 0n);
  Object.assign(after, { walletId: wallet.id, allocated: kept });
  if (amount === 0n) return;

  const topUp = known.get(asUuid(after.topUpKey));
  const key = topUp?.id ?? null;
  const reason = `Payment ${after.externalId}`;
  addEntry(
    locked,
    { kind: amount > 0n ? "payment" : "take_back", amount, paymentId, topUpKey: key, reason },
    { key: `wallet_allocation:${paymentId}:${after.revision}`, sourceId: after.sourceId, paymentId, notificationId },
  );
  if (amount > 0n) {
    tell(locked, "wallet.credited", { amount: show(locked, amount), paymentId, key });
    if (before?.walletId && keptOf(after) === after.received)
      heal(locked, "wallet_taken_back", "The money came back.", paymentId);
    return;
  }
  tell(locked, "wallet.taken_back", { amount: show(locked, -amount), paymentId, key });
  if (after.mergedInto) return;

  // Charging the card again would answer a chargeback with another charge.
  const disputed = after.disputed > 0n && topUp !== undefined;
  if (disputed) {
    pause(locked, "disputed", null);
    withdraw(locked, known.get(wallet.openTopUpKey), "an earlier top-up is disputed.");
  }
  const spell = (value: bigint) => spellAmount(value, wallet.currency);
  raise(
    locked,
    {
      kind: "wallet_taken_back",
      fault: after.disputed > 0n ? "Its payment was disputed" : "Its payment was refunded",
      cause: `${spell(-amount)} of payment ${after.externalId} was refunded or disputed, and taken back from wallet ${wallet.reference}. That left its balance at ${spell(wallet.balance)}.${disputed ? " Its top-ups are paused until a person resumes them." : ""}`,
      amount: after.received > kept && !after.tax ? after.received - kept : -amount,
      paymentId,
      sourceId: after.sourceId,
    },
    paymentId,
  );
}

/** Makes a top-up's first credit if it is due, and gives whether the payment's money is the wallet's from now on. */
function claimForWallet(
  locked: LockedWallet | undefined,
  change: PaymentChange,
  known: TopUps,
  effects: Effects,
): boolean {
  const { after } = change;
  const key = asUuid(after.topUpKey);
  let topUp = known.get(key);
  if (after.walletId && (topUp?.walletId !== after.walletId || topUp.credited !== null)) return true;
  if (!topUp && !vetNamedWallet(locked, change, effects)) return false;
  if (!locked || !key) return true;
  topUp ??= recoverTopUp(locked, key, after);
  known.set(key, topUp);
  return creditTopUp(locked, topUp, change, known.get(locked.wallet.openTopUpKey)) || after.walletId !== null;
}

export async function allocateToWallets(tx: Transaction, all: PaymentChange[], effects: Effects): Promise<void> {
  const changes = all.filter(({ after }) => after.walletId ?? after.walletReference ?? after.topUpKey);
  if (changes.length === 0) return;
  const walletOf = await findWallets(tx, changes);
  const allLocked = await lockWallets(
    tx,
    changes.flatMap((change) => walletOf(change) ?? []),
    effects,
  );
  const known: TopUps = await lockTopUps(tx, [
    ...changes.map(({ after }) => asUuid(after.topUpKey) ?? null),
    ...[...allLocked.values()].map(({ wallet }) => wallet.openTopUpKey),
  ]);

  for (const change of changes) {
    const locked = allLocked.get(walletOf(change) ?? "");
    const { id, mergedInto } = change.after;
    const earlier = mergedInto ? known.get(asUuid(change.before?.topUpKey ?? null)) : undefined;
    if (locked && earlier?.paymentId === id) update(locked, earlier, { paymentId: mergedInto });
    if (claimForWallet(locked, change, known, effects) && locked) follow(locked, change, known);
  }
  await saveWallets(tx, [...allLocked.values()]);
  if ([...known.values()].some(({ failing, nextTryAt }) => failing && nextTryAt)) wake(tx, TOP_UP_DUTY);
}

// Gives payments to wallets and takes them back. Notifications, lookups and reconciliation all come through here.
import { or } from "drizzle-orm";
import { isAnyOf } from "@/db/bulk";
import type { Micros } from "@/db/micros";
import type { Decision } from "@/db/schema/decisions";
import { wallets, type Wallet } from "@/db/schema/wallets";
import { topUps, type TopUp } from "@/db/schema/wallets-top-ups";
import { beforeTax, keptOf, type PaymentChange } from "@/lib/books/payments/change";
import type { Transaction } from "@/lib/kernel/context";
import { wake } from "@/lib/kernel/duty";
import { spellAmount } from "@/lib/kernel/money/amount";
import { found } from "@/lib/kernel/refusal";
import type { Effects } from "@/lib/registers/effects/effects";
import { lockTopUps } from "./lock-top-ups";
import { addEntry, heal, lockWallets, raise, show, tell, type LockedWallet } from "./locked/locked-wallet";
import { namesWallet, objectionOf } from "./named";
import { saveWallets } from "./save";
import { creditTopUp, recoverTopUp } from "./top-ups/credit";
import { pause, TOP_UP_DUTY, update, withdraw } from "./top-ups/state";
import { asUuid } from "./top-ups/uuid";

/** Locked wallets and top-ups in memory, to which a batch of payments gives money. */
export interface PayableWallets {
  byId: Map<string | undefined, LockedWallet>;
  topUps: Map<string | null | undefined, TopUp>;
  /** The wallet that a payment names, if that exists. Gives nothing for a payment that carries a known top-up's key. */
  namedBy(change: PaymentChange): { wallet: Wallet | undefined } | undefined;
  save(): Promise<void>;
}

async function findWallets(tx: Transaction, keys: string[], names: string[]) {
  if (keys.length + names.length === 0) return { ofTopUps: [], named: [] };
  const ofTopUps = await tx.db.select({ id: topUps.walletId }).from(topUps).where(isAnyOf(topUps.id, keys));
  const named = await tx.db
    .select({ id: wallets.id, reference: wallets.reference, mode: wallets.mode })
    .from(wallets)
    .where(or(isAnyOf(wallets.reference, names), isAnyOf(wallets.id, names.map(asUuid))));
  return { ofTopUps, named };
}

/** Locks the wallets and top-ups that the payments name, and the wallets given. With none, it costs no query. */
export async function lockWalletsOf(
  tx: Transaction,
  changes: PaymentChange[],
  walletIds: string[],
  effects: Effects,
): Promise<PayableWallets> {
  const keys = changes.flatMap(({ after }) => asUuid(after.topUpKey) ?? []);
  const names = changes.flatMap(({ after }) => after.walletReference ?? []);
  const { ofTopUps, named } = await findWallets(tx, keys, names);
  const ids = [...walletIds, ...[...ofTopUps, ...named].map(({ id }) => id)];
  const byId: PayableWallets["byId"] =
    ids.length > 0 ? await lockWallets(tx, ids, effects) : new Map<string, LockedWallet>();
  const allLocked = [...byId.values()];
  const known: PayableWallets["topUps"] = await lockTopUps(tx, [
    ...keys,
    ...allLocked.map(({ wallet }) => wallet.openTopUpKey),
  ]);
  const byName = new Map([
    ...named.map(({ id, reference, mode }) => [`${mode} ${reference}`, id] as const),
    ...named.map(({ id, mode }) => [`${mode} ${id}`, id] as const),
  ]);
  return {
    byId,
    topUps: known,
    namedBy: ({ source, after }) =>
      after.walletReference === null || known.has(asUuid(after.topUpKey))
        ? undefined
        : { wallet: byId.get(byName.get(`${source.mode} ${after.walletReference}`))?.wallet },
    async save() {
      if (allLocked.length === 0) return;
      await saveWallets(tx, allLocked);
      if ([...known.values()].some(({ failing, nextTryAt }) => failing && nextTryAt)) wake(tx, TOP_UP_DUTY);
    },
  };
}

/** A payment that names a wallet and carries a key which is not on record was a top-up all the same. */
function recoverUnknown(payable: PayableWallets, key: string, change: PaymentChange, decisions: Decision[]) {
  const wallet = payable.namedBy(change)?.wallet;
  const locked = payable.byId.get(wallet?.id);
  if (!locked || !namesWallet(change) || objectionOf(wallet, change, decisions)) return;
  payable.topUps.set(key, recoverTopUp(locked, key, change.after));
}

/**
 * Gives the wallet's id if the payment is a top-up's own. It makes that top-up's first credit if it is due, and adds
 * that to `booked`, the payment's allocations by wallet.
 */
export function claimForTopUp(
  payable: PayableWallets,
  change: PaymentChange,
  booked: Map<string, Micros>,
  undecided: Micros,
  decisions: Decision[],
): string | undefined {
  const { before, after } = change;
  const earlier = after.mergedInto && before ? payable.topUps.get(asUuid(before.topUpKey)) : undefined;
  const ofEarlier = payable.byId.get(earlier?.walletId);
  if (ofEarlier && earlier?.paymentId === after.id) update(ofEarlier, earlier, { paymentId: after.mergedInto });

  const key = asUuid(after.topUpKey);
  if (!key) return undefined;
  if (!payable.topUps.has(key)) recoverUnknown(payable, key, change, decisions);
  const topUp = payable.topUps.get(key);
  const locked = payable.byId.get(topUp?.walletId);
  if (!topUp || !locked) return undefined;
  const open = payable.topUps.get(locked.wallet.openTopUpKey);
  return creditTopUp(locked, topUp, change, { booked, undecided, open }) ? topUp.walletId : undefined;
}

/** Tells a person of money that the customer got back after it had been credited. */
function reportTakenBack(payable: PayableWallets, locked: LockedWallet, { after }: PaymentChange, amount: Micros) {
  const { wallet } = locked;
  // Charging the card again would answer a chargeback with another charge.
  const disputed = after.disputed > 0n && payable.topUps.has(asUuid(after.topUpKey));
  if (disputed) {
    pause(locked, "disputed", null);
    withdraw(locked, payable.topUps.get(wallet.openTopUpKey), "an earlier top-up is disputed.");
  }
  const spell = (value: bigint) => spellAmount(value, wallet.currency);
  const givenBack = after.received - keptOf(after);
  const what = givenBack > 0n ? "was refunded or disputed" : "no longer counts as received";
  const fault = after.disputed > 0n ? "Its payment was disputed" : "Its payment was refunded";
  raise(
    locked,
    {
      kind: "wallet_taken_back",
      fault: givenBack > 0n ? fault : "Its payment was corrected",
      cause: `${spell(amount)} of payment ${after.externalId} ${what}, and taken back from wallet ${wallet.reference}. That left its balance at ${spell(wallet.balance)}.${disputed ? " Its top-ups are paused until a person resumes them." : ""}`,
      amount: givenBack > 0n ? beforeTax(after, givenBack) : amount,
      paymentId: after.id,
      sourceId: after.sourceId,
    },
    after.id,
  );
}

/** A negative amount takes money back, even if that takes the wallet below zero. */
export function giveToWallet(payable: PayableWallets, walletId: string, change: PaymentChange, amount: Micros): void {
  const { before, after, notificationId } = change;
  const locked = found(payable.byId.get(walletId), "wallet");
  const paymentId = after.id;
  const topUp = payable.topUps.get(asUuid(after.topUpKey));
  const key = topUp?.walletId === walletId ? topUp.id : null;
  addEntry(
    locked,
    {
      kind: amount > 0n ? "payment" : "take_back",
      amount,
      paymentId,
      topUpKey: key,
      reason: `Payment ${after.externalId}`,
    },
    { sourceId: after.sourceId, paymentId, notificationId },
  );
  const kept = keptOf(after);
  if (amount > 0n) {
    tell(locked, "wallet.credited", { amount: show(locked, amount), paymentId, key });
    if (before?.walletId && kept === after.received)
      heal(locked, "wallet_taken_back", "The money came back.", paymentId);
    return;
  }
  tell(locked, "wallet.taken_back", { amount: show(locked, -amount), paymentId, key });
  // Money that only moves to another wallet, an invoice or the payment that took this one in is not lost.
  const shrank = kept < (before?.received ? keptOf(before) : after.received);
  if (shrank && !after.mergedInto) reportTakenBack(payable, locked, change, -amount);
}

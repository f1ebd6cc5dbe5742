// Gives payments to wallets and takes them back. Notifications, lookups and reconciliation all come through here.
import { or } from "drizzle-orm";
import { isAnyOf } from "@/db/bulk";
import type { Payment } from "@/db/schema/payments";
import { wallets, type Wallet } from "@/db/schema/wallets";
import { topUps, type TopUp } from "@/db/schema/wallets-top-ups";
import type { Context } from "@/lib/context";
import type { Effects } from "@/lib/effects";
import { spellAmount } from "@/lib/money/amount";
import { isHistory, keptOf, type PaymentChange } from "@/lib/payments/change";
import { creditTopUp, recoverTopUp } from "@/lib/top-ups/credit";
import { asUuid } from "@/lib/top-ups/uuid";
import { lockTopUps } from "@/lib/top-ups/lock";
import { pause, TOP_UP_DUTY, update, withdraw } from "@/lib/top-ups/state";
import { wake } from "@/lib/worker/duty";
import { addEntry, heal, lockBooks, raise, show, tell, type Book } from "./book";
import { saveBooks } from "./save";

type TopUps = Map<string | null | undefined, TopUp>;

/** Finds each payment's wallet: the one it has credited, else its top-up's, else the one it names. */
async function findWallets(
  tx: Context,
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

/** Says whether a payment that only names a wallet may credit it, and tells a person if it may not. */
function admit(book: Book | undefined, { source, before, after }: PaymentChange, effects: Effects): boolean {
  if (after.walletReference === null || after.received === 0n || isHistory(source, after.paidAt ?? after.createdAt))
    return false;
  const key = `wallet_not_credited:${after.id}`;
  const objection = objectionOf(book?.wallet, after);
  const amount = keptOf(after);
  if (objection && amount > 0n) {
    effects.raised.push({
      key,
      kind: "wallet_not_credited",
      fault: `The wallet ${objection}`,
      cause: `Payment ${after.externalId} is booked, but was not credited: the wallet that it names, ${after.walletReference}, ${objection}.`,
      ...{ amount, currency: after.currency, sourceId: source.id, paymentId: after.id, walletId: book?.wallet.id },
    });
  } else if (before?.walletReference) {
    effects.healed.push({ key, because: objection ? "The payment was given back." : "The wallet was credited." });
  }
  return !objection;
}

/** Brings the allocation to what is kept of the payment, even if that takes the wallet below zero. */
function follow(book: Book, { before, after, notificationId }: PaymentChange, known: TopUps): void {
  const { wallet } = book;
  const paymentId = after.id;
  const kept = after.currency === wallet.currency ? keptOf(after) : 0n;
  // Until it has a wallet, what is allocated is an invoice's, which gives it up.
  const amount = kept - (after.walletId ? after.allocated : 0n);
  Object.assign(after, { walletId: wallet.id, allocated: kept });
  if (amount === 0n) return;

  const topUp = known.get(asUuid(after.topUpKey));
  const key = topUp?.id ?? null;
  const reason = `Payment ${after.externalId}`;
  addEntry(
    book,
    { kind: amount > 0n ? "payment" : "take_back", amount, paymentId, topUpKey: key, reason },
    { key: `wallet_allocation:${paymentId}:${after.revision}`, sourceId: after.sourceId, paymentId, notificationId },
  );
  if (amount > 0n) {
    tell(book, "wallet.credited", { amount: show(book, amount), paymentId, key });
    if (before?.walletId && kept === after.received) heal(book, "wallet_taken_back", "The money came back.", paymentId);
    return;
  }
  tell(book, "wallet.taken_back", { amount: show(book, -amount), paymentId, key });
  if (after.mergedInto) return;

  // Charging the card again would answer a chargeback with another charge.
  const disputed = after.disputed > 0n && topUp !== undefined;
  if (disputed) {
    pause(book, "disputed", null);
    withdraw(book, known.get(wallet.openTopUpKey), "an earlier top-up is disputed.");
  }
  const spell = (value: bigint) => spellAmount(value, wallet.currency);
  raise(
    book,
    {
      kind: "wallet_taken_back",
      fault: after.disputed > 0n ? "Its payment was disputed" : "Its payment was refunded",
      cause: `${spell(-amount)} of payment ${after.externalId} was refunded or disputed, and taken back from wallet ${wallet.reference}. That left its balance at ${spell(wallet.balance)}.${disputed ? " Its top-ups are paused until a person resumes them." : ""}`,
      ...{ amount: after.received > kept ? after.received - kept : -amount, paymentId, sourceId: after.sourceId },
    },
    paymentId,
  );
}

function belongsToWallet(book: Book | undefined, change: PaymentChange, known: TopUps, effects: Effects): boolean {
  const { after } = change;
  const key = asUuid(after.topUpKey);
  let topUp = known.get(key);
  if (after.walletId && (topUp?.walletId !== after.walletId || topUp.credited !== null)) return true;
  if (!topUp && !admit(book, change, effects)) return false;
  if (!book || !key) return true;
  if (!topUp) known.set(key, (topUp = recoverTopUp(book, key, after)));
  return creditTopUp(book, topUp, change, known.get(book.wallet.openTopUpKey)) || after.walletId !== null;
}

export async function allocateToWallets(tx: Context, all: PaymentChange[], effects: Effects): Promise<void> {
  const changes = all.filter(({ after }) => after.walletId ?? after.walletReference ?? after.topUpKey);
  if (changes.length === 0) return;
  const walletOf = await findWallets(tx, changes);
  const books = await lockBooks(
    tx,
    changes.flatMap((change) => walletOf(change) ?? []),
    effects,
  );
  const known: TopUps = await lockTopUps(tx, [
    ...changes.map(({ after }) => asUuid(after.topUpKey) ?? null),
    ...[...books.values()].map(({ wallet }) => wallet.openTopUpKey),
  ]);

  for (const change of changes) {
    const book = books.get(walletOf(change) ?? "");
    const { id, mergedInto } = change.after;
    const earlier = mergedInto ? known.get(asUuid(change.before?.topUpKey ?? null)) : undefined;
    if (book && earlier?.paymentId === id) update(book, earlier, { paymentId: mergedInto });
    if (belongsToWallet(book, change, known, effects) && book) follow(book, change, known);
  }
  await saveBooks(tx, [...books.values()]);
  if ([...known.values()].some(({ failing, nextTryAt }) => failing && nextTryAt)) wake(tx, TOP_UP_DUTY);
}

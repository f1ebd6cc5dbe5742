// A locked wallet in memory. Verbs change it, and `saveWallets` writes what they did.
import { sql } from "drizzle-orm";
import { isAnyOf, selectMany } from "@/db/bulk";
import type { Micros } from "@/db/micros";
import type { TransferKind } from "@/db/schema/ledger";
import { wallets, type Entry, type EntryKind, type Hold, type Wallet } from "@/db/schema/wallets";
import type { TopUp, TopUpCause, TopUpStep } from "@/db/schema/wallets-top-ups";
import { dayOf } from "@/lib/kernel/calendar/days";
import type { Transaction } from "@/lib/kernel/context";
import { newId } from "@/lib/kernel/ids";
import { formatAmount } from "@/lib/kernel/money/amount";
import { Refusal } from "@/lib/kernel/refusal";
import type { Effects } from "@/lib/registers/effects/effects";
import type { ExceptionDraft } from "@/lib/registers/exceptions/raise";
import type { TransferDraft } from "@/lib/registers/ledger/post";
import { aboutWallet, type WalletMessageData, type WalletMessageType } from "./messages";

/** The moment at which a wallet came to need a top-up. Its amount follows from these figures. */
export interface Need {
  cause: TopUpCause;
  available: Micros;
  upcoming: Micros;
  entry?: Entry;
  refusedAmount?: Micros;
}

export interface LockedWallet {
  wallet: Wallet;
  readonly asLocked: Wallet;
  readonly now: Date;
  readonly today: string;
  readonly timeZone: string;
  readonly topUpsStopped: boolean;
  readonly effects: Effects;
  readonly entries: Entry[];
  readonly newHolds: Set<Hold>;
  readonly changedHolds: Set<Hold>;
  readonly newTopUps: TopUp[];
  readonly changedTopUps: Set<TopUp>;
  readonly steps: TopUpStep[];
  need?: Need;
  /** Asks for the recurring charges to be gone through before saving. */
  checkCharges?: boolean;
  /** Asks whether a top-up is needed, although nothing was spent. */
  recheck?: boolean;
}

const COMPANY_VALUES = {
  timeZone: "(select time_zone from company)",
  topUpsStopped: "(select top_ups_stopped from company)",
};

/** Locks wallets in order of id. Lock payments before this, and top-ups after. */
export async function lockWallets(
  tx: Transaction,
  ids: string[],
  effects: Effects,
): Promise<Map<string, LockedWallet>> {
  const rows = await selectMany<typeof wallets, Pick<LockedWallet, keyof typeof COMPANY_VALUES>>(
    tx.db,
    wallets,
    sql`where ${isAnyOf(wallets.id, [...new Set(ids)])} order by id for no key update`,
    COMPANY_VALUES,
  );
  const now = tx.now();
  const today = dayOf(now, rows[0]?.timeZone ?? "UTC");
  return new Map(
    rows.map(({ timeZone, topUpsStopped, ...wallet }) => [
      wallet.id,
      {
        wallet,
        asLocked: { ...wallet },
        now,
        today,
        timeZone,
        topUpsStopped,
        effects,
        entries: [],
        newHolds: new Set(),
        changedHolds: new Set(),
        newTopUps: [],
        changedTopUps: new Set(),
        steps: [],
      },
    ]),
  );
}

export const availableOf = ({ balance, held }: Pick<Wallet, "balance" | "held">): Micros => balance - held;

export function checkCurrency({ wallet }: LockedWallet, { currency }: { currency?: string }): void {
  if (currency !== undefined && currency !== wallet.currency)
    throw new Refusal(422, `currency: the wallet holds ${wallet.currency}, not ${currency}`);
}

const TRANSFER_KIND: Record<EntryKind, TransferKind | undefined> = {
  opening_balance: "opening_balance",
  credit: "granted_credit",
  payment: "wallet_allocation",
  top_up: "top_up",
  take_back: "wallet_allocation",
  debit: "usage",
  capture: "usage",
  recurring_charge: "recurring_charge",
  hold: undefined,
  release: undefined,
  expiry: undefined,
};

export type EntryDraft = Pick<Entry, "kind"> &
  Partial<Omit<Entry, "walletId" | "sequence" | "id" | "at" | "balance" | "held" | "crossedFloor">>;

/** Adds an entry and, if it moves the balance, its transfer. */
export function addEntry(locked: LockedWallet, draft: EntryDraft, transfer?: Partial<TransferDraft>): Entry {
  const { wallet, now } = locked;
  const { amount = 0n, heldChange = 0n } = draft;
  const availableBefore = availableOf(wallet);
  wallet.balance += amount;
  wallet.held += heldChange;
  // Another process's clock may be ahead. A statement is cut by time, so its entries must not go back.
  if (now > wallet.lastEntryAt) wallet.lastEntryAt = now;
  const entry: Entry = {
    walletId: wallet.id,
    sequence: ++wallet.lastSequence,
    id: newId(now),
    at: wallet.lastEntryAt,
    kind: draft.kind,
    amount,
    heldChange,
    balance: wallet.balance,
    held: wallet.held,
    crossedFloor: wallet.floor !== null && availableBefore > wallet.floor && availableOf(wallet) <= wallet.floor,
    idempotencyKey: draft.idempotencyKey ?? null,
    fingerprint: draft.fingerprint ?? null,
    reason: draft.reason ?? null,
    usageReference: draft.usageReference ?? null,
    holdId: draft.holdId ?? null,
    topUpKey: draft.topUpKey ?? null,
    paymentId: draft.paymentId ?? null,
    userId: draft.userId ?? null,
    apiKeyId: draft.apiKeyId ?? null,
  };
  locked.entries.push(entry);

  const kind = transfer?.kind ?? TRANSFER_KIND[entry.kind];
  if (kind) {
    locked.effects.transfers.push({
      id: entry.id,
      key: `wallet:${wallet.id}:${entry.sequence}`,
      kind,
      mode: wallet.mode,
      currency: wallet.currency,
      amount: kind === "usage" || kind === "recurring_charge" ? -amount : amount,
      effectiveAt: entry.at,
      walletId: wallet.id,
      ...transfer,
    });
  }
  if (entry.crossedFloor) tell(locked, "wallet.low_balance", { floor: show(locked, wallet.floor ?? 0n) });
  if (wallet.arrears > 0n && availableOf(wallet) > availableBefore) locked.checkCharges = true;
  return entry;
}

export const show = ({ wallet }: LockedWallet, amount: Micros): string => formatAmount(amount, wallet.currency);

/** Writes a message about the wallet, with its balance as of this moment. */
export function tell<Type extends WalletMessageType>(
  locked: LockedWallet,
  type: Type,
  details: WalletMessageData<Type>,
): void {
  const { wallet } = locked;
  const revision = ++wallet.revision;
  const data = { ...details, ...aboutWallet(wallet) };
  locked.effects.messages.push({
    type,
    mode: wallet.mode,
    sourceId: wallet.sourceId,
    subjectId: wallet.id,
    revision,
    data: () => data,
  });
}

/** Raises an exception on the wallet. Its key is the kind and `subject`: the wallet, unless another is given. */
export function raise(
  locked: LockedWallet,
  draft: Omit<ExceptionDraft, "key"> & { fault: string },
  subject = locked.wallet.id,
): void {
  const { id, mode, currency, sourceId } = locked.wallet;
  const key = `${draft.kind}:${subject}`;
  locked.effects.raised.push({
    key,
    walletId: id,
    mode,
    currency,
    sourceId,
    ...draft,
  });
}

export function heal(
  locked: LockedWallet,
  kind: ExceptionDraft["kind"],
  because: string,
  subject = locked.wallet.id,
): void {
  locked.effects.healed.push({ key: `${kind}:${subject}`, because });
}

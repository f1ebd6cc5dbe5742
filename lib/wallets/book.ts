// A locked wallet in memory. Verbs decide against it, and `saveBooks` writes what they did.
import { sql } from "drizzle-orm";
import { isAnyOf, selectMany } from "@/db/bulk";
import type { Micros } from "@/db/micros";
import type { TransferKind } from "@/db/schema/ledger";
import { wallets, type Entry, type EntryKind, type Hold, type Wallet } from "@/db/schema/wallets";
import type { TopUp, TopUpCause, TopUpStep } from "@/db/schema/wallets-top-ups";
import type { Context } from "@/lib/context";
import type { Effects } from "@/lib/effects";
import type { ExceptionDraft } from "@/lib/exceptions/raise";
import { newId } from "@/lib/ids";
import type { TransferDraft } from "@/lib/ledger/post";
import { formatAmount } from "@/lib/money/amount";
import { dayOf } from "@/lib/reconciliation/days";
import { Refusal } from "@/lib/refusal";
import type { WalletMessageData, WalletMessageType } from "./messages";

/** The moment at which a wallet came to need a top-up. Its amount follows from these figures. */
export interface Need {
  cause: TopUpCause;
  available: Micros;
  upcoming: Micros;
  entry?: Entry;
  refusedAmount?: Micros;
}

export interface Book {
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

/** Locks in order of id. Lock payments before this, and top-ups after. */
export async function lockBooks(tx: Context, ids: string[], effects: Effects): Promise<Map<string, Book>> {
  const rows = await selectMany<typeof wallets, Pick<Book, keyof typeof COMPANY_VALUES>>(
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

export function checkCurrency({ wallet }: Book, { currency }: { currency?: string }): void {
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
export function addEntry(book: Book, draft: EntryDraft, transfer?: Partial<TransferDraft>): Entry {
  const { wallet, now } = book;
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
  book.entries.push(entry);

  const kind = transfer?.kind ?? TRANSFER_KIND[entry.kind];
  if (kind) {
    book.effects.transfers.push({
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
  if (entry.crossedFloor) tell(book, "wallet.low_balance", { floor: show(book, wallet.floor ?? 0n) });
  if (wallet.arrears > 0n && availableOf(wallet) > availableBefore) book.checkCharges = true;
  return entry;
}

export const show = ({ wallet }: Book, amount: Micros): string => formatAmount(amount, wallet.currency);

/** Writes a message about the wallet, with its balance as of this moment. */
export function tell<Type extends WalletMessageType>(book: Book, type: Type, details: WalletMessageData<Type>): void {
  const { wallet } = book;
  const revision = ++wallet.revision;
  const data = {
    ...details,
    walletId: wallet.id,
    reference: wallet.reference,
    mode: wallet.mode,
    currency: wallet.currency,
    balance: show(book, wallet.balance),
    available: show(book, availableOf(wallet)),
    sequence: wallet.lastSequence,
    revision,
  };
  book.effects.messages.push({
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
  book: Book,
  draft: Omit<ExceptionDraft, "key"> & { fault: string },
  subject = book.wallet.id,
): void {
  const { id, mode, currency, sourceId } = book.wallet;
  const key = `${draft.kind}:${subject}`;
  book.effects.raised.push({
    key,
    walletId: id,
    mode,
    currency,
    sourceId,
    ...draft,
  });
}

export function heal(book: Book, kind: ExceptionDraft["kind"], because: string, subject = book.wallet.id): void {
  book.effects.healed.push({ key: `${kind}:${subject}`, because });
}

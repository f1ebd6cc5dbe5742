import { insertMany, updateMany } from "@/db/bulk";
import { pipelined } from "@/db/pipelined";
import { holds, walletEntries, wallets, type Wallet } from "@/db/schema/wallets";
import { topUps, topUpSteps } from "@/db/schema/wallets-top-ups";
import { transaction, type Context } from "@/lib/context";
import { noEffects, writeEffects, type Effects } from "@/lib/effects";
import { found } from "@/lib/refusal";
import { noteNeed } from "@/lib/top-ups/need";
import { openTopUp } from "@/lib/top-ups/open";
import { lockBooks, type Book } from "./book";
import { postRecurringCharges } from "./post-charges";

const SET_BY_ENTRIES = ["balance", "held", "lastSequence"];

function changedColumns(books: Book[]): Pick<Wallet, "id">[] {
  const names = new Set<keyof Wallet>();
  const changed = books.filter(({ wallet, asLocked }) => {
    const own = (Object.keys(wallet) as (keyof Wallet)[]).filter(
      (name) => wallet[name] !== asLocked[name] && !SET_BY_ENTRIES.includes(name),
    );
    for (const name of own) names.add(name);
    return own.length > 0;
  });
  return changed.map(({ wallet }) => ({
    ...Object.fromEntries([...names].map((name) => [name, wallet[name]])),
    id: wallet.id,
  }));
}

/** Posts the recurring charges and opens the top-ups that the changes call for. */
async function followUp(tx: Context, books: Book[]): Promise<void> {
  await postRecurringCharges(
    tx,
    books.filter((book) => book.checkCharges),
  );
  for (const book of books) {
    if (book.recheck) noteNeed(book, { cause: "recheck" });
    if (book.need) await openTopUp(tx, book, book.need);
  }
}

function writeRows({ db }: Context, books: Book[]): Promise<unknown> {
  const all = <Name extends "entries" | "newHolds" | "changedHolds" | "newTopUps" | "changedTopUps" | "steps">(
    name: Name,
  ) => books.flatMap((book) => [...book[name]]) as (Book[Name] extends Iterable<infer Row> ? Row : never)[];
  const closedHolds = all("changedHolds").map(({ id, status, captured }) => ({ id, status, captured }));
  return pipelined([
    insertMany(db, walletEntries, all("entries")),
    updateMany(db, wallets, changedColumns(books)),
    updateMany(db, holds, closedHolds),
    insertMany(db, holds, all("newHolds")),
    // One top-up closes before the next opens.
    updateMany(db, topUps, all("changedTopUps")),
    insertMany(db, topUps, all("newTopUps")),
    insertMany(db, topUpSteps, all("steps")),
  ]);
}

/** Writes the books and all that follows from their changes, except the effects. */
export async function saveBooks(tx: Context, books: Book[]): Promise<void> {
  await followUp(tx, books);
  await writeRows(tx, books);
}

export async function saveWithEffects(tx: Context, books: Book[], effects: Effects): Promise<void> {
  await followUp(tx, books);
  await pipelined([writeRows(tx, books), writeEffects(tx, effects)]);
}

type Change<Locked, Result> = (locked: Locked, tx: Context) => Result | Promise<Result>;

/** Locks the wallets, lets `change` work on them, and commits all that follows from it. */
export const changeWallets = <Result>(ctx: Context, ids: string[], change: Change<Map<string, Book>, Result>) =>
  transaction(ctx, async (tx) => {
    const effects = noEffects();
    const books = await lockBooks(tx, ids, effects);
    const result = await change(books, tx);
    await saveWithEffects(tx, [...books.values()], effects);
    return result;
  });

export const changeWallet = <Result>(ctx: Context, id: string, change: Change<Book, Result>) =>
  changeWallets(ctx, [id], (books, tx) => change(found(books.get(id), "wallet"), tx));

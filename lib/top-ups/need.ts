import { availableOf, type Book, type Need } from "@/lib/wallets/book";

/** Notes that the wallet needs a top-up, if it does. The first need in a commit is the one that counts. */
export function noteNeed(book: Book, why: Omit<Need, "available" | "upcoming">): void {
  const { topUpsOn, openTopUpKey, pausedBecause, floor, target, upcoming } = book.wallet;
  if (book.need || !topUpsOn || openTopUpKey || pausedBecause || floor === null || target === null) return;
  const available = availableOf(book.wallet);
  if (why.refusedAmount === undefined ? available - upcoming > floor : why.refusedAmount > target) return;
  const cause = why.cause !== "refused" && available > floor ? "look_ahead" : why.cause;
  book.need = { ...why, cause, available, upcoming };
}

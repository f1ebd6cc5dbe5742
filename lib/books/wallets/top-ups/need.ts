import { availableOf, type LockedWallet, type Need } from "../locked/locked-wallet";

/** Notes that the wallet needs a top-up, if it does. The first need in a commit is the one that counts. */
export function noteNeed(locked: LockedWallet, why: Omit<Need, "available" | "upcoming">): void {
  const { topUpsOn, openTopUpKey, pausedBecause, floor, target, upcoming } = locked.wallet;
  if (locked.need || !topUpsOn || openTopUpKey || pausedBecause || floor === null || target === null) return;
  const available = availableOf(locked.wallet);
  if (why.refusedAmount === undefined ? available - upcoming > floor : why.refusedAmount > target) return;
  const cause = why.cause !== "refused" && available > floor ? "look_ahead" : why.cause;
  locked.need = { ...why, cause, available, upcoming };
}

// The last statement states every gap anew, and so would hide one that something closed by mistake before it.
import { cents, decimal, sum } from "../model/cents";
import { figuresOf, nameIn, type Payment } from "../model/truth";
import type { World } from "../world";
import { ownedUp, type Check } from "./books";

/** A true statement has listed all that was lost of it, and no other refund or dispute could pass for that. */
function wasShown({ accounts, events, runs, truth }: World, { name, parts }: Payment): boolean {
  const lost = events.filter((event) => event.payment.name === name && accounts.lost.has(event.name));
  const listedUntil = Math.max(...runs.map(({ wholeAt = -1 }) => wholeAt));
  const hasLookAlikes = truth.provider !== "stripe" && new Set(parts.map(({ amount }) => amount)).size < parts.length;
  const isListed = lost.every(({ type, tick }) => type !== "ended" && tick <= listedUntil);
  return isListed && !accounts.misreported.has(name) && !hasLookAlikes;
}

/** For the time between the last notifications and the last statement. */
export const checkShown: Check = function* (world, books) {
  if (world.wasRemapped) return;
  for (const payment of world.truth.payments.filter((one) => wasShown(world, one))) {
    const { refunded, disputed } = figuresOf(payment);
    const booked = books.payments.filter(({ externalId }) => nameIn(externalId) === payment.name);
    const error = Math.abs(sum(booked, (one) => cents(one.refunded) + cents(one.disputed)) - refunded - disputed);
    const ids = books.gaps.flatMap((gap) => (nameIn(gap.externalId) === payment.name ? gap.exception.id : []));
    const isItsOwn = ({ id, kind }: { id: string; kind: string }) => ids.includes(id) || kind === "refund_unclear";
    const covered = sum(books.exceptions.filter(isItsOwn), (exception) => ownedUp(world, exception));
    if (error > covered + world.accounts.adjustedAtMost(ids))
      yield {
        kind: "a refund or dispute that a statement showed is no longer raised",
        detail: `What went back of ${payment.name} is wrong by ${decimal(error)}, and its gaps own up to ${decimal(covered)}.`,
      };
  }
};

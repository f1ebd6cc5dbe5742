import type { Micros } from "@/db/micros";
import type { Entry } from "@/db/schema/wallets";
import type { TopUp } from "@/db/schema/wallets-top-ups";
import { spellAmount } from "@/lib/kernel/money/amount";

/** Answers "why was this charged?" from the figures that were stored when it opened. */
export function explainTopUp(topUp: TopUp, entry: Entry | null): string {
  const spell = (amount: Micros) => spellAmount(amount, topUp.currency);
  const [available, floor] = [spell(topUp.available), spell(topUp.floor)];
  const charges = `${spell(topUp.upcoming)} of recurring charges`;
  const so = `so ${spell(topUp.amount)} was asked for, to reach the target of ${spell(topUp.target)}${topUp.upcoming > 0n ? ` after ${charges}` : ""}.`;
  switch (topUp.cause) {
    case "floor": {
      const spent = entry
        ? `A ${entry.kind.replace("_", " ")} of ${spell(entry.heldChange - entry.amount)}`
        : "Spending";
      return `${spent} left ${available} available, at or below the floor of ${floor}, ${so}`;
    }
    case "refused":
      return `A request for ${spell(topUp.refusedAmount ?? 0n)} was refused with only ${available} available, ${so}`;
    case "look_ahead":
      return `${available} was available, which the coming charges would take to the floor of ${floor} or below, ${so}`;
    case "recheck":
      return `When top-ups could go on, ${available} was available, at or below the floor of ${floor}, ${so}`;
    case "recovered":
      return `The processor charged ${spell(topUp.amount)} for this wallet under a key that was not on record, as happens after an older backup is restored.`;
  }
}

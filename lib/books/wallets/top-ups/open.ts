import type { TopUp } from "@/db/schema/wallets-top-ups";
import type { Transaction } from "@/lib/kernel/context";
import { wake } from "@/lib/kernel/duty";
import { newId } from "@/lib/kernel/ids";
import { spellAmount } from "@/lib/kernel/money/amount";
import { heal, raise, type LockedWallet, type Need } from "../locked/locked-wallet";
import { breachedCap } from "./caps";
import { processorOf } from "./processors";
import { addStep, pause, TOP_UP_DUTY } from "./state";

export const NOTHING_HEARD = {
  sends: 0,
  tries: 0,
  alarm: null,
  externalId: null,
  paymentId: null,
  failing: false,
  declineCode: null,
  declineReason: null,
  credited: null,
  closedAt: null,
} satisfies Partial<TopUp>;

/** Fixes the key, the amount and the exact parameters in the commit that caused the need, unless a brake holds. */
export async function openTopUp(tx: Transaction, locked: LockedWallet, need: Need): Promise<void> {
  const { wallet, now } = locked;
  const { sourceId, simulated, customer, paymentMethod, currency, floor, target } = wallet;
  if (sourceId === null || customer === null || paymentMethod === null || floor === null || target === null) return;
  if (locked.topUpsStopped) return pause(locked, "stopped", null);

  const { processor, source } = await processorOf(tx, { sourceId, simulated });
  const amount = processor.chargeable(target + need.upcoming - need.available, currency);
  const breach = await breachedCap(tx, locked, amount);
  if (breach) {
    pause(locked, "capped", breach.fitsAt);
    return raise(locked, {
      kind: "top_up_capped",
      fault: `Over the cap for ${breach.period}`,
      cause: `A top-up of ${spellAmount(amount, currency)} would take wallet ${wallet.reference} past its cap of ${spellAmount(breach.cap, currency)} in ${breach.period}, so it was not made. If the usage is real, raise the cap.`,
      amount,
    });
  }

  const order = { id: newId(now), walletId: wallet.id, amount, currency, customer, paymentMethod };
  const topUp: TopUp = {
    ...order,
    ...NOTHING_HEARD,
    sourceId,
    simulated,
    status: "pending",
    parameters: processor.parameters({ ...order, walletReference: wallet.reference }, source.settings),
    cause: need.cause,
    entrySequence: need.entry?.sequence ?? null,
    refusedAmount: need.refusedAmount ?? null,
    available: need.available,
    upcoming: need.upcoming,
    floor,
    target,
    nextTryAt: now,
    openedAt: now,
  };
  locked.newTopUps.push(topUp);
  wallet.openTopUpKey = topUp.id;
  if (need.entry) need.entry.topUpKey = topUp.id;
  addStep(locked, topUp, "opened", "Its key and parameters were stored before any call.");
  heal(locked, "top_up_capped", "A top-up fitted within the caps again.");
  wake(tx, TOP_UP_DUTY);
}

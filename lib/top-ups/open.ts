import type { TopUp } from "@/db/schema/wallets-top-ups";
import type { Context } from "@/lib/context";
import { newId } from "@/lib/ids";
import { spellAmount } from "@/lib/money/amount";
import { heal, raise, type Book, type Need } from "@/lib/wallets/book";
import { wake } from "@/lib/worker/duty";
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
export async function openTopUp(tx: Context, book: Book, need: Need): Promise<void> {
  const { wallet, now } = book;
  const { sourceId, simulated, customer, paymentMethod, currency, floor, target } = wallet;
  if (sourceId === null || customer === null || paymentMethod === null || floor === null || target === null) return;
  if (book.topUpsStopped) return pause(book, "stopped", null);

  const { processor, source } = await processorOf(tx, { sourceId, simulated });
  const amount = processor.chargeable(target + need.upcoming - need.available, currency);
  const breach = await breachedCap(tx, book, amount);
  if (breach) {
    pause(book, "capped", breach.fitsAt);
    return raise(book, {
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
    parameters: processor.parameters(order, source.settings),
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
  book.newTopUps.push(topUp);
  wallet.openTopUpKey = topUp.id;
  if (need.entry) need.entry.topUpKey = topUp.id;
  addStep(book, topUp, "opened", "Its key and parameters were stored before any call.");
  heal(book, "top_up_capped", "A top-up fitted within the caps again.");
  wake(tx, TOP_UP_DUTY);
}

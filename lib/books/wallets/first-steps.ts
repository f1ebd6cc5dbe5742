// What gets a new wallet going: play money for a test one, and top-ups for imported ones.
import { toMicros } from "@/db/micros";
import type { Wallet } from "@/db/schema/wallets";
import type { Actor } from "@/lib/kernel/access";
import type { Transaction } from "@/lib/kernel/context";
import { Refusal } from "@/lib/kernel/refusal";
import { noteActedOn } from "@/lib/registers/audit/acted-on";
import { addEntry } from "./locked/locked-wallet";
import { changeWallet, changeWallets } from "./save";
import { refuseArchivedSources } from "./settings";

export async function giveTestBalance(
  tx: Transaction,
  { userId }: Actor,
  wallet: Wallet,
  amount: string,
): Promise<void> {
  if (wallet.mode === "live")
    throw new Refusal(422, "testBalance: is only for a test wallet. Credit a live one, or import it with its balance");
  await changeWallet(tx, wallet.id, (locked) =>
    addEntry(locked, { kind: "opening_balance", amount: toMicros(amount), reason: "Test money", userId }),
  );
}

/** One that is at its floor opens a top-up at once. One with no payment method is left as it is. */
export const switchTopUpsOn = (tx: Transaction, ids: string[]) =>
  changeWallets(tx, ids, async (allLocked) => {
    if (allLocked.size < new Set(ids).size) throw new Refusal(404, "ids: one of these is not a wallet");
    const off = [...allLocked.values()].filter(({ wallet }) => !wallet.topUpsOn);
    const ready = off.filter(({ wallet }) => wallet.sourceId !== null);
    await refuseArchivedSources(
      tx,
      ready.map(({ wallet }) => wallet),
    );
    for (const locked of ready) {
      locked.wallet.topUpsOn = true;
      locked.recheck = true;
    }
    noteActedOn(
      tx,
      ready.map(({ wallet }) => ({ recordId: wallet.id })),
    );
    return { changed: ready.length, withoutPaymentMethod: off.length - ready.length };
  });

import { insertMany, updateMany } from "@/db/bulk";
import { pipelined } from "@/db/pipelined";
import { holds, walletEntries, wallets, type Wallet } from "@/db/schema/wallets";
import { topUps, topUpSteps } from "@/db/schema/wallets-top-ups";
import { transaction, type Context, type Transaction } from "@/lib/kernel/context";
import { found } from "@/lib/kernel/refusal";
import { noEffects, writeEffects, type Effects } from "@/lib/registers/effects/effects";
import { lockWallets, type LockedWallet } from "./locked/locked-wallet";
import { postRecurringCharges } from "./post-charges";
import { noteNeed } from "./top-ups/need";
import { openTopUp } from "./top-ups/open";

const SET_BY_ENTRIES = ["balance", "held", "lastSequence"];

function changedColumns(allLocked: LockedWallet[]): Pick<Wallet, "id">[] {
  const names = new Set<keyof Wallet>();
  const changed = allLocked.filter(({ wallet, asLocked }) => {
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
async function followUp(tx: Transaction, allLocked: LockedWallet[]): Promise<void> {
  await postRecurringCharges(
    tx,
    allLocked.filter((locked) => locked.checkCharges),
  );
  for (const locked of allLocked) {
    if (locked.recheck) noteNeed(locked, { cause: "recheck" });
    if (locked.need) await openTopUp(tx, locked, locked.need);
  }
}

function writeRows({ db }: Context, allLocked: LockedWallet[]): Promise<unknown> {
  const all = <Name extends "entries" | "newHolds" | "changedHolds" | "newTopUps" | "changedTopUps" | "steps">(
    name: Name,
  ) =>
    allLocked.flatMap((locked) => [...locked[name]]) as (LockedWallet[Name] extends Iterable<infer Row>
      ? Row
      : never)[];
  const closedHolds = all("changedHolds").map(({ id, status, captured }) => ({ id, status, captured }));
  return pipelined([
    insertMany(db, walletEntries, all("entries")),
    updateMany(db, wallets, changedColumns(allLocked)),
    updateMany(db, holds, closedHolds),
    insertMany(db, holds, all("newHolds")),
    // One top-up closes before the next opens.
    updateMany(db, topUps, all("changedTopUps")),
    insertMany(db, topUps, all("newTopUps")),
    insertMany(db, topUpSteps, all("steps")),
  ]);
}

/** Writes the locked wallets and all that follows from their changes, except the effects. */
export async function saveWallets(tx: Transaction, allLocked: LockedWallet[]): Promise<void> {
  await followUp(tx, allLocked);
  await writeRows(tx, allLocked);
}

export async function saveWithEffects(tx: Transaction, allLocked: LockedWallet[], effects: Effects): Promise<void> {
  await followUp(tx, allLocked);
  await pipelined([writeRows(tx, allLocked), writeEffects(tx, effects)]);
}

type Change<Locked, Result> = (locked: Locked, tx: Transaction) => Result | Promise<Result>;

/** Locks the wallets, lets `change` work on them, and commits all that follows from it. */
export const changeWallets = <Result>(ctx: Context, ids: string[], change: Change<Map<string, LockedWallet>, Result>) =>
  transaction(ctx, async (tx) => {
    const effects = noEffects();
    const allLocked = await lockWallets(tx, ids, effects);
    const result = await change(allLocked, tx);
    await saveWithEffects(tx, [...allLocked.values()], effects);
    return result;
  });

export const changeWallet = <Result>(ctx: Context, id: string, change: Change<LockedWallet, Result>) =>
  changeWallets(ctx, [id], (allLocked, tx) => change(found(allLocked.get(id), "wallet"), tx));

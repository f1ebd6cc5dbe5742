// What a person can do about top-ups.
import { changeTopUp, readTopUp } from "@/lib/books/wallets/lock-top-ups";
import { changeWallet } from "@/lib/books/wallets/save";
import { endUncharged, isOpen, resume } from "@/lib/books/wallets/top-ups/state";
import { may, type Actor } from "@/lib/kernel/access";
import type { Context } from "@/lib/kernel/context";
import { Refusal } from "@/lib/kernel/refusal";
import { recordAudit } from "@/lib/registers/audit/record";
import { advanceTopUp } from "./advance";

/** Tries to resolve a top-up now, as the worker would later. */
export async function checkNow(ctx: Context, key: string): Promise<void> {
  const topUp = await readTopUp(ctx, key);
  if (isOpen(topUp)) await advanceTopUp(ctx, topUp);
}

/** Ends a top-up that can no longer be sent, after one more lookup. Money that comes later still credits its key. */
export async function giveUp(ctx: Context, actor: Actor, key: string, reason: string): Promise<void> {
  await checkNow(ctx, key);
  await changeTopUp(ctx, await readTopUp(ctx, key), async (locked, topUp, tx) => {
    if (!isOpen(topUp)) throw new Refusal(409, `The top-up is ${topUp.status} already.`);
    if (topUp.alarm !== "key_expired")
      throw new Refusal(
        409,
        topUp.externalId === null
          ? "It can still be sent under its key, so it is not for a person to decide yet."
          : `The processor has its charge, ${topUp.externalId}, so the outcome is the processor's to give.`,
      );
    endUncharged(locked, topUp, "given_up", `A person gave it up: ${reason}`);
    await recordAudit(tx, actor, { action: "topUps.giveUp", subject: key, reason });
  });
}

/** Support may try a declined card again. Charging a customer who has disputed a charge is for finance to decide. */
export const resumeTopUps = (ctx: Context, actor: Actor, walletId: string, reason: string): Promise<void> =>
  changeWallet(ctx, walletId, (locked) => {
    const { pausedBecause } = locked.wallet;
    if (pausedBecause === null) throw new Refusal(409, "The wallet's top-ups are not paused.");
    if (pausedBecause === "disputed" && !may(actor.role, "finance"))
      throw new Refusal(403, `Resuming after a dispute needs the finance role; yours is ${actor.role}.`);
    resume(locked, `A person resumed the top-ups: ${reason}`);
  });

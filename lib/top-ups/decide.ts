// What a person can do about top-ups.
import { may, type Actor } from "@/lib/auth/access";
import { recordAudit } from "@/lib/audit/record";
import type { Context } from "@/lib/context";
import { Refusal } from "@/lib/refusal";
import { changeWallet } from "@/lib/wallets/save";
import { advanceTopUp } from "./advance";
import { changeTopUp, readTopUp } from "./lock";
import { endUncharged, isOpen, resume } from "./state";

/** The try that the worker would make later, made now. */
export async function checkNow(ctx: Context, key: string): Promise<void> {
  const topUp = await readTopUp(ctx, key);
  if (isOpen(topUp)) await advanceTopUp(ctx, topUp);
}

/** Ends a top-up that can no longer be sent, after one more lookup. Money that comes later still credits its key. */
export async function giveUp(ctx: Context, actor: Actor, key: string, reason: string): Promise<void> {
  await checkNow(ctx, key);
  await changeTopUp(ctx, await readTopUp(ctx, key), async (book, topUp, tx) => {
    if (!isOpen(topUp)) throw new Refusal(409, `The top-up is ${topUp.status} already.`);
    if (topUp.alarm !== "key_expired")
      throw new Refusal(
        409,
        topUp.externalId === null
          ? "It can still be sent under its key, so it is not for a person to decide yet."
          : `The processor has its charge, ${topUp.externalId}, so the outcome is the processor's to give.`,
      );
    endUncharged(book, topUp, "given_up", `A person gave it up: ${reason}`);
    await recordAudit(tx, actor, { action: "topUps.giveUp", subject: key, reason });
  });
}

/** Support may try a declined card again. Charging a customer who has disputed a charge is for finance to decide. */
export const resumeTopUps = (ctx: Context, actor: Actor, walletId: string, reason: string): Promise<void> =>
  changeWallet(ctx, walletId, (book) => {
    const { pausedBecause } = book.wallet;
    if (pausedBecause === null) throw new Refusal(409, "The wallet's top-ups are not paused.");
    if (pausedBecause === "disputed" && !may(actor.role, "finance"))
      throw new Refusal(403, `Resuming after a dispute needs the finance role; yours is ${actor.role}.`);
    resume(book, `A person resumed the top-ups: ${reason}`);
  });

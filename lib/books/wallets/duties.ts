import { and, eq, lte, or, sql } from "drizzle-orm";
import { company } from "@/db/schema/company";
import { holds, wallets } from "@/db/schema/wallets";
import { transaction, type Context } from "@/lib/kernel/context";
import { SECOND_MS } from "@/lib/kernel/durations";
import { hasCome, type Duty } from "@/lib/kernel/duty";
import { groupCommit } from "@/lib/kernel/group-commit";
import { Refusal } from "@/lib/kernel/refusal";
import { reportAppCredits } from "./app-credits";
import { submitCommand } from "./commands";
import type { LockedWallet } from "./locked/locked-wallet";
import { changeWallets } from "./save";
import { endPause } from "./top-ups/state";

export const WALLET_DUTY = "wallets";
const BATCH_SIZE = 200;

/** Lets every item finish before a failure is reported, so that one bad wallet holds up no other. */
async function settleAll(work: Promise<unknown>[]): Promise<boolean> {
  for (const result of await Promise.allSettled(work)) if (result.status === "rejected") throw result.reason;
  return work.length === BATCH_SIZE;
}

export async function expireHolds(ctx: Context): Promise<boolean> {
  const due = await ctx.db
    .select({ id: holds.id, walletId: holds.walletId })
    .from(holds)
    .where(and(eq(holds.status, "open"), lte(holds.expiresAt, ctx.now())))
    .limit(BATCH_SIZE);
  return settleAll(
    due.map(({ id, walletId }) =>
      submitCommand(ctx, { kind: "close", walletId, hold: { id }, closing: { status: "expired" } }).catch(
        (error: unknown) => {
          const closedMeanwhile = error instanceof Refusal && error.status === 409;
          if (!closedMeanwhile) throw error;
        },
      ),
    ),
  );
}

function tend(locked: LockedWallet): void {
  const { wallet, now } = locked;
  const pauseIsOver =
    wallet.pausedBecause === "stopped" ? !locked.topUpsStopped : wallet.resumeAt && wallet.resumeAt <= now;
  if (pauseIsOver) endPause(locked);
  locked.checkCharges = true;
}

/** Does what the passing of time asks of wallets: recurring charges, the end of grace, the end of a pause. */
export async function tendWallets(ctx: Context): Promise<boolean> {
  const now = ctx.now();
  const due = await ctx.db
    .select({ id: wallets.id })
    .from(wallets)
    .where(
      or(
        lte(wallets.chargesCheckAt, now),
        sql`(${wallets.pausedBecause} in ('declined', 'capped') and ${lte(wallets.resumeAt, now)})`,
        sql`${wallets.pausedBecause} = (select 'stopped' from ${company} where not top_ups_stopped)`,
      ),
    )
    .limit(BATCH_SIZE)
    .for("no key update", { skipLocked: true });
  const tendOne = groupCommit<string, string>({
    maxItems: BATCH_SIZE,
    weigh: () => 1,
    maxBatchWeight: BATCH_SIZE,
    maxQueueWeight: BATCH_SIZE,
    write: (ids, lockWaitMs) =>
      transaction(ctx, (tx) => changeWallets(tx, ids, (allLocked) => allLocked.forEach(tend)), { lockWaitMs }).then(
        () => ids,
      ),
  });
  return settleAll(due.map(({ id }) => tendOne(id)));
}

const hasDueWallets = (ctx: Context) =>
  sql`${hasCome(ctx, wallets.chargesCheckAt)} or ${hasCome(ctx, wallets.resumeAt, sql`paused_because in ('declined', 'capped')`)}`;

export const walletDuties: Duty[] = [
  {
    name: "holds",
    everyMs: 5 * SECOND_MS,
    rests: { unless: (ctx) => hasCome(ctx, holds.expiresAt, sql`status = 'open'`) },
    run: expireHolds,
  },
  { name: WALLET_DUTY, everyMs: 5 * SECOND_MS, rests: { unless: hasDueWallets }, run: tendWallets },
  { name: "report apps' credits", everyMs: 5 * SECOND_MS, rests: {}, run: reportAppCredits },
];

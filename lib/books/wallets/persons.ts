// Spending is an app's work. These rules are for when a person, or a person's key, does it.
import type { Wallet } from "@/db/schema/wallets";
import type { Actor } from "@/lib/kernel/access";
import type { Transaction } from "@/lib/kernel/context";
import { sumOf } from "@/lib/kernel/money/amount";
import { Refusal } from "@/lib/kernel/refusal";
import { recordAudit } from "@/lib/registers/audit/record";
import { show, type LockedWallet } from "./locked/locked-wallet";

/** Finance would be moving live money with no second person. An admin has an app's rights, and can make its keys. */
export function checkMaySpend({ role }: Actor, { mode }: Wallet): void {
  if (mode === "live" && role !== "app" && role !== "admin")
    throw new Refusal(403, `Taking money from a live wallet needs the role app or admin; yours is ${role}.`);
}

/** One audit entry for all that a person did to a wallet in this commit. */
export async function auditEntries(tx: Transaction, actors: Actor[], allLocked: Iterable<LockedWallet>): Promise<void> {
  const persons = new Map(
    actors.filter(({ role }) => role !== "app").map((actor) => [actor.keyId ?? actor.userId, actor]),
  );
  for (const locked of allLocked)
    for (const [name, actor] of persons) {
      const own = locked.entries.filter(({ apiKeyId, userId }) => (apiKeyId ?? userId) === name);
      if (own.length === 0) continue;
      const details = {
        kinds: [...new Set(own.map(({ kind }) => kind))],
        entries: own.length,
        firstSequence: own[0]?.sequence,
        amount: show(locked, sumOf(own.map(({ amount }) => amount))),
      };
      await recordAudit(tx, actor, { action: "wallets.spend", subject: locked.wallet.id, details });
    }
}

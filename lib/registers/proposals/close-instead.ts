import type { SQL } from "drizzle-orm";
import type { Actor } from "@/lib/kernel/access";
import type { Transaction } from "@/lib/kernel/context";
import type { Closure } from "@/lib/registers/exceptions/change";
import { closePlainly } from "@/lib/registers/exceptions/triage";
import { subjectsWaitedOn, withdrawWaiting } from "./subjects";

/** Closes exceptions with the books as they are, and withdraws the proposals that would have mended them. */
export async function closeInstead(
  tx: Transaction,
  actor: Actor,
  where: SQL | undefined,
  closure: Omit<Closure, "userId">,
  limit?: number,
): Promise<number> {
  const because = `The exception was closed instead: ${closure.reason}`;
  await withdrawWaiting(tx, await subjectsWaitedOn(tx, where), { userId: actor.userId, because });
  return closePlainly(tx, actor, where, closure, limit);
}

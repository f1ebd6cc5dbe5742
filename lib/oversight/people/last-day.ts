// Access that ends on a date. Only roles that own no work can have one, so there is nothing to hand over.
import { and, eq, isNull } from "drizzle-orm";
import { apiKeys, users, type PersonRole } from "@/db/schema/people";
import { may } from "@/lib/kernel/access";
import { dayOf } from "@/lib/kernel/calendar/days";
import { readCompany } from "@/lib/kernel/company/read";
import { transaction, type Context, type Transaction } from "@/lib/kernel/context";
import { Refusal } from "@/lib/kernel/refusal";
import { revokeKeys } from "@/lib/oversight/auth/keys";
import { endWaysIn } from "@/lib/oversight/auth/passwords";
import { isPastLastDay } from "@/lib/oversight/auth/rules";
import { recordAudit, SERVER } from "@/lib/registers/audit/record";
import { lockPeople } from "./lock";

export async function checkLastDay(ctx: Context, role: PersonRole, lastDay: string | null | undefined): Promise<void> {
  if (!lastDay) return;
  if (may(role, "triage")) throw new Refusal(400, "lastDay: is only for an auditor or a viewer, who own no work");
  if (lastDay < dayOf(ctx.now(), (await readCompany(ctx)).timeZone))
    throw new Refusal(400, "lastDay: must not be in the past");
}

/** The row stays, since history names them. */
export async function endAccess(tx: Transaction, userId: string): Promise<void> {
  await tx.db.update(users).set({ removedAt: tx.now(), updatedAt: tx.now() }).where(eq(users.id, userId));
  await endWaysIn(tx, userId);
  await revokeKeys(tx, eq(apiKeys.userId, userId));
}

/** Their sessions and keys are refused already. This makes it final, so that a later date does not revive them. */
export async function endAccessPastLastDay(ctx: Context): Promise<void> {
  const isDue = and(isNull(users.removedAt), isPastLastDay(ctx));
  if ((await ctx.db.$count(users, isDue)) === 0) return;
  await transaction(ctx, async (tx) => {
    await lockPeople(tx);
    for (const { id, lastDay } of await tx.db.select().from(users).where(isDue)) {
      await endAccess(tx, id);
      await recordAudit(tx, SERVER, { action: "people.endAccess", subject: id, details: { lastDay } });
    }
  });
}

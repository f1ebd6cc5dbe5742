import { isNotNull } from "drizzle-orm";
import { users, type PersonRole, type User } from "@/db/schema/people";
import type { Transaction } from "@/lib/kernel/context";
import { newId } from "@/lib/kernel/ids";
import { Refusal } from "@/lib/kernel/refusal";
import { endWaysIn } from "@/lib/oversight/auth/passwords";
import { checkLastDay, endAccessPastLastDay } from "./last-day";

/** Someone who was removed comes back under their old id, so that their history stays theirs. */
export async function addUser(
  tx: Transaction,
  given: { email: string; name?: string; role: PersonRole; lastDay?: string },
): Promise<User> {
  const now = tx.now();
  const { email, name, role, lastDay = null } = given;
  await checkLastDay(tx, role, lastDay);
  await endAccessPastLastDay(tx);
  const [user] = await tx.db
    .insert(users)
    .values({ id: newId(now), email, name: name ?? email, role, lastDay, createdAt: now, updatedAt: now })
    .onConflictDoUpdate({
      target: users.email,
      set: { name, role, lastDay, removedAt: null, updatedAt: now },
      setWhere: isNotNull(users.removedAt),
    })
    .returning();
  if (!user) throw new Refusal(409, `${email} is here already. To give them a new link, reset their sign-in.`);
  // One whom their groups had removed is still linked to the issuer.
  await endWaysIn(tx, user.id);
  return user;
}

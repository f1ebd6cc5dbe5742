import { isNotNull } from "drizzle-orm";
import { users, type PersonRole, type User } from "@/db/schema/people";
import type { Transaction } from "@/lib/kernel/context";
import { newId } from "@/lib/kernel/ids";
import { Refusal } from "@/lib/kernel/refusal";

/** Someone who was removed comes back under their old id, so that their history stays theirs. */
export async function addUser(
  tx: Transaction,
  given: { email: string; name?: string; role: PersonRole },
): Promise<User> {
  const now = tx.now();
  const { email, name, role } = given;
  const [user] = await tx.db
    .insert(users)
    .values({ id: newId(now), email, name: name ?? email, role, createdAt: now, updatedAt: now })
    .onConflictDoUpdate({
      target: users.email,
      set: { name, role, removedAt: null, updatedAt: now },
      setWhere: isNotNull(users.removedAt),
    })
    .returning();
  if (!user) throw new Refusal(409, `${email} is here already. To give them a new link, reset their password.`);
  return user;
}

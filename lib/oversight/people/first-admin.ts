import { and, eq, isNull, ne } from "drizzle-orm";
import { apiKeys, joinLinks, users, type User } from "@/db/schema/people";
import type { Transaction } from "@/lib/kernel/context";
import { newId } from "@/lib/kernel/ids";
import { hashToken } from "@/lib/oversight/auth/tokens";
import { recordAudit, SERVER } from "@/lib/registers/audit/record";
import { isActiveAdmin, readAdmins } from "@/lib/registers/users/read";
import { addUser } from "./add";
import { issueLink } from "./join";
import { lockPeople } from "./lock";
import { viewPeople } from "./view";

const SETTINGS_KEY_NAME = "QUITTANCE_ADMIN_KEY";

/** A new value of the setting replaces the old key. A key that was revoked stays revoked. */
async function adoptKey(tx: Transaction, admin: User, key: string): Promise<void> {
  const now = tx.now();
  const id = newId(now);
  const added = await tx.db
    .insert(apiKeys)
    .values({ id, userId: admin.id, name: SETTINGS_KEY_NAME, role: "admin", hash: hashToken(key), createdAt: now })
    .onConflictDoNothing()
    .returning();
  if (added.length === 0) return;
  await tx.db
    .update(apiKeys)
    .set({ revokedAt: now })
    .where(
      and(eq(apiKeys.name, SETTINGS_KEY_NAME), isNull(apiKeys.ending), isNull(apiKeys.revokedAt), ne(apiKeys.id, id)),
    );
  await recordAudit(tx, SERVER, { action: "keys.create", subject: id, details: { name: SETTINGS_KEY_NAME } });
}

/** Runs at every start. Gives a set-up link for as long as no admin can sign in. */
export async function ensureFirstAdmin(tx: Transaction): Promise<{ setupLink?: string }> {
  await lockPeople(tx);
  const email = tx.settings.adminEmail?.toLowerCase();
  if (email && (await tx.db.$count(users)) === 0) {
    const { id } = await addUser(tx, { email, role: "admin" });
    await tx.db.delete(joinLinks).where(isNull(joinLinks.userId));
    await recordAudit(tx, SERVER, { action: "people.invite", subject: id, details: { email, role: "admin" } });
  }
  const admins = await readAdmins(tx);
  const named = admins.find((admin) => admin.email === email);
  if (named && tx.settings.adminKey) await adoptKey(tx, named, tx.settings.adminKey);

  if ((await viewPeople(tx, isActiveAdmin)).some(({ status }) => status === "active")) return {};
  return { setupLink: (await issueLink(tx, "set_up", (named ?? admins[0])?.id)).link };
}

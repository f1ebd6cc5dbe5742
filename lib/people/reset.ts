import { eq } from "drizzle-orm";
import { users } from "@/db/schema/people";
import { recordAudit, SERVER } from "@/lib/audit/record";
import { clearPassword } from "@/lib/auth/passwords";
import { transaction, type Context } from "@/lib/context";
import { Refusal } from "@/lib/refusal";
import { addUser } from "./add";
import { email as emailField } from "./fields";
import { issueLink, lockPeople } from "./join";

/** The old password and every session end at once, since a reset is also the answer to a stolen password. */
export async function resetPassword(tx: Context, userId: string): ReturnType<typeof issueLink> {
  await clearPassword(tx, userId);
  return issueLink(tx, "reset", userId);
}

/** For whoever runs the server, when no admin can get in: makes this person an admin, and gives their link. */
export function resetAdmin(ctx: Context, address: string): Promise<string> {
  const email = emailField.safeParse(address).data;
  if (!email) throw new Refusal(400, `${address} is not an email address.`);
  return transaction(ctx, async (tx) => {
    await lockPeople(tx);
    const [known] = await tx.db
      .update(users)
      .set({ role: "admin", removedAt: null, updatedAt: tx.now() })
      .where(eq(users.email, email))
      .returning();
    const { id } = known ?? (await addUser(tx, { email, role: "admin" }));
    await recordAudit(tx, SERVER, { action: "people.resetAdmin", subject: id, details: { email } });
    return (await resetPassword(tx, id)).link;
  });
}

import { eq } from "drizzle-orm";
import { users } from "@/db/schema/people";
import { signInRules } from "@/db/schema/sign-in";
import { email as emailField } from "@/lib/kernel/api/fields";
import { transaction, type Context, type Transaction } from "@/lib/kernel/context";
import { Refusal } from "@/lib/kernel/refusal";
import { endWaysIn } from "@/lib/oversight/auth/passwords";
import { recordAudit, SERVER } from "@/lib/registers/audit/record";
import { addUser } from "./add";
import { issueLink } from "./join";
import { endAccessPastLastDay } from "./last-day";
import { lockPeople } from "./lock";

/** Every way in and every session ends at once, since a reset is also the answer to a theft. */
export async function resetPassword(tx: Transaction, userId: string): ReturnType<typeof issueLink> {
  await endWaysIn(tx, userId);
  return issueLink(tx, "reset", userId);
}

/** For whoever runs the server, when no admin can get in: makes this person an admin, and gives their link. */
export function resetAdmin(ctx: Context, address: string): Promise<string> {
  const email = emailField.safeParse(address).data;
  if (!email) throw new Refusal(400, `${address} is not an email address.`);
  return transaction(ctx, async (tx) => {
    await lockPeople(tx);
    await endAccessPastLastDay(tx);
    const [known] = await tx.db
      .update(users)
      .set({ role: "admin", removedAt: null, lastDay: null, updatedAt: tx.now() })
      .where(eq(users.email, email))
      .returning();
    const { id } = known ?? (await addUser(tx, { email, role: "admin" }));
    // The issuer may be what keeps them out.
    const switchedOn = await tx.db
      .update(signInRules)
      .set({ passwords: true })
      .where(eq(signInRules.passwords, false))
      .returning();
    const details = { email, passwordsSwitchedOn: switchedOn.length > 0 || undefined };
    await recordAudit(tx, SERVER, { action: "people.resetAdmin", subject: id, details });
    return (await resetPassword(tx, id)).link;
  });
}

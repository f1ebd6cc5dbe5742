import { and, eq, gt, lte } from "drizzle-orm";
import { lockNames } from "@/db/locks";
import { joinLinks, users, type User } from "@/db/schema/people";
import { changeCompany } from "@/lib/kernel/company/change";
import { readCompany } from "@/lib/kernel/company/read";
import { transaction, type Context, type Transaction } from "@/lib/kernel/context";
import { DAY_MS, later } from "@/lib/kernel/durations";
import { Refusal } from "@/lib/kernel/refusal";
import { setPassword } from "@/lib/oversight/auth/passwords";
import { forgetTries } from "@/lib/oversight/auth/throttle";
import { hashToken, newToken } from "@/lib/oversight/auth/tokens";
import { recordAudit } from "@/lib/registers/audit/record";
import { readUser } from "@/lib/registers/users/read";
import { addUser } from "./add";

type Link = typeof joinLinks.$inferSelect;

const LINK_LIFE_MS: Record<Link["purpose"], number> = { set_up: DAY_MS, invitation: 7 * DAY_MS, reset: DAY_MS };

/** Changes to who may do what happen one at a time, so that two of them cannot leave no admin between them. */
export const lockPeople = (tx: Transaction): Promise<void> => lockNames(tx.db, ["people"]);

export async function issueLink(
  tx: Transaction,
  purpose: Link["purpose"],
  userId?: string,
): Promise<{ link: string; linkExpiresAt: Date }> {
  const token = newToken();
  const expiresAt = later(tx.now(), LINK_LIFE_MS[purpose]);
  await tx.db.delete(joinLinks).where(lte(joinLinks.expiresAt, tx.now()));
  await tx.db.insert(joinLinks).values({ hash: hashToken(token), purpose, userId, expiresAt });
  // A fragment is never sent to a server, so the token stays out of proxies' logs.
  return { link: `${tx.settings.publicUrl}/join#${token}`, linkExpiresAt: expiresAt };
}

async function readLink(ctx: Context, token: string): Promise<Link> {
  const [link] = await ctx.db
    .select()
    .from(joinLinks)
    .where(and(eq(joinLinks.hash, hashToken(token)), gt(joinLinks.expiresAt, ctx.now())));
  if (!link) throw new Refusal(410, "This link has been used or has expired.");
  return link;
}

export interface LinkDescription {
  purpose: Link["purpose"];
  company: { name: string; timeZone: string };
  user: Pick<User, "email" | "name" | "role"> | null;
}

export async function describeLink(ctx: Context, token: string): Promise<LinkDescription> {
  const { purpose, userId } = await readLink(ctx, token);
  const { name, timeZone } = await readCompany(ctx);
  const user = userId ? await readUser(ctx, userId) : null;
  return {
    purpose,
    company: { name, timeZone },
    user: user && { email: user.email, name: user.name, role: user.role },
  };
}

interface Joining {
  token: string;
  name: string;
  password: string;
  email?: string;
  company?: { name: string; timeZone: string };
}

async function userOf(tx: Transaction, link: Link, { email }: Joining): Promise<User> {
  if (link.userId) return readUser(tx, link.userId);
  if (!email) throw new Refusal(400, "email: is required");
  return addUser(tx, { email, role: "admin" });
}

/** Sets a person's password through their one-time link, which then ends. */
export function join(ctx: Context, given: Joining): Promise<User> {
  return transaction(ctx, async (tx) => {
    await lockPeople(tx);
    const link = await readLink(tx, given.token);
    const user = await userOf(tx, link, given);
    const company = link.purpose === "set_up" ? given.company : undefined;
    if (company) await changeCompany(tx, company);
    await tx.db.update(users).set({ name: given.name, updatedAt: tx.now() }).where(eq(users.id, user.id));
    await setPassword(tx, user.id, given.password);
    await forgetTries(tx, user.email);
    // Each start prints a set-up link of its own. They all end once any admin can sign in.
    if (user.role === "admin") await tx.db.delete(joinLinks).where(eq(joinLinks.purpose, "set_up"));
    await recordAudit(
      tx,
      { userId: user.id },
      { action: "people.join", subject: user.id, details: { link: link.purpose, company } },
    );
    return user;
  });
}

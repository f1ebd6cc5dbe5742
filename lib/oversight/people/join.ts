import { and, eq, gt, lte } from "drizzle-orm";
import { joinLinks, users, type User } from "@/db/schema/people";
import { may } from "@/lib/kernel/access";
import { changeCompany } from "@/lib/kernel/company/change";
import { readCompany } from "@/lib/kernel/company/read";
import { transaction, type Context, type Transaction } from "@/lib/kernel/context";
import { DAY_MS, later } from "@/lib/kernel/durations";
import { Refusal } from "@/lib/kernel/refusal";
import { setPassword } from "@/lib/oversight/auth/passwords";
import { hasAccess, mustHaveFactor, readRules } from "@/lib/oversight/auth/rules";
import { requirePasswordsOn } from "@/lib/oversight/auth/sessions";
import { forgetTries } from "@/lib/oversight/auth/throttle";
import { hashToken, newToken } from "@/lib/oversight/auth/tokens";
import { recordAudit } from "@/lib/registers/audit/record";
import { readUser } from "@/lib/registers/users/read";
import { addUser } from "./add";
import { lockPeople } from "./lock";

type Link = typeof joinLinks.$inferSelect;

const LINK_LIFE_MS: Record<Link["purpose"], number> = { set_up: DAY_MS, invitation: 7 * DAY_MS, reset: DAY_MS };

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

export async function findLink(ctx: Context, hash: Buffer): Promise<Link | undefined> {
  const [row] = await ctx.db
    .select({ link: joinLinks })
    .from(joinLinks)
    .leftJoin(users, eq(users.id, joinLinks.userId))
    .where(and(eq(joinLinks.hash, hash), gt(joinLinks.expiresAt, ctx.now()), hasAccess(ctx)));
  return row?.link;
}

async function readLink(ctx: Context, token: string): Promise<Link> {
  const link = await findLink(ctx, hashToken(token));
  if (!link) throw new Refusal(410, "This link has been used or has expired.");
  return link;
}

export interface LinkDescription {
  purpose: Link["purpose"];
  company: { name: string; timeZone: string };
  user: Pick<User, "email" | "name" | "role"> | null;
  /** Whether a second factor is to be set up after the password. */
  secondFactor: "required" | "asked" | null;
}

export async function describeLink(ctx: Context, token: string): Promise<LinkDescription> {
  const { purpose, userId } = await readLink(ctx, token);
  const { name, timeZone } = await readCompany(ctx);
  const user = userId ? await readUser(ctx, userId) : null;
  const role = user?.role ?? "admin";
  const asked = may(role, "finance") ? "asked" : null;
  return {
    secondFactor: mustHaveFactor(await readRules(ctx), role) ? "required" : asked,
    purpose,
    company: { name, timeZone },
    user: user && { email: user.email, name: user.name, role: user.role },
  };
}

/** Each start prints a set-up link of its own. They all end once any admin can sign in. */
export async function endSetUpLinks(tx: Transaction): Promise<void> {
  await tx.db.delete(joinLinks).where(eq(joinLinks.purpose, "set_up"));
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
    await requirePasswordsOn(tx);
    const user = await userOf(tx, link, given);
    const company = link.purpose === "set_up" ? given.company : undefined;
    if (company) await changeCompany(tx, company);
    await tx.db.update(users).set({ name: given.name, updatedAt: tx.now() }).where(eq(users.id, user.id));
    await setPassword(tx, user.id, given.password);
    await forgetTries(tx, "passwords", user.email);
    await forgetTries(tx, "codes", user.id);
    if (user.role === "admin") await endSetUpLinks(tx);
    await recordAudit(
      tx,
      { userId: user.id },
      { action: "people.join", subject: user.id, details: { link: link.purpose, company } },
    );
    return user;
  });
}

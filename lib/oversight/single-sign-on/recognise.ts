// Decides which person a visitor from the issuer is. Only issuer and subject say so, never an email.
import { and, eq } from "drizzle-orm";
import { users, type User } from "@/db/schema/people";
import { ssoIdentities } from "@/db/schema/sign-in";
import type { Transaction } from "@/lib/kernel/context";
import { endWaysIn } from "@/lib/oversight/auth/passwords";
import { isLinkedTo } from "@/lib/oversight/auth/rules";
import { endSetUpLinks, findLink } from "@/lib/oversight/people/join";
import { endAccessPastLastDay } from "@/lib/oversight/people/last-day";
import { recordAudit } from "@/lib/registers/audit/record";
import { readUser } from "@/lib/registers/users/read";
import type { Visitor } from "./claims";
import { followGroups, joinByGroup } from "./groups";
import { SsoRefusal } from "./refusals";

/** What proves that an account which is new here is a certain person's. */
interface Claimant {
  /** Of their one-time link. */
  linkHash?: string;
  /** They are signed in already, and asked to link the account. */
  userId?: string;
}

export const isIdentityOf = ({ issuer, subject }: Visitor) =>
  and(eq(ssoIdentities.issuer, issuer), eq(ssoIdentities.subject, subject));

async function invitedBy(tx: Transaction, visitor: Visitor, linkHash: string, known?: User): Promise<User> {
  const link = await findLink(tx, Buffer.from(linkHash, "hex"));
  if (!link?.userId) throw new SsoRefusal("link_expired");
  const user = await readUser(tx, link.userId);
  if (known && known.id !== user.id) throw new SsoRefusal("linked_elsewhere");
  await endWaysIn(tx, user.id);
  if (visitor.name && user.name === user.email)
    await tx.db.update(users).set({ name: visitor.name }).where(eq(users.id, user.id));
  const details = { link: link.purpose, issuer: visitor.issuer, subject: visitor.subject };
  await recordAudit(tx, { userId: user.id }, { action: "people.join", subject: user.id, details });
  return readUser(tx, user.id);
}

async function linkedBy(tx: Transaction, { issuer, subject }: Visitor, userId: string, known?: User): Promise<User> {
  if (known && known.id !== userId) throw new SsoRefusal("linked_elsewhere");
  if (known) return known;
  if ((await tx.db.$count(ssoIdentities, isLinkedTo(userId))) > 0) throw new SsoRefusal("linked_already");
  await recordAudit(tx, { userId }, { action: "people.linkAccount", subject: userId, details: { issuer, subject } });
  return readUser(tx, userId);
}

/** An account whose link was ended comes in again only on somebody's claim, whatever its groups and its address. */
async function knownAs(tx: Transaction, visitor: Visitor, claimant: Claimant): Promise<User | undefined> {
  const [linked] = await tx.db
    .select({ user: users, endedAt: ssoIdentities.endedAt })
    .from(ssoIdentities)
    .innerJoin(users, eq(users.id, ssoIdentities.userId))
    .where(isIdentityOf(visitor));
  if (!linked?.endedAt) return linked?.user;
  if (!claimant.linkHash && !claimant.userId) throw new SsoRefusal("not_invited");
  await tx.db.delete(ssoIdentities).where(isIdentityOf(visitor));
  return undefined;
}

/** Gives the person's id, or nothing if their groups have just ended their access. That must be committed too. */
export async function recognise(tx: Transaction, visitor: Visitor, claimant: Claimant): Promise<string | undefined> {
  await endAccessPastLastDay(tx);
  let user = await knownAs(tx, visitor, claimant);
  if (claimant.linkHash) user = await invitedBy(tx, visitor, claimant.linkHash, user);
  else if (claimant.userId) user = await linkedBy(tx, visitor, claimant.userId, user);

  const current = user?.removedAt ? undefined : user;
  const userId = current?.id ?? (await joinByGroup(tx, visitor, user));
  const hasAccess = !current || (await followGroups(tx, visitor, current));
  // One whom groups have removed stays linked, and so comes back with the group.
  const { issuer, subject, email = null } = visitor;
  const seen = { issuer, subject, email, signedInAt: tx.now(), endedAt: null };
  await tx.db
    .insert(ssoIdentities)
    .values({ userId, ...seen })
    .onConflictDoUpdate({ target: ssoIdentities.userId, set: seen });
  if (hasAccess && (await readUser(tx, userId)).role === "admin") await endSetUpLinks(tx);
  return hasAccess ? userId : undefined;
}

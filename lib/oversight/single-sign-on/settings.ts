// Changes to how people sign in. None of them may leave the admins without a way in.
import { and, eq, gte, ne } from "drizzle-orm";
import { sessions, users, type PersonRole } from "@/db/schema/people";
import { signInRules, ssoConnection, ssoGroups, ssoIdentities, type SignInRules } from "@/db/schema/sign-in";
import type { Actor } from "@/lib/kernel/access";
import type { Transaction } from "@/lib/kernel/context";
import { Refusal } from "@/lib/kernel/refusal";
import { seal } from "@/lib/kernel/sealing";
import { isLinkedTo, readRules } from "@/lib/oversight/auth/rules";
import { lockPeople } from "@/lib/oversight/people/lock";
import { viewPeople, viewPerson } from "@/lib/oversight/people/view";
import { isActiveAdmin } from "@/lib/registers/users/read";
import { readConnection, type Connection } from "./connection";

async function requireAdminWithPassword(tx: Transaction, { groupsStay = false } = {}): Promise<void> {
  if (!(await readRules(tx)).passwords)
    throw new Refusal(409, "Switch passwords on first, so that there is a way in if this goes wrong.");
  const withPassword = (await viewPeople(tx, isActiveAdmin)).filter(({ signIn }) => signIn?.password);
  if (withPassword.length === 0)
    throw new Refusal(409, "No admin has a password, so nobody could mend a mistake. Reset an admin's sign-in first.");
  if (groupsStay && withPassword.every(({ roleFromGroups }) => roleFromGroups))
    throw new Refusal(
      409,
      "No admin could use a password to mend a mistake, since their roles come from groups. Invite an admin who signs in with a password, or remove the mapped groups first.",
    );
}

/** People keep the roles that they have, and those with a password may use it again. */
async function dropGroups(tx: Transaction): Promise<void> {
  await tx.db.delete(ssoGroups);
  await tx.db.update(users).set({ roleFromGroups: false }).where(eq(users.roleFromGroups, true));
}

/** A subject or a group's name means nothing at another issuer. */
async function forgetIssuer(tx: Transaction): Promise<void> {
  await dropGroups(tx);
  await tx.db.delete(ssoIdentities);
  await tx.db.delete(sessions).where(eq(sessions.method, "sso"));
}

const differ = (one: Connection, other: Connection, fields: (keyof Connection)[]) =>
  fields.some((field) => one[field] !== other[field]);

/** The connection has passed its test. */
export async function saveConnection(tx: Transaction, connection: Connection): Promise<void> {
  await lockPeople(tx);
  const before = await readConnection(tx);
  const isOtherIssuer = before && differ(before, connection, ["kind", "issuer", "tenant"]);
  const isOtherClient = before && differ(before, connection, ["clientId", "extraScopes", "groupsClaim"]);
  // A secret expires, and must be replaceable while passwords are off.
  if (isOtherIssuer || isOtherClient) await requireAdminWithPassword(tx, { groupsStay: !isOtherIssuer });
  if (isOtherIssuer) await forgetIssuer(tx);
  const isAsBefore = before && !isOtherIssuer && !isOtherClient && before.clientSecret === connection.clientSecret;
  const { clientSecret, ...rest } = connection;
  const row = {
    ...rest,
    sealedSecret: seal(tx, clientSecret),
    connectedAt: isAsBefore ? before.connectedAt : tx.now(),
  };
  await tx.db.insert(ssoConnection).values(row).onConflictDoUpdate({ target: ssoConnection.id, set: row });
}

export async function removeConnection(tx: Transaction): Promise<void> {
  await lockPeople(tx);
  if (!(await readConnection(tx))) throw new Refusal(404, "Single sign-on is not set up.");
  await requireAdminWithPassword(tx);
  await forgetIssuer(tx);
  await tx.db.delete(ssoConnection);
}

export async function mapGroup(tx: Transaction, { userId }: Actor, name: string, role: PersonRole): Promise<void> {
  await lockPeople(tx);
  if (!(await readConnection(tx))) throw new Refusal(409, "Set up single sign-on first.");
  const set = { role, mappedBy: userId };
  await tx.db
    .insert(ssoGroups)
    .values({ name, ...set })
    .onConflictDoUpdate({ target: ssoGroups.name, set });
}

export async function unmapGroup(tx: Transaction, name: string): Promise<void> {
  await lockPeople(tx);
  const removed = await tx.db.delete(ssoGroups).where(eq(ssoGroups.name, name)).returning();
  if (removed.length === 0) throw new Refusal(404, "There is no such group.");
  if ((await tx.db.$count(ssoGroups)) === 0) await dropGroups(tx);
}

async function requireOwnSingleSignOn(tx: Transaction, { userId }: Actor): Promise<void> {
  const connection = await readConnection(tx);
  if (!connection) throw new Refusal(409, "passwords: cannot be switched off before single sign-on is set up");
  const isProven = and(isLinkedTo(userId), gte(ssoIdentities.signedInAt, connection.connectedAt));
  if ((await tx.db.$count(ssoIdentities, isProven)) === 0)
    throw new Refusal(409, "passwords: cannot be switched off before you have signed in through this connection");
}

export async function changeRules(tx: Transaction, actor: Actor, changes: Partial<SignInRules>): Promise<void> {
  await lockPeople(tx);
  const before = await readRules(tx);
  const { passwords = before.passwords, secondFactor = before.secondFactor } = changes;
  if (before.passwords && !passwords) {
    await requireOwnSingleSignOn(tx, actor);
    await tx.db.delete(sessions).where(ne(sessions.method, "sso"));
  }
  if (before.secondFactor === "optional" && secondFactor !== "optional" && passwords) {
    const { signIn, roleFromGroups } = await viewPerson(tx, actor.userId);
    if (signIn?.password && !signIn.secondFactor && !roleFromGroups)
      throw new Refusal(409, "secondFactor: cannot be required before you have one yourself");
  }
  await tx.db.update(signInRules).set({ passwords, secondFactor });
}

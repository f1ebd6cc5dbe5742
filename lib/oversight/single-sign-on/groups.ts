// Roles that groups give and take. Each change goes the way of an admin's, with its hand-over and its second look.
import { and, eq, ne } from "drizzle-orm";
import { PERSON_ROLES, sessions, users, type User } from "@/db/schema/people";
import { ssoGroups } from "@/db/schema/sign-in";
import type { Actor } from "@/lib/kernel/access";
import type { Context, Transaction } from "@/lib/kernel/context";
import { addUser } from "@/lib/oversight/people/add";
import { watchingApprovers } from "@/lib/oversight/people/approvers";
import { changePerson, isOnlyAdminWithWayIn, removePerson } from "@/lib/oversight/people/change";
import { recordAudit, SERVER } from "@/lib/registers/audit/record";
import { readAdmins } from "@/lib/registers/users/read";
import type { Visitor } from "./claims";
import { SsoRefusal } from "./refusals";

type Group = typeof ssoGroups.$inferSelect;

/** The strongest role first. */
export async function readGroups(ctx: Context): Promise<Group[]> {
  const groups = await ctx.db.select().from(ssoGroups).orderBy(ssoGroups.name);
  return groups.sort((one, other) => PERSON_ROLES.indexOf(one.role) - PERSON_ROLES.indexOf(other.role));
}

/** The admin who answers for a change by groups: whoever mapped the group, else the oldest. Never the person concerned. */
async function answerable(tx: Transaction, group: Group | undefined, personId?: string): Promise<Actor> {
  const others = (await readAdmins(tx)).filter(({ id }) => id !== personId);
  const admin = others.find(({ id }) => id === group?.mappedBy) ?? others[0];
  if (!admin) throw new Error("There is no admin to answer for a change of role.");
  return { userId: admin.id, role: "admin" };
}

const record = (tx: Transaction, action: string, subject: string, details: Record<string, unknown>) =>
  recordAudit(tx, SERVER, { action, subject, details });

/** Lets in somebody who has no access now: a newcomer, or with `former` one whose groups had taken it away. */
export async function joinByGroup(tx: Transaction, visitor: Visitor, former?: User): Promise<string> {
  const mapped = await readGroups(tx);
  if (mapped.length > 0 && !visitor.groups) throw new SsoRefusal("too_many_groups");
  const group = mapped.find(({ name }) => visitor.groups?.includes(name));
  if (!group) throw new SsoRefusal(former ? "no_group" : "not_invited");
  // Coming back would strike out the last day that an admin gave them.
  if (former?.lastDay) throw new SsoRefusal("not_invited");
  const email = former?.email ?? (visitor.isEmailTrusted ? visitor.email : undefined);
  if (!email) throw new SsoRefusal("unverified_email");
  // Also one who was removed: an admin's removal stands, whatever the groups say.
  if (!former && (await tx.db.$count(users, eq(users.email, email))) > 0) throw new SsoRefusal("email_taken");
  const { role } = group;
  const add = () => addUser(tx, { email, name: visitor.name, role });
  const { id } = await watchingApprovers(tx, await answerable(tx, group), add, "groups");
  await tx.db.update(users).set({ roleFromGroups: true }).where(eq(users.id, id));
  await record(tx, "people.joinByGroup", id, { email, group: group.name, role });
  return id;
}

/** Brings a person's role in line with their groups, and says whether they still have access. */
export async function followGroups(tx: Transaction, visitor: Visitor, user: User): Promise<boolean> {
  const { id, roleFromGroups } = user;
  const mapped = await readGroups(tx);
  if (roleFromGroups && !visitor.groups) throw new SsoRefusal("too_many_groups");
  const group = mapped.find(({ name }) => visitor.groups?.includes(name));
  if (!group && !roleFromGroups) return true;
  const role = group?.role;
  const details = { group: group?.name, was: user.role, role };
  if (role !== "admin" && (await isOnlyAdminWithWayIn(tx, user))) {
    await record(tx, "people.keepOnlyAdmin", id, details);
    return true;
  }
  // An end date is an admin's word, which a role that cannot have one would strike out.
  if (user.lastDay && role && role !== "auditor" && role !== "viewer") return true;
  if (role !== user.role) {
    const admin = await answerable(tx, group, id);
    const change = () => (role ? changePerson(tx, admin, { id, role }) : removePerson(tx, admin, { id }));
    await watchingApprovers<unknown>(tx, admin, change, "groups");
  }
  if (role !== user.role || !roleFromGroups)
    await record(tx, role ? "people.setRoleByGroup" : "people.removeByGroup", id, details);
  await tx.db.update(users).set({ roleFromGroups: true }).where(eq(users.id, id));
  await tx.db.delete(sessions).where(and(eq(sessions.userId, id), ne(sessions.method, "sso")));
  return role !== undefined;
}

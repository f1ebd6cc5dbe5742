import { and, eq, isNull } from "drizzle-orm";
import { isAnyOf } from "@/db/bulk";
import { exceptions } from "@/db/schema/exceptions";
import { endpoints } from "@/db/schema/outbox";
import { apiKeys, users, type PersonRole, type User } from "@/db/schema/people";
import { may, type Actor } from "@/lib/kernel/access";
import type { Transaction } from "@/lib/kernel/context";
import { Refusal } from "@/lib/kernel/refusal";
import { forgetKeyChecks } from "@/lib/oversight/auth/key-check";
import { isOpen } from "@/lib/registers/exceptions/change";
import { handOver, handOverBooks } from "@/lib/registers/exceptions/hand-over";
import { EXCEPTION_KINDS, KIND_NAMES } from "@/lib/registers/exceptions/kinds";
import { assignExceptions } from "@/lib/registers/exceptions/triage";
import { isActiveAdmin, readAdmins, readUser } from "@/lib/registers/users/read";
import { checkLastDay, endAccess, endAccessPastLastDay } from "./last-day";
import { lockPeople } from "./lock";
import { viewPeople, type PersonView } from "./view";

export async function isOnlyAdminWithWayIn(tx: Transaction, { id, role }: User): Promise<boolean> {
  const admins = await viewPeople(tx, isActiveAdmin);
  return role === "admin" && !admins.some((admin) => admin.id !== id && admin.status === "active");
}

async function requireAnotherAdmin(tx: Transaction, actor: Actor, leaver: User): Promise<void> {
  const admins = await viewPeople(tx, isActiveAdmin);
  const isLast = (some: PersonView[]) => some.length > 0 && some.every(({ id }) => id === leaver.id);
  if (isLast(admins)) throw new Refusal(409, `${leaver.name} is the only admin. Make someone else an admin first.`);
  // Another admin who makes this call has a way in, if only a key.
  if (actor.userId === leaver.id && isLast(admins.filter(({ status }) => status === "active")))
    throw new Refusal(
      409,
      `${leaver.name} is the only admin who can sign in. Wait until another has accepted their invitation.`,
    );
}

/** Who takes over a leaver's work: the one named, else the caller, else the oldest other admin. */
async function chooseSuccessor(tx: Transaction, actor: Actor, leaver: User, successorId?: string): Promise<User> {
  const others = (await readAdmins(tx)).filter(({ id }) => id !== leaver.id);
  const id = successorId ?? (others.find((admin) => admin.id === actor.userId) ?? others[0])?.id;
  const [successor] = id ? await tx.db.select().from(users).where(eq(users.id, id)) : [];
  if (!successor || successor.removedAt || successor.id === leaver.id || !may(successor.role, "triage"))
    throw new Refusal(400, "successorId: must be another current person, who is not a viewer or an auditor");
  if (may(leaver.role, "finance") && !may(successor.role, "finance"))
    throw new Refusal(400, `successorId: must have finance rights, as ${leaver.name} does`);
  return successor;
}

/** An app's key is the company's, whoever made it, and the app must not stop with them. */
async function handOverAppKeys(tx: Transaction, leaver: User, successor: User): Promise<void> {
  const theirs = and(eq(apiKeys.userId, leaver.id), eq(apiKeys.role, "app"), isNull(apiKeys.revokedAt));
  await tx.db.update(apiKeys).set({ userId: successor.id }).where(theirs);
}

async function handOverFinance(tx: Transaction, actor: Actor, leaver: User, successor: User): Promise<void> {
  const reason = `${leaver.name} has left finance.`;
  await handOverBooks(tx, leaver.id, successor.id, reason);
  const theirs = and(
    eq(exceptions.ownerId, leaver.id),
    isOpen,
    isAnyOf(
      exceptions.kind,
      // A second look stays with them, or whoever it is about could come to own it.
      KIND_NAMES.filter((kind) => EXCEPTION_KINDS[kind].desk === "finance" && kind !== "second_look"),
    ),
  );
  await assignExceptions(tx, actor, theirs, { ownerId: successor.id, reason });
  await handOverAppKeys(tx, leaver, successor);
}

async function handOverWork(tx: Transaction, leaver: User, successor: User): Promise<number> {
  const count = await handOver(tx, leaver.id, successor.id);
  await tx.db.update(endpoints).set({ ownerId: successor.id }).where(eq(endpoints.ownerId, leaver.id));
  await handOverAppKeys(tx, leaver, successor);
  return count;
}

interface Change {
  id: string;
  name?: string;
  role?: PersonRole;
  lastDay?: string | null;
  successorId?: string;
}

export async function changePerson(
  tx: Transaction,
  actor: Actor,
  { id, successorId, ...change }: Change,
): Promise<void> {
  await lockPeople(tx);
  await endAccessPastLastDay(tx);
  const user = await readUser(tx, id);
  const { name = user.name, role = user.role, lastDay = user.lastDay } = change;
  await checkLastDay(tx, role, lastDay);
  if (role !== "admin") await requireAnotherAdmin(tx, actor, user);
  if (may(user.role, "triage") && !may(role, "triage")) {
    await handOverWork(tx, user, await chooseSuccessor(tx, actor, user, successorId));
  } else if (may(user.role, "finance") && !may(role, "finance")) {
    await handOverFinance(tx, actor, user, await chooseSuccessor(tx, actor, user, successorId));
  }
  await tx.db.update(users).set({ name, role, lastDay, updatedAt: tx.now() }).where(eq(users.id, id));
  forgetKeyChecks(tx);
}

/** Gives who took the work, and how many open exceptions that was. */
export async function removePerson(
  tx: Transaction,
  actor: Actor,
  { id, successorId }: Pick<Change, "id" | "successorId">,
): Promise<{ successor: User; exceptionsHandedOver: number }> {
  await lockPeople(tx);
  const user = await readUser(tx, id);
  await requireAnotherAdmin(tx, actor, user);
  const successor = await chooseSuccessor(tx, actor, user, successorId);
  const exceptionsHandedOver = await handOverWork(tx, user, successor);
  await endAccess(tx, id);
  return { successor, exceptionsHandedOver };
}

import { and, inArray, isNull } from "drizzle-orm";
import { users } from "@/db/schema/people";
import { sources } from "@/db/schema/sources";
import { ACCESS } from "@/lib/kernel/access";
import type { Transaction } from "@/lib/kernel/context";
import { found } from "@/lib/kernel/refusal";
import { checkOwner } from "@/lib/registers/sources/owners";
import { standInFinder } from "@/lib/registers/users/absences";
import { EXCEPTION_KINDS, type ExceptionKind } from "./kinds";

/** The people who can own work, oldest first. The lock makes a removal wait, so that its hand-over misses nothing. */
const lockOwners = (tx: Transaction) =>
  tx.db
    .select({ id: users.id, role: users.role })
    .from(users)
    .where(and(isNull(users.removedAt), inArray(users.role, ACCESS.triage)))
    .orderBy(users.createdAt, users.id)
    .for("key share");

export async function requireOwner(tx: Transaction, ownerId: string): Promise<void> {
  await lockOwners(tx);
  await checkOwner(tx, "ownerId", ownerId);
}

type Wish = string | null | undefined;

/**
 * Gives the first wished-for person who can own work, else the source's owner for the kind, else an admin.
 * For one who is away it gives their stand-in, except for a second look, which could so reach whoever it is about.
 */
export async function ownerChooser(tx: Transaction) {
  const owners = await lockOwners(tx);
  const able = new Set(owners.map(({ id }) => id));
  const desks = await tx.db
    .select({ id: sources.id, support: sources.supportOwnerId, finance: sources.financeOwnerId })
    .from(sources);
  const desksBySource = new Map(desks.map((desk) => [desk.id, desk]));
  const standInFor = await standInFinder(tx);
  return (kind: ExceptionKind, sourceId: number | null, ...wishes: Wish[]): string => {
    const usual = sourceId === null ? undefined : desksBySource.get(sourceId)?.[EXCEPTION_KINDS[kind].desk];
    const chosen = [...wishes, usual].find((id) => id && able.has(id));
    const ownerId = chosen ?? found(owners.find(({ role }) => role === "admin") ?? owners[0], "admin").id;
    return kind === "second_look" ? ownerId : standInFor(ownerId);
  };
}

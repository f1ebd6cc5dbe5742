// What can get round a second approver, and cannot wait for one, is put before somebody else afterwards.
import { and, eq, isNull, ne } from "drizzle-orm";
import { users } from "@/db/schema/people";
import type { Transaction } from "@/lib/kernel/context";
import { newId } from "@/lib/kernel/ids";
import { secondLookPrefix } from "@/lib/registers/exceptions/own-doing";
import { raiseExceptions, type ExceptionDraft } from "@/lib/registers/exceptions/raise";
import { secondPerson } from "./propose";

interface Doing extends Required<Pick<ExceptionDraft, "cause" | "fault" | "link">> {
  /** Whose doing it is. They cannot close the exception. */
  userId: string;
  /** Someone else in finance, if absent; failing that, in support. */
  ownerId?: string;
}

async function someoneInSupport(tx: Transaction, userId: string): Promise<string | undefined> {
  const [other] = await tx.db
    .select({ id: users.id })
    .from(users)
    .where(and(eq(users.role, "support"), isNull(users.removedAt), ne(users.id, userId)))
    .orderBy(users.createdAt)
    .limit(1);
  return other?.id;
}

/** Raises nothing if there is nobody else who could look. */
export async function askForSecondLook(tx: Transaction, { userId, ownerId, ...told }: Doing): Promise<void> {
  const owner = ownerId ?? (await secondPerson(tx, userId)) ?? (await someoneInSupport(tx, userId));
  const key = secondLookPrefix(userId) + newId(tx.now());
  if (owner) await raiseExceptions(tx, [{ key, kind: "second_look", ownerId: owner, ...told }]);
}

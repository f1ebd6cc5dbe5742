// What a person does to open exceptions without touching the books. Each verb takes a condition, for one or for many.
import { and, eq, ne, not, sql, type SQL } from "drizzle-orm";
import { isAnyOf } from "@/db/bulk";
import { exceptions, PLAIN_RESOLUTIONS, type Exception } from "@/db/schema/exceptions";
import { may, type Actor } from "@/lib/kernel/access";
import type { Transaction } from "@/lib/kernel/context";
import { DAY_MS, later } from "@/lib/kernel/durations";
import { found, Refusal } from "@/lib/kernel/refusal";
import { standInFinder } from "@/lib/registers/users/absences";
import { readUser } from "@/lib/registers/users/read";
import { reverseAcceptance } from "./acceptances";
import { changeExceptions, closeExceptions, type Closure } from "./change";
import { isFinanceToClose, KIND_NAMES } from "./kinds";
import { refuseOwnDoing } from "./own-doing";
import { ownerChooser, requireOwner } from "./owners";
import { dueTime, NOT_CLOSED } from "./raise";
import { readException } from "./view";

const MAX_SNOOZE_DAYS = 30;

/** Work for a person who is away goes to their stand-in, unless one of the two gives it. */
async function pastAbsence(tx: Transaction, giverId: string, wish: { ownerId: string; reason?: string }) {
  const standInId = (await standInFinder(tx))(wish.ownerId);
  if (standInId === wish.ownerId || [standInId, wish.ownerId].includes(giverId)) return wish;
  const { name } = await readUser(tx, wish.ownerId);
  return { ownerId: standInId, reason: `It was meant for ${name}, who is away. ${wish.reason ?? ""}`.trim() };
}

export async function assignExceptions(
  tx: Transaction,
  { userId }: Actor,
  where: SQL | undefined,
  wish: { ownerId: string; reason?: string },
  limit?: number,
) {
  await requireOwner(tx, wish.ownerId);
  const { ownerId, reason } = await pastAbsence(tx, userId, wish);
  if (ownerId === userId) await refuseOwnDoing(tx, userId, where);
  // A snooze was the last owner's choice, and would hide the work from the next.
  const values = { ownerId, snoozedUntil: null };
  return changeExceptions(
    tx,
    and(where, ne(exceptions.ownerId, ownerId)),
    values,
    { type: "assigned", userId, ownerId, note: reason },
    limit,
  );
}

/** Hides exceptions until a time, or with null shows them again. The due time stays. */
export async function snoozeExceptions(
  tx: Transaction,
  { userId }: Actor,
  where: SQL | undefined,
  { until, reason }: { until: Date | null; reason?: string },
  limit?: number,
) {
  if (until && (until <= tx.now() || until > later(tx.now(), MAX_SNOOZE_DAYS * DAY_MS)))
    throw new Refusal(400, `until: must be within the next ${MAX_SNOOZE_DAYS} days`);
  if (until) await refuseOwnDoing(tx, userId, where);
  const differs = sql`${exceptions.snoozedUntil} is distinct from ${until}::timestamptz`;
  return changeExceptions(
    tx,
    and(where, differs),
    { snoozedUntil: until },
    { type: "snoozed", userId, until, note: reason },
    limit,
  );
}

export async function closePlainly(
  tx: Transaction,
  actor: Actor,
  where: SQL | undefined,
  closure: Omit<Closure, "userId">,
  limit?: number,
): Promise<number> {
  await refuseOwnDoing(tx, actor.userId, where);
  const forFinance = isAnyOf(exceptions.kind, may(actor.role, "finance") ? [] : KIND_NAMES.filter(isFinanceToClose));
  const [barred] = await tx.db
    .select({ cause: exceptions.cause })
    .from(exceptions)
    .where(and(where, forFinance))
    .limit(1);
  if (barred) throw new Refusal(403, `Only finance can close this, since it is about the books: ${barred.cause}`);
  return closeExceptions(tx, and(where, not(forFinance)), { ...closure, userId: actor.userId }, limit);
}

async function reopen(tx: Transaction, userId: string, row: Exception, reason: string): Promise<void> {
  const chooseOwner = await ownerChooser(tx);
  const { kind } = await readException(tx, row.id);
  const raisedAt = tx.now();
  const ownerId = chooseOwner(kind, row.sourceId, row.ownerId);
  const opened = { ...NOT_CLOSED, ownerId, raisedAt, dueAt: dueTime(raisedAt, row.severity), snoozedUntil: null };
  await changeExceptions(
    tx,
    eq(exceptions.id, row.id),
    { ...opened, reopenings: row.reopenings + 1 },
    { type: "reopened", userId, ownerId, note: reason },
  );
}

const lockException = async (tx: Transaction, id: string): Promise<Exception> =>
  found((await tx.db.select().from(exceptions).where(eq(exceptions.id, id)).for("no key update"))[0], "exception");

/** Undoes a closure that moved no money, while the cause is still there. */
export async function reopenException(
  tx: Transaction,
  { userId }: Pick<Actor, "userId">,
  id: string,
  reason: string,
): Promise<void> {
  const row = await lockException(tx, id);
  if (row.status !== "closed") throw new Refusal(409, "This exception is open.");
  if (row.resolution !== "healed" && !PLAIN_RESOLUTIONS.some((plain) => plain === row.resolution))
    throw new Refusal(409, "Its closure changed the books, so reverse that decision instead.");
  if (row.causeGone) throw new Refusal(409, "Its cause is gone. It reopens by itself if the cause returns.");
  await reverseAcceptance(tx, id, { userId, reason });
  await reopen(tx, userId, row, reason);
}

/** For a match or a credit that is reversed: what it answered is a question again, if its cause is still there. */
export async function reopenMatched(tx: Transaction, { userId }: Pick<Actor, "userId">, id: string, reason: string) {
  const row = await lockException(tx, id);
  if (row.resolution === "matched" && !row.causeGone) await reopen(tx, userId, row, reason);
}

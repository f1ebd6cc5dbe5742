// The call that a verified notification asks for.
import { and, eq } from "drizzle-orm";
import { callAttempts, calls } from "@/db/schema/calls";
import { exceptions } from "@/db/schema/exceptions";
import { notifications } from "@/db/schema/inbox";
import { giveAnswer, recordSetbacks } from "@/lib/intake/inbox/answers";
import { readUnclaimed } from "@/lib/intake/inbox/claim";
import { exceptionKey } from "@/lib/intake/inbox/finish";
import { asStored, translate } from "@/lib/intake/inbox/translate";
import { transaction, type Context } from "@/lib/kernel/context";
import type { Verifier } from "@/lib/registers/sources/verifier";
import { attempt } from "./attempt";
import { crashOf, lockLeased, setbackOf, tryLater, type Leased } from "./queue";

/** A person has closed its exception and nobody has replayed it since, so the money is not to be accepted. */
async function wasGivenUp(ctx: Context, id: string): Promise<boolean> {
  const rows = await ctx.db
    .select({ id: notifications.id })
    .from(notifications)
    .innerJoin(exceptions, and(eq(exceptions.key, exceptionKey(id)), eq(exceptions.status, "closed")))
    .where(and(eq(notifications.id, id), eq(notifications.state, "exception")));
  return rows.length > 0;
}

/** Undefined if it no longer waits for a call, as after a correction. */
async function findAsking(ctx: Context, { source }: Verifier, id: string) {
  const [notification] = await readUnclaimed(ctx, [id]);
  if (!notification || (await wasGivenUp(ctx, id))) return undefined;
  const translated = translate(notification, source);
  return "reading" in translated && translated.ask ? asStored(notification) : undefined;
}

export async function followUp(ctx: Context, verifier: Verifier, call: Leased, id: string, stop: AbortSignal) {
  const { followUp: makeCall } = verifier.provider;
  const notification = await findAsking(ctx, verifier, id);
  if (!notification || !makeCall) {
    await ctx.db.delete(calls).where(and(eq(calls.id, call.id), eq(calls.leaseId, call.leaseId)));
    return;
  }
  const triedBefore = call.tries > 1 || (await ctx.db.$count(callAttempts, eq(callAttempts.notificationId, id))) > 0;
  const at = ctx.now();
  const result = await attempt(ctx, verifier, stop, (access) => makeCall(access, notification, { triedBefore }));

  await transaction(ctx, async (tx) => {
    // The inbox locks a notification before its call.
    await tx.db
      .select({ id: notifications.id })
      .from(notifications)
      .where(eq(notifications.id, id))
      .for("no key update");
    if (!(await lockLeased(tx, call))) return;
    const setbacks = [...crashOf(call, at), ...("body" in result ? [] : [setbackOf(result, at)])];
    await recordSetbacks(tx, id, setbacks);
    if (!("body" in result)) return tryLater(tx, call, result, setbacks);
    await giveAnswer(tx, id, { body: result.body, at }, result.note);
    await tx.db.delete(calls).where(eq(calls.id, call.id));
  });
}

import { and, eq, isNull, sql } from "drizzle-orm";
import { insertMany, isAnyOf, updateMany } from "@/db/bulk";
import { toMicros } from "@/db/micros";
import { pipelined } from "@/db/pipelined";
import { isProvidersOwn, attempts, notifications, type NotificationState } from "@/db/schema/inbox";
import { writePastFirst } from "@/lib/intake/catch-up/past-first";
import type { Transaction } from "@/lib/kernel/context";
import { later } from "@/lib/kernel/durations";
import { excerpt } from "@/lib/kernel/text";
import type { Ask } from "@/lib/providers/contract/calls";
import type { InvalidData } from "@/lib/providers/contract/provider";
import { providerOf } from "@/lib/providers/registry";
import { writeEffects, type Effects } from "@/lib/registers/effects/effects";
import type { ExceptionDraft } from "@/lib/registers/exceptions/raise";
import { mayBeAnnounced } from "@/lib/registers/outbox/missed";
import { askForCalls } from "./answers";
import type { BookedBatch, Outcome } from "./book-batch";
import type { Claimed } from "./claim";
import { statedBy } from "./stated";

/** Another worker, or a replay, has taken some of the batch. */
export class LeaseLost extends Error {
  constructor(readonly keptIds: Set<unknown>) {
    super("the lease was lost");
  }
}

export const exceptionKey = (notificationId: string): string => `notification:${notificationId}`;

export const aboutNotification = ({ id, sourceId, ownerId, paymentId }: Claimed) => ({
  key: exceptionKey(id),
  notificationId: id,
  sourceId,
  ownerId,
  paymentId,
});

const invalidData = (notification: Claimed, { message, fault, atRisk }: InvalidData): ExceptionDraft => ({
  ...aboutNotification(notification),
  kind: "invalid_data",
  cause: excerpt(message),
  fault: excerpt(fault),
  ...(atRisk && { amount: toMicros(atRisk.amount), currency: atRisk.currency }),
});

function paymentMissing({ notification, facts, paymentId }: Outcome): ExceptionDraft {
  const part = facts?.payment?.facts.find((fact) => "moved" in fact);
  return {
    ...aboutNotification(notification),
    kind: "payment_missing",
    cause: `It is about the payment ${facts?.payment?.id}, which has not been reported as paid, and the provider has stopped retrying.`,
    fault: "A refund or dispute came for a payment that never did.",
    paymentId,
    ...(part?.currency && { amount: toMicros(part.amount), currency: part.currency }),
  };
}

function unconfirmed({ notification, facts, paymentId }: Outcome, { why, urgent }: Ask): ExceptionDraft {
  const [stated] = statedBy(facts);
  return {
    ...aboutNotification(notification),
    kind: "unconfirmed",
    cause: excerpt(why),
    severity: urgent ? "urgent" : undefined,
    paymentId,
    ...(stated?.currency && { amount: toMicros(stated.amount), currency: stated.currency }),
  };
}

function conclude(result: Outcome, now: Date): { state: NotificationState; dueAt?: Date; exception?: ExceptionDraft } {
  const { notification, source, outcome, invalid, ask, facts } = result;
  if (outcome === "invalid") return { state: "exception", exception: invalid && invalidData(notification, invalid) };
  // What once moved the books stays applied for as long as it has facts, whatever a replay finds.
  if (outcome !== "waiting") return { state: notification.appliedAt && facts ? "applied" : outcome };
  const patienceMs = ask?.overdueMs ?? providerOf(source).retryHorizonMs(source.settings);
  const dueAt = later(new Date(notification.receivedAt), patienceMs);
  if (dueAt > now) return { state: "waiting", dueAt };
  return { state: "exception", exception: ask ? unconfirmed(result, ask) : paymentMissing(result) };
}

function finishedRow(result: Outcome, effects: Effects, now: Date) {
  const { notification, source, outcome, facts, paymentId } = result;
  const { id, externalId, type, origin, body, processedAt, appliedAt } = notification;
  const { state, dueAt = null, exception } = conclude(result, now);
  if (exception) effects.raised.push(exception);
  else if (notification.attempts > 1)
    effects.healed.push({ key: exceptionKey(id), because: "A later attempt succeeded." });
  if (!processedAt && isProvidersOwn(origin) && body)
    effects.originals.push({ id, source, externalId, type, origin, paymentId, facts, body });
  if (outcome === "applied" && !isProvidersOwn(origin) && paymentId && mayBeAnnounced(facts))
    effects.findings.push({ sourceId: source.id, paymentId, byLookup: origin === "lookup" });
  return {
    id,
    state,
    dueAt,
    facts,
    paymentId,
    awaitsPayment: outcome === "waiting" && !result.ask,
    processedAt: processedAt ? new Date(processedAt) : now,
    appliedAt: appliedAt ? new Date(appliedAt) : outcome === "applied" ? now : null,
    tries: 0,
    leaseId: null,
    leaseUntil: null,
  };
}

/**
 * Ends the wait of notifications whose payment has come. Their facts were filed already, so its arrival booked them.
 */
async function release(tx: Transaction, ids: string[], effects: Effects): Promise<void> {
  if (ids.length === 0) return;
  const now = tx.now();
  // One that is leased or queued again finds the payment by itself.
  const released = await tx.db
    .update(notifications)
    .set({
      state: "applied",
      awaitsPayment: false,
      dueAt: null,
      appliedAt: now,
      attempts: sql`${notifications.attempts} + 1`,
    })
    .where(
      and(
        isAnyOf(notifications.id, ids),
        eq(notifications.awaitsPayment, true),
        isAnyOf(notifications.state, ["waiting", "exception"]),
        isNull(notifications.leaseId),
      ),
    )
    .returning({ notificationId: notifications.id, number: notifications.attempts });
  const note = "Its payment came.";
  await insertMany(
    tx.db,
    attempts,
    released.map((row) => ({ ...row, at: now, outcome: "applied" as const, note })),
  );
  for (const { notificationId } of released) effects.healed.push({ key: exceptionKey(notificationId), because: note });
}

async function updateLeased(tx: Transaction, leaseId: string, rows: ReturnType<typeof finishedRow>[]): Promise<void> {
  // No statistics know a new lease. Expecting one row under it, Postgres would read the whole batch again for each.
  const isHeld = sql`coalesce(${notifications.leaseId} = ${leaseId}, false)`;
  const kept = await updateMany(tx.db, notifications, rows, sql`and ${isHeld} returning given.id`);
  if (kept.length < rows.length) throw new LeaseLost(new Set(kept.map(({ id }) => id)));
}

const recordAttempts = (tx: Transaction, outcomes: Outcome[], now: Date) =>
  insertMany(
    tx.db,
    attempts,
    outcomes.map(({ notification, source, outcome, note }) => ({
      notificationId: notification.id,
      number: notification.attempts,
      at: now,
      outcome,
      note,
      mappingVersion: providerOf(source).mappingVersion?.(source.settings),
    })),
  );

/** Writes each notification's new state and attempt, and all that the batch caused, if the lease still holds. */
export async function finishBatch(
  tx: Transaction,
  leaseId: string,
  { outcomes, effects, released }: BookedBatch,
): Promise<void> {
  const now = tx.now();
  const rows = outcomes.map((outcome) => finishedRow(outcome, effects, now));
  const paymentIds = outcomes.flatMap(({ paymentId }) => paymentId ?? []);
  const writePast = (endpointIds: string[]) => writePastFirst(tx, endpointIds, { paymentIds, live: effects.messages });
  await pipelined([
    updateLeased(tx, leaseId, rows),
    recordAttempts(tx, outcomes, now),
    release(tx, released, effects).then(() => writeEffects(tx, effects, writePast)),
  ]);
  await askForCalls(
    tx,
    outcomes.flatMap(({ ask, notification }) => (ask ? notification : [])),
  );
}

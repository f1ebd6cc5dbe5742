// Stores what came of attempts. The caller holds the endpoint's lock.
import { and, eq, isNotNull, not, sql } from "drizzle-orm";
import { arrayOf, givenRows, insertMany, isAnyOf } from "@/db/bulk";
import { backlog, endpointHours, messageAttempts, type Endpoint } from "@/db/schema/outbox";
import type { Transaction } from "@/lib/kernel/context";
import { HOUR_MS, later } from "@/lib/kernel/durations";
import { healExceptions, raiseExceptions } from "@/lib/registers/exceptions/raise";
import { headOfSubject } from "../backlog";
import { MAX_ATTEMPTS, waitBeforeMs } from "../schedule";
import type { Reply } from "../transports/transport";
import { gone, goneKey, replayFailed, undelivered, undeliveredKey } from "./exceptions";
import { afterReply, FAILURES_OF_AN_OUTAGE, type Standing } from "./pace";
import type { Outgoing } from "./pick";

export interface Attempt {
  message: Outgoing;
  at: Date;
  durationMs: number;
  reply: Reply;
}

const HTTP_GONE = 410;

const isDelivered = ({ message, reply }: Attempt) => reply.failure === null || message.acknowledged;
const wasLast = ({ message }: Attempt) => message.attempts + 1 >= MAX_ATTEMPTS;

async function writeHistory(tx: Transaction, endpointId: string, attempts: Attempt[]): Promise<void> {
  const rows = attempts.map(({ message, at, durationMs, reply: { status, contentType, reply, failure } }) => {
    const number = message.attempts + 1;
    return { endpointId, seq: message.seq, number, at, durationMs, status, contentType, reply, failure };
  });
  await insertMany(tx.db, messageAttempts, rows);
  const hour = new Date(Math.floor(tx.now().getTime() / HOUR_MS) * HOUR_MS);
  const failed = rows.filter(({ failure }) => failure !== null).length;
  const durationMs = rows.reduce((sum, row) => sum + row.durationMs, 0);
  await insertMany(
    tx.db,
    endpointHours,
    [{ endpointId, hour, acknowledged: rows.length - failed, failed, durationMs }],
    sql`on conflict (endpoint_id, hour) do update set acknowledged = endpoint_hours.acknowledged + excluded.acknowledged,
      failed = endpoint_hours.failed + excluded.failed, duration_ms = endpoint_hours.duration_ms + excluded.duration_ms`,
  );
}

async function scheduleRetries(tx: Transaction, failed: Attempt[]): Promise<void> {
  if (failed.length === 0) return;
  const { given } = givenRows(
    backlog,
    failed.map((attempt) => ({
      seq: attempt.message.seq,
      state: wasLast(attempt) ? ("undelivered" as const) : ("retrying" as const),
      dueAt: wasLast(attempt) ? null : later(attempt.at, waitBeforeMs(attempt.message.attempts + 2)),
      failedAt: attempt.at,
    })),
  );
  await tx.db.execute(sql`
    update backlog set state = given.state, due_at = given.due_at, failed_at = given.failed_at,
      attempts = attempts + 1, ready = false, urgent = false
    from ${given} where backlog.seq = given.seq`);
}

async function freeNextInLine(tx: Transaction, endpointId: string, finished: Attempt[]): Promise<void> {
  if (finished.length === 0) return;
  const subjects = finished.map(({ message }) => message.subjectId);
  await tx.db.execute(sql`
    update backlog set ready = true
    where seq = any(array(select ${headOfSubject(endpointId, sql`subject`)} from unnest(${arrayOf(subjects, "uuid")}) subject))
      and not ready and due_at is null`);
}

/**
 * Makes the endpoint's retries due now. Each is brought forward only once: a message that the app refuses on its
 * own merits would otherwise spend its attempts as fast as other messages succeed.
 */
export async function endOutage(tx: Transaction, endpoint: Endpoint): Promise<void> {
  await tx.db
    .update(backlog)
    .set({ ready: true, dueAt: null, hurried: true })
    .where(and(eq(backlog.endpointId, endpoint.id), isNotNull(backlog.dueAt), not(backlog.hurried)));
  const keys = [goneKey(endpoint), ...(endpoint.kind === "webhook" ? [] : [undeliveredKey(endpoint, "")])];
  await healExceptions(
    tx,
    keys.map((key) => ({ key, because: `${endpoint.name} acknowledges again.` })),
  );
}

function review(endpoint: Endpoint, attempts: Attempt[], now: Date) {
  const { failures, failingSince, lastFailure, restUntil } = endpoint;
  let standing: Standing = { failures, failingSince, lastFailure, restUntil };
  let recovered = false;
  let isGone = false;
  for (const { reply } of attempts) {
    recovered ||= reply.failure === null && standing.failures >= FAILURES_OF_AN_OUTAGE;
    const isNews = standing.failures === FAILURES_OF_AN_OUTAGE - 1 || standing.lastFailure !== reply.failure;
    standing = afterReply(standing, reply, now);
    // One 410 may be about one order, so it takes an outage; and a closed exception is not reopened by every probe.
    isGone = standing.failures >= FAILURES_OF_AN_OUTAGE && (isGone || (reply.status === HTTP_GONE && isNews));
  }
  return { standing, recovered, isGone };
}

/** Gives the endpoint's standing after these attempts, for the caller to store. */
export async function recordAttempts(tx: Transaction, endpoint: Endpoint, attempts: Attempt[]): Promise<Standing> {
  const { standing, recovered, isGone } = review(endpoint, attempts, tx.now());
  if (attempts.length === 0) return standing;
  const delivered = attempts.filter(isDelivered);
  const failed = attempts.filter((attempt) => !isDelivered(attempt));
  const givenUp = failed.filter(wasLast);

  await writeHistory(tx, endpoint.id, attempts);
  await tx.db.delete(backlog).where(
    isAnyOf(
      backlog.seq,
      delivered.map(({ message }) => message.seq),
    ),
  );
  await scheduleRetries(tx, failed);
  await freeNextInLine(tx, endpoint.id, [...delivered, ...givenUp]);
  if (recovered) await endOutage(tx, endpoint);
  if (endpoint.removedAt) return standing;

  const replays = delivered.filter(({ message }) => message.acknowledged || message.attempts >= MAX_ATTEMPTS);
  await healExceptions(
    tx,
    replays
      .filter(({ reply }) => reply.failure === null)
      .map(({ message }) => ({ key: undeliveredKey(endpoint, message.id), because: "A replay was acknowledged." })),
  );
  await raiseExceptions(tx, [
    ...givenUp.map(({ message, reply }) => undelivered(endpoint, message, reply.failure ?? "")),
    ...replays.flatMap(({ message, reply: { failure } }) =>
      failure === null ? [] : replayFailed(endpoint, message, failure),
    ),
    ...(isGone ? [gone(endpoint)] : []),
  ]);
  return standing;
}

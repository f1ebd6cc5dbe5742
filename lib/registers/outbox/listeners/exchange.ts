import { and, eq, isNotNull, or } from "drizzle-orm";
import { z } from "zod";
import { isAnyOf } from "@/db/bulk";
import { backlog, endpoints, messages, type Endpoint } from "@/db/schema/outbox";
import type { Actor } from "@/lib/kernel/access";
import { readCompany } from "@/lib/kernel/company/read";
import { transaction, type Context, type Transaction } from "@/lib/kernel/context";
import { later, MINUTE_MS } from "@/lib/kernel/durations";
import { excerpt } from "@/lib/kernel/text";
import { MAX_REPLY_BYTES } from "../limits";
import { isResting } from "../sending/pace";
import { pickNext } from "../sending/pick";
import { recordAttempts, type Attempt } from "../sending/record";
import { judge } from "../transports/post";
import { noReply, type Dialect } from "../transports/transport";
import { dialectOf } from "../transports/webhook";
import { LISTENER_LIFE_MS, lockListener } from "./listeners";

const MAX_REQUESTS = 10;

const attemptKey = { id: z.string().max(100), attempt: z.int().min(1) };

export const listenerReplies = z
  .array(
    z.object({
      ...attemptKey,
      durationMs: z.int().min(0).max(MINUTE_MS),
      status: z.int().min(100).max(999).nullable().describe("Null if no reply came."),
      headers: z.record(z.string(), z.string().max(2000)).describe("`content-type` and `location` are read."),
      body: z.string().max(MAX_REPLY_BYTES).describe("The reply's body, or why none came."),
    }),
  )
  .max(MAX_REQUESTS)
  .describe("What came of the requests that the last call gave.");

export const exchangeView = z.object({
  verdicts: z.array(z.object({ id: z.string(), failure: z.string().nullable() })),
  requests: z.array(
    z.object({
      ...attemptKey,
      type: z.string(),
      headers: z.record(z.string(), z.string()),
      body: z.string().describe("In base64."),
    }),
  ),
  paused: z.boolean(),
});

type Replies = z.infer<typeof listenerReplies>;

/** A reply counts only for the attempt that is next, so one that is reported twice counts once. */
async function attemptsOf(tx: Transaction, endpoint: Endpoint, dialect: Dialect, replies: Replies): Promise<Attempt[]> {
  if (replies.length === 0) return [];
  const { id, type, origin, notificationId, subjectId, seq } = messages;
  const { attempts, acknowledged, ownerId, background } = backlog;
  const ids = replies.map((reply) => reply.id);
  const waiting = await tx.db
    .select({ id, type, origin, notificationId, subjectId, seq, attempts, acknowledged, ownerId, background })
    .from(messages)
    .innerJoin(backlog, eq(backlog.seq, seq))
    .where(and(eq(messages.endpointId, endpoint.id), isAnyOf(id, ids), or(backlog.ready, isNotNull(backlog.dueAt))));
  return waiting.flatMap((message) => {
    const given = replies.find((reply) => reply.id === message.id && reply.attempt === message.attempts + 1);
    if (!given) return [];
    const { status, headers, body, durationMs } = given;
    const reply = status === null ? noReply(excerpt(body)) : judge({ status, headers, body }, dialect.unmetRule);
    return { message: { ...message, body: null }, at: later(tx.now(), -durationMs), durationMs, reply };
  });
}

/** Stores what came of a listener's last requests, and gives it the next, signed. One with no reply is given again. */
export function exchange(ctx: Context, actor: Actor, id: string, replies: Replies) {
  return transaction(ctx, async (tx): Promise<z.infer<typeof exchangeView>> => {
    const locked = await lockListener(tx, actor, id);
    const dialect = await dialectOf(tx, locked);
    const attempts = await attemptsOf(tx, locked, dialect, replies);
    const standing = await recordAttempts(tx, locked, attempts);
    const listensUntil = later(tx.now(), LISTENER_LIFE_MS);
    if (attempts.length > 0 || (locked.listensUntil ?? listensUntil) < later(listensUntil, -MINUTE_MS))
      await tx.db
        .update(endpoints)
        .set({ ...standing, listensUntil })
        .where(eq(endpoints.id, id));

    const paused = locked.paused || (await readCompany(tx)).outboxPaused;
    const mayPick = !paused && !isResting(standing, tx.now());
    const count = locked.strictOrder ? 1 : MAX_REQUESTS;
    const { outgoing = [] } = mayPick ? await pickNext(tx, { ...locked, ...standing }, [], count) : {};
    const requests = outgoing.flatMap(({ body, ...message }) => {
      if (body === null) return [];
      const request = dialect.requestFor({ ...message, body });
      const { headers } = request;
      const attempt = message.attempts + 1;
      return { id: message.id, attempt, type: message.type, headers, body: request.body.toString("base64") };
    });
    const verdicts = attempts.map(({ message, reply }) => ({ id: message.id, failure: reply.failure }));
    return { verdicts, requests, paused };
  });
}

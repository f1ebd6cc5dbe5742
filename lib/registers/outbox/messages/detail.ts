import { and, desc, eq, sql } from "drizzle-orm";
import { z } from "zod";
import { messageAttempts, messageReplays, messages } from "@/db/schema/outbox";
import { users } from "@/db/schema/people";
import { person } from "@/lib/kernel/api/fields";
import type { Context } from "@/lib/kernel/context";
import { found, Refusal } from "@/lib/kernel/refusal";
import { ORIGINAL_TYPE } from "../envelope";
import { unpack } from "../passed-request";
import { messageLink, messageView, showMessages } from "./view";

export const replyView = z.object({
  durationMs: z.int(),
  status: z.int().nullable().describe("Null if no HTTP reply came."),
  contentType: z.string().nullable(),
  reply: z.string().nullable().describe("The start of the reply's body."),
  failure: z.string().nullable().describe("Why it was not an acknowledgement; null if it was."),
});

export const messageDetail = messageView.extend({
  supersededBy: messageLink
    .nullable()
    .describe("The newest later message about the same record that the endpoint has acknowledged."),
  history: z.array(replyView.extend({ number: z.int(), at: z.date() })),
  replays: z.array(z.object({ at: z.date(), reason: z.string(), by: person })),
});

export async function readMessage(ctx: Context, id: string) {
  const [message] = await showMessages(ctx, sql`select endpoint_id, seq from messages where id = ${id}`);
  return found(message, "message");
}

export async function readMessageDetail(ctx: Context, id: string): Promise<z.infer<typeof messageDetail>> {
  const message = await readMessage(ctx, id);
  const { seq, endpoint, subjectId, type } = message;
  // The offset keeps the planner on the index of subjects. Originals neither supersede nor are superseded.
  const [supersededBy = null] = await ctx.db.execute<z.infer<typeof messageLink>>(sql`
    select id, type from (select * from messages where subject_id = ${subjectId} offset 0) related
    where endpoint_id = ${endpoint.id} and seq > ${seq} and origin is null and ${ORIGINAL_TYPE} not in (type, ${type})
      and (select state from backlog where seq = related.seq and not acknowledged) is null
    order by seq desc limit 1`);
  const history = await ctx.db
    .select()
    .from(messageAttempts)
    .where(and(eq(messageAttempts.endpointId, endpoint.id), eq(messageAttempts.seq, seq)))
    .orderBy(desc(messageAttempts.number));
  const replays = await ctx.db
    .select({
      at: messageReplays.at,
      reason: messageReplays.reason,
      by: { id: users.id, email: users.email, name: users.name },
    })
    .from(messageReplays)
    .innerJoin(users, eq(users.id, messageReplays.userId))
    .where(eq(messageReplays.seq, seq))
    .orderBy(desc(messageReplays.at));
  return { ...message, supersededBy, history, replays };
}

export const messageBody = z.object({
  body: z.string(),
  headers: z
    .record(z.string(), z.string())
    .optional()
    .describe("With the format `provider`: the provider's headers, before they are signed afresh."),
});

/** Reads a message's body. Inside a transaction, the body cannot expire until that ends. */
export async function readMessageBody(ctx: Context, id: string): Promise<z.infer<typeof messageBody>> {
  const query = ctx.db
    .select({ body: messages.body, origin: messages.origin })
    .from(messages)
    .where(eq(messages.id, id));
  const { body, origin } = found((await (ctx.parent ? query.for("share") : query))[0], "message");
  if (body === null) throw new Refusal(410, "This message's body is no longer kept.");
  const request = origin && unpack(body);
  return request ? { body: request.body.toString(), headers: request.headers } : { body };
}

import { transaction } from "@/lib/kernel/context";
import { newId } from "@/lib/kernel/ids";
import { enqueueMessages } from "@/lib/registers/outbox/enqueue";
import { sendDue } from "@/lib/registers/outbox/sending/send-due";
import { serve } from "./loopback";

export const acknowledge = (response) => response.writeHead(200, { "content-type": "text/plain" }).end("OK");
export const refuse = (response) => response.writeHead(503).end("down for repairs");

/** An endpoint on a loopback server. Set `answer` to change how it replies. */
export async function addEndpoint(app, answer = acknowledge, options = {}) {
  const receiver = { answer, requests: [] };
  const url = await serve(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    const received = {
      ...JSON.parse(body),
      id: request.headers["webhook-id"],
      headers: request.headers,
      body,
      at: app.clock.now(),
    };
    receiver.requests.push(received);
    receiver.answer(response, received);
  });
  const { id, secret } = await app.api("POST", "/endpoints", { url: `${url}/in`, mode: "live", ...options });
  return Object.assign(receiver, {
    id,
    secret,
    names: () => receiver.requests.map(({ data }) => data.reference),
    messages: async (query = {}) => (await app.list("/messages", { endpoint: id, ...query })).reverse(),
    read: () => app.api("GET", `/endpoints/${id}`),
    change: (changes) => app.api("PATCH", `/endpoints/${id}`, changes),
  });
}

/** Gives a function that writes messages by name: "a2" is the second revision of the record "a". */
export function announcer(app) {
  const subjects = new Map();
  return (...names) => {
    const drafts = names.map((reference) => {
      const [, record, revision] = /^(.*\D)(\d+)$/.exec(reference);
      subjects.set(record, subjects.get(record) ?? newId(app.clock.now()));
      const subjectId = subjects.get(record);
      return {
        type: "payment.updated",
        mode: "live",
        subjectId,
        revision: Number(revision),
        data: () => ({ reference }),
      };
    });
    return transaction(app.ctx, (tx) => enqueueMessages(tx, drafts, []));
  };
}

/** The first messages of `count` records. */
export const manyNames = (count, prefix = "p") => Array.from({ length: count }, (_, index) => `${prefix}${index}-1`);

/** Runs the outbox alone, until nothing is due. */
export const send = (app, ctx = app.ctx, signal = AbortSignal.timeout(30_000)) => sendDue(ctx, ["webhook"], signal);

/** Moves the clock from one due time to the next, until nothing more is scheduled. */
export async function runOutTheSchedule(app) {
  for (;;) {
    await send(app);
    const [{ due }] = await app.sql`
      select min(greatest(due_at, rest_until))::text as due from backlog join endpoints on endpoints.id = endpoint_id
      where due_at is not null or ready`;
    if (!due) return;
    app.clock.set(due);
  }
}

import { setTimeout as sleep } from "node:timers/promises";
import { ORPCError } from "@orpc/client";
import { request } from "undici";
import { errorMessage } from "@/lib/kernel/log";
import { excerpt } from "@/lib/kernel/text";
import { MAX_REPLY_BYTES } from "@/lib/registers/outbox/limits";
import { REPLY_LIMIT_MS } from "@/lib/registers/outbox/transports/transport";
import { client, serverUrl } from "./client";
import { stopSignal } from "./stop-signal";

const POLL_MS = 500;
const RECONNECT_MS = 3000;
const CALL_LIMIT_MS = 30_000;

export interface ListenOptions {
  forwardTo: URL;
  format: "quittance" | "provider";
  types?: string[];
  any2xx?: boolean;
}

type Request = Awaited<ReturnType<typeof client.listeners.exchange>>["requests"][number];
type Reply = Awaited<ReturnType<typeof forward>>;

async function forward(url: URL, { id, attempt, headers, body }: Request) {
  const started = performance.now();
  const about = () => ({ id, attempt, durationMs: Math.min(Math.round(performance.now() - started), REPLY_LIMIT_MS) });
  try {
    const signal = AbortSignal.timeout(REPLY_LIMIT_MS);
    const reply = await request(url, { method: "POST", headers, body: Buffer.from(body, "base64"), signal });
    const text = (await reply.body.text()).slice(0, MAX_REPLY_BYTES);
    const read = ["content-type", "location"].map((name) => [name, excerpt(String(reply.headers[name] ?? ""), 200)]);
    return {
      ...about(),
      status: reply.statusCode,
      headers: Object.fromEntries(read) as Request["headers"],
      body: text,
    };
  } catch (error) {
    const cause = error instanceof AggregateError ? (error.errors[0] as unknown) : error;
    return { ...about(), status: null, headers: {}, body: excerpt(`No reply: ${errorMessage(cause)}`) };
  }
}

/** Replies that could not be reported are kept for the next call, so that a lost connection repeats no request. */
async function relay(id: string, url: URL, stopping: AbortSignal): Promise<void> {
  const rest = (ms: number) => sleep(ms, undefined, { signal: stopping }).catch(() => {});
  let sent: { type: string; reply: Reply }[] = [];
  let trouble: string | undefined;
  function say(next: string | undefined): void {
    if (next !== trouble) console.error(next ?? "Listening again.");
    trouble = next;
  }

  while (!stopping.aborted) {
    const replies = sent.map(({ reply }) => reply);
    const answer = await client.listeners
      .exchange({ id, replies }, { signal: AbortSignal.timeout(CALL_LIMIT_MS) })
      .catch((error: unknown) => {
        if (error instanceof ORPCError && error.status === 404)
          throw new Error("This listener was removed, by a person or after ten silent minutes. Start it again.");
        if (error instanceof ORPCError && error.status < 500 && error.status !== 429) throw error;
        say(`${errorMessage(error)} Trying again.`);
      });
    if (!answer) {
      await rest(RECONNECT_MS);
      continue;
    }
    for (const { type, reply } of sent) {
      const failure = answer.verdicts.find((verdict) => verdict.id === reply.id)?.failure;
      const outcome = failure ? `${failure} It will be retried.` : `${reply.status} in ${reply.durationMs} ms`;
      console.log(`${type}  ${outcome}  ${serverUrl(`/messages/${reply.id}`).href}`);
    }
    say(answer.paused ? "Sending is paused, so messages wait." : undefined);
    sent = [];
    for (const one of answer.requests)
      if (!stopping.aborted) sent.push({ type: one.type, reply: await forward(url, one) });
    if (sent.length === 0) await rest(POLL_MS);
  }
}

export async function listen(source: string, { forwardTo, format, types, any2xx }: ListenOptions): Promise<void> {
  const stopping = new AbortController();
  void stopSignal().then(() => stopping.abort());
  const secret = process.env.QUITTANCE_SIGNING_SECRET || undefined;
  const ack = any2xx ? "any_2xx" : "exact";
  const listener = await client.listeners.start({ source, url: forwardTo.href, format, types, ack, secret });
  const signedWith = secret ? "QUITTANCE_SIGNING_SECRET" : (listener.secret ?? "the source's secret");
  console.error(`Forwarding ${source} to ${forwardTo.href}, signed with ${signedWith}`);
  console.error(`Its messages: ${serverUrl(`/endpoints/${listener.id}`).href}. Stop with Ctrl-C.`);
  await relay(listener.id, forwardTo, stopping.signal);
  // One that cannot be removed now is removed by the server once it has been silent.
  await client.listeners.stop({ id: listener.id }, { signal: AbortSignal.timeout(RECONNECT_MS) }).catch(() => {});
}

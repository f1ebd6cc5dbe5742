import type { Dispatcher } from "undici";
import type { Endpoint } from "@/db/schema/outbox";
import { SECOND_MS } from "@/lib/kernel/durations";
import { errorMessage } from "@/lib/kernel/log";
import { excerpt } from "@/lib/kernel/text";
import { noReply, REPLY_LIMIT_MS, type Reply } from "./transport";

const MAX_REPLY_BYTES = 16 * 1024;
const MAX_EXCERPT_CHARS = 2000;

interface Received {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  body: string;
}

export interface Post {
  url: URL;
  headers: Record<string, string>;
  body: string;
  ack: Endpoint["ack"];
  limitMs?: number;
}

function headerOf({ headers }: Received, name: string): string | undefined {
  const value = headers[name];
  return Array.isArray(value) ? value[0] : value;
}

function whyNotAcknowledged(received: Received, ack: Endpoint["ack"]): string | null {
  const { status, body } = received;
  if (status >= 300 && status < 400) {
    const place = excerpt(headerOf(received, "location") ?? "nowhere", 200);
    return `HTTP ${status}, a redirect to ${place}. Redirects are not followed.`;
  }
  if (status < 200 || status >= 400) return `HTTP ${status}.`;
  if (ack === "any_2xx" || (status === 202 && body === "")) return null;
  const isPlainText = /^text\/plain\s*(;|$)/i.test(headerOf(received, "content-type") ?? "");
  if (status === 200 && isPlainText && body.trim() === "OK") return null;
  return `HTTP ${status}, but only 200 with the text/plain body OK, or 202 with no body, acknowledges.`;
}

function judge(received: Received, ack: Endpoint["ack"]): Reply {
  const contentType = headerOf(received, "content-type");
  const retryAfter = [429, 503].includes(received.status) ? Number(headerOf(received, "retry-after")) : 0;
  return {
    status: received.status,
    contentType: contentType === undefined ? null : excerpt(contentType, 200),
    reply: excerpt(received.body, MAX_EXCERPT_CHARS),
    failure: whyNotAcknowledged(received, ack),
    retryAfterMs: retryAfter > 0 ? retryAfter * SECOND_MS : undefined,
  };
}

/** Posts, reads the reply up to a byte cap and a deadline, and judges what was read by then. */
export function post(dispatcher: Dispatcher, request: Post, signal: AbortSignal): Promise<Reply> {
  const { url, headers, body, ack, limitMs = REPLY_LIMIT_MS } = request;
  return new Promise((resolve) => {
    const chunks: Buffer[] = [];
    let bytes = 0;
    let received: Received | undefined;
    let exchange: Dispatcher.DispatchController | undefined;
    let ended = false;

    function end(failure: string): void {
      if (ended) return;
      ended = true;
      clearTimeout(deadline);
      signal.removeEventListener("abort", onStop);
      if (received) received.body = Buffer.concat(chunks, Math.min(bytes, MAX_REPLY_BYTES)).toString();
      resolve(received ? judge(received, ack) : noReply(failure));
    }
    function hangUp(why: string): void {
      end(why);
      exchange?.abort(new Error(why));
    }
    const onStop = () => hangUp("The sender stopped.");
    const deadline = setTimeout(hangUp, limitMs, `No reply within ${limitMs / SECOND_MS} seconds.`);
    signal.addEventListener("abort", onStop);

    // The handler interface makes no stream for the reply, which would cost more than the rest of the attempt.
    dispatcher.dispatch(
      { origin: url.origin, path: url.pathname + url.search, method: "POST", headers, body },
      {
        onRequestStart(controller) {
          exchange = controller;
          if (ended) hangUp("The connection opened too late.");
        },
        onResponseStart(_, status, replyHeaders) {
          if (status >= 200) received = { status, headers: replyHeaders, body: "" };
        },
        onResponseData(_, chunk) {
          chunks.push(chunk);
          bytes += chunk.length;
          if (bytes > MAX_REPLY_BYTES) hangUp("The reply is too long.");
        },
        onResponseEnd: () => end("The reply was empty."),
        onResponseError: (_, error) => end(excerpt(`No reply: ${errorMessage(error)}`)),
      },
    );
  });
}

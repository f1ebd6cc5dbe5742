import type { Dispatcher } from "undici";
import { SECOND_MS } from "@/lib/kernel/durations";
import { errorMessage } from "@/lib/kernel/log";
import { excerpt } from "@/lib/kernel/text";
import { MAX_REPLY_BYTES } from "../limits";
import { noReply, REPLY_LIMIT_MS, type Dialect, type Reply } from "./transport";

const MAX_EXCERPT_CHARS = 2000;

interface Received {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  body: string;
}

export interface Post {
  url: URL;
  headers: Record<string, string>;
  body: string | Buffer;
  unmetRule: Dialect["unmetRule"];
  limitMs?: number;
}

function headerOf({ headers }: Received, name: string): string | undefined {
  const value = headers[name];
  return Array.isArray(value) ? value[0] : value;
}

function whyNotAcknowledged(received: Received, unmetRule: Post["unmetRule"]): string | null {
  const { status, body } = received;
  if (status >= 300 && status < 400) {
    const place = excerpt(headerOf(received, "location") ?? "nowhere", 200);
    return `HTTP ${status}, a redirect to ${place}. Redirects are not followed.`;
  }
  if (status < 200 || status >= 400) return `HTTP ${status}.`;
  const rule = unmetRule({ status, contentType: headerOf(received, "content-type"), body });
  return rule === undefined ? null : `HTTP ${status}, but only ${rule}.`;
}

/** A date is measured from the reply's own, since the receiver's clock may differ from ours. */
function askedWaitMs(received: Received): number {
  const asked = headerOf(received, "retry-after") ?? "";
  if (Number.isFinite(Number(asked))) return Number(asked) * SECOND_MS;
  return Date.parse(asked) - (Date.parse(headerOf(received, "date") ?? "") || Date.now());
}

export function judge(received: Received, unmetRule: Post["unmetRule"]): Reply {
  const contentType = headerOf(received, "content-type");
  const waitMs = [429, 503].includes(received.status) ? askedWaitMs(received) : 0;
  return {
    status: received.status,
    contentType: contentType === undefined ? null : excerpt(contentType, 200),
    reply: excerpt(received.body, MAX_EXCERPT_CHARS),
    failure: whyNotAcknowledged(received, unmetRule),
    retryAfterMs: waitMs > 0 ? waitMs : undefined,
  };
}

/** Posts, reads the reply up to a byte cap and a deadline, and judges what was read by then. */
export function post(dispatcher: Dispatcher, request: Post, signal: AbortSignal): Promise<Reply> {
  const { url, headers, body, unmetRule, limitMs = REPLY_LIMIT_MS } = request;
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
      resolve(received ? judge(received, unmetRule) : noReply(failure));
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

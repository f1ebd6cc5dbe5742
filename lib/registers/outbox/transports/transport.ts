import type { MessageOrigin } from "@/db/schema/outbox";
import { SECOND_MS } from "@/lib/kernel/durations";
import type { HandlerReply, WireRequest } from "@/lib/providers/contract/sender";

/** From the start of an attempt to the end of its reply. */
export const REPLY_LIMIT_MS = 15 * SECOND_MS;

export interface Reply {
  /** Null if no reply came. */
  status: number | null;
  contentType: string | null;
  /** An excerpt of the body. */
  reply: string | null;
  /** Why it does not count as an acknowledgement, or null if it does. */
  failure: string | null;
  /** The wait that an overloaded receiver asked for. */
  retryAfterMs?: number;
}

interface Message {
  id: string;
  body: string;
  origin?: MessageOrigin | null;
}

/** How an endpoint's format signs a message at the time of an attempt, and what else than a 2xx it asks of a reply. */
export interface Dialect {
  requestFor: (message: Message) => WireRequest;
  unmetRule: (reply: HandlerReply) => string | undefined;
}

/** Makes one attempt. What goes wrong on the way is the reply's `failure`. */
export type Transport = (message: Message, signal: AbortSignal) => Promise<Reply>;

export const noReply = (failure: string): Reply => ({ status: null, contentType: null, reply: null, failure });

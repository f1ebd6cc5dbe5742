// What the simulated APIs share.
import type { IncomingMessage, RequestListener } from "node:http";
import { text } from "node:stream/consumers";

export interface ApiReply {
  status: number;
  /** Bytes are sent as they are, and anything else as JSON. */
  body: unknown;
  headers?: Record<string, string>;
}

/**
 * Lets a test answer a call in the API's place, or hold it up. "drop" cuts its connection before the API has seen it,
 * and "lose reply" after.
 */
export type Interference = (url: URL, callNumber: number) => Interfering | Promise<Interfering>;
type Interfering = ApiReply | "drop" | "lose reply" | undefined;

export interface SimulatedApi {
  listener: RequestListener;
  /** Every call so far. */
  calls: URL[];
  interfere?: Interference;
}

export function simulatedApi(answer: (url: URL, request: IncomingMessage, body: string) => ApiReply): SimulatedApi {
  async function replyTo(request: IncomingMessage): Promise<ApiReply | undefined> {
    const url = new URL(request.url ?? "/", "http://127.0.0.1");
    const body = await text(request);
    const callNumber = api.calls.push(url);
    const instead = await api.interfere?.(url, callNumber);
    if (instead === "drop") return undefined;
    const reply = typeof instead === "object" ? instead : answer(url, request, body);
    return instead === "lose reply" ? undefined : reply;
  }

  const api: SimulatedApi = {
    calls: [],
    listener(request, response) {
      function send(reply: ApiReply | undefined): void {
        if (!reply) response.destroy();
        else
          response
            .writeHead(reply.status, { "content-type": "application/json", ...reply.headers })
            .end(Buffer.isBuffer(reply.body) ? reply.body : JSON.stringify(reply.body));
      }
      replyTo(request).then(send, (error: Error) => response.destroy(error));
    },
  };
  return api;
}

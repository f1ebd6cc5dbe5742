// What the simulated APIs share.
import type { IncomingMessage, RequestListener } from "node:http";

export interface ApiReply {
  status: number;
  body: unknown;
  headers?: Record<string, string>;
}

/** Lets a test answer a call in the API's place, or with "drop" cut its connection. */
export type Interference = (url: URL, callNumber: number) => ApiReply | "drop" | undefined;

export interface SimulatedApi {
  listener: RequestListener;
  /** Every call so far. */
  calls: URL[];
  interfere?: Interference;
}

export function simulatedApi(answer: (url: URL, request: IncomingMessage) => ApiReply): SimulatedApi {
  const api: SimulatedApi = {
    calls: [],
    listener(request, response) {
      const url = new URL(request.url ?? "/", "http://127.0.0.1");
      const reply = api.interfere?.(url, api.calls.length + 1) ?? answer(url, request);
      api.calls.push(url);
      if (reply === "drop") {
        response.destroy();
        return;
      }
      response.writeHead(reply.status, { "content-type": "application/json", ...reply.headers });
      response.end(JSON.stringify(reply.body));
    },
  };
  return api;
}

// What the product calls: each history's provider, and the merchant's app.
import type { IncomingMessage, RequestListener } from "node:http";
import { text } from "node:stream/consumers";
import type { Message } from "./replies";
import type { World } from "./world";

export const APP_PATH = "/app";
/** In the words of every provider at once. */
const NOT_FOUND = {
  errors: [{ code: "TRANSACTION_NOT_FOUND" }],
  name: "RESOURCE_NOT_FOUND",
  status: { statusCode: "DATA_NOT_FOUND" },
  error: { type: "invalid_request_error", code: "resource_missing" },
};

/** The app refuses some messages once, so that later ones have the chance to overtake them. */
export function outside(worlds: Map<string, World>): RequestListener {
  const refused = new Set<string>();

  async function hear(request: IncomingMessage): Promise<boolean> {
    const id = String(request.headers["webhook-id"]);
    const message = { ...(JSON.parse(await text(request)) as Message), id };
    const { source, reference, revision } = message.data;
    if (revision % 4 === 2 && !refused.has(id)) return !refused.add(id);
    const heard = worlds.get(source ?? reference?.replace(/-\w+$/, "") ?? "")?.heard;
    if (!heard?.some((earlier) => earlier.id === id)) heard?.push(message);
    return true;
  }

  return async (request, response) => {
    const url = new URL(request.url ?? "", "http://127.0.0.1");
    if (url.pathname === APP_PATH) {
      response.writeHead((await hear(request)) ? 200 : 500, { "content-type": "text/plain" }).end("OK");
      return;
    }
    // Where a call carries a token or nothing, its address names the history.
    const slug = /\bsim\d+x\b/.exec(url.pathname)?.[0] ?? request.headers.authorization?.split("_").at(-1);
    const world = worlds.get(slug ?? "");
    const answer = world?.provider.answer?.(world, url);
    response
      .writeHead(answer ? 200 : 404, { "content-type": "application/json" })
      .end(Buffer.isBuffer(answer) ? answer : JSON.stringify(answer ?? NOT_FOUND));
  };
}

import type { Readable } from "node:stream";
import type { Context } from "@/lib/context";
import { MAX_BODY_BYTES, receive } from "@/lib/inbox/receive";
import { readBody } from "./read-body";

const TOO_LARGE = {
  status: 413,
  headers: { "content-type": "application/json" },
  body: JSON.stringify({ message: `The body is larger than ${MAX_BODY_BYTES} bytes.` }),
};

export async function answerIntake(ctx: Context, slug: string, headers: Record<string, string>, stream: Readable) {
  const body = await readBody(stream, headers["content-length"], MAX_BODY_BYTES);
  return body ? receive(ctx, slug, headers, body) : TOO_LARGE;
}

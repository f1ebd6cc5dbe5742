import { MAX_BODY_BYTES, receive } from "@/lib/intake/receiving/receive";
import type { Context } from "@/lib/kernel/context";
import type { Reply } from "@/lib/kernel/http";
import { countIntakeReply } from "@/lib/service/monitoring/metrics";
import type { Incoming } from "./incoming";
import { readBody } from "./read-body";

const TOO_LARGE: Reply = {
  status: 413,
  headers: { "content-type": "application/json" },
  body: JSON.stringify({ message: `The body is larger than ${MAX_BODY_BYTES} bytes.` }),
};

export async function answerIntake(ctx: Context, slug: string, incoming: Incoming): Promise<Reply> {
  const body = await readBody(incoming, MAX_BODY_BYTES);
  const reply = body ? await receive(ctx, slug, incoming.headers, body) : TOO_LARGE;
  countIntakeReply(ctx, reply.status);
  return reply;
}

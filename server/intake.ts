import { MAX_BODY_BYTES, receive, refuse } from "@/lib/intake/receiving/receive";
import type { Context } from "@/lib/kernel/context";
import type { Reply } from "@/lib/kernel/http";
import { Refusal } from "@/lib/kernel/refusal";
import { countIntakeReply } from "@/lib/service/monitoring/metrics";
import type { Incoming } from "./incoming";
import { readBody } from "./read-body";

const TOO_LARGE = refuse(413, `The body is larger than ${MAX_BODY_BYTES} bytes.`);

export async function answerIntake(ctx: Context, slug: string, incoming: Incoming): Promise<Reply> {
  const reply = await readBody(incoming, MAX_BODY_BYTES).then(
    (body) => (body ? receive(ctx, slug, incoming.headers, body) : TOO_LARGE),
    (error: unknown) => {
      if (!(error instanceof Refusal)) throw error;
      return refuse(error.status, error.message, { connection: "close" });
    },
  );
  countIntakeReply(ctx, reply.status);
  return reply;
}

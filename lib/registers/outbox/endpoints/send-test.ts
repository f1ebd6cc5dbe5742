import type { Endpoint } from "@/db/schema/outbox";
import { transaction, type Context } from "@/lib/kernel/context";
import { newId } from "@/lib/kernel/ids";
import { TEST_TYPE } from "../envelope";
import { messageId } from "../message-id";
import { IN_GOOD_STANDING } from "../sending/pace";
import { endOutage } from "../sending/record";
import { transportFor } from "../transports/choose";
import type { Reply } from "../transports/transport";
import { changeEndpoint } from "./change";

/** One attempt that is not stored or retried. If a failing endpoint acknowledges it, its backlog starts to leave. */
export async function sendTest(
  ctx: Context,
  endpoint: Endpoint,
  body: string,
): Promise<Reply & { durationMs: number }> {
  const id = messageId(newId(ctx.now()), 1, TEST_TYPE, endpoint.id);
  const started = performance.now();
  const reply = await transportFor(ctx, endpoint)({ id, body }, new AbortController().signal);
  const durationMs = Math.round(performance.now() - started);
  if (reply.failure === null && endpoint.failures > 0) {
    await transaction(ctx, async (tx) => {
      await changeEndpoint(tx, endpoint, IN_GOOD_STANDING);
      await endOutage(tx, endpoint);
    });
  }
  return { ...reply, durationMs };
}

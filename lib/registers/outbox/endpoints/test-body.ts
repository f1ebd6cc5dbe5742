import type { Endpoint } from "@/db/schema/outbox";
import type { Context } from "@/lib/kernel/context";
import { newId } from "@/lib/kernel/ids";
import { Refusal } from "@/lib/kernel/refusal";
import { providerOf } from "@/lib/providers/registry";
import { envelope, TEST_TYPE } from "../envelope";
import { pack } from "../passed-request";
import { sourceOfHandler } from "../transports/pass-through";

/** A message that an app acknowledges and does nothing about. */
export async function testBodyFor(ctx: Context, endpoint: Endpoint): Promise<string> {
  if (endpoint.listensUntil)
    throw new Refusal(422, "A listener fetches its messages. Send its source samples instead.");
  if (endpoint.format === "quittance") return envelope(TEST_TYPE, ctx.now(), 1, { endpointId: endpoint.id });
  const seed = newId(ctx.now()).replaceAll("-", "");
  const request = providerOf(await sourceOfHandler(ctx, endpoint)).sender.harmless?.(seed, endpoint.mode, ctx.now());
  if (!request)
    throw new Refusal(422, "This provider has no notification that is sure to be harmless. Replay a message instead.");
  return pack({ externalId: seed, ...request });
}

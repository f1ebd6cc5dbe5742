// Speaks to a handler as its provider would.
import type { Endpoint } from "@/db/schema/outbox";
import type { Source } from "@/db/schema/sources";
import type { Context } from "@/lib/kernel/context";
import { unseal } from "@/lib/kernel/sealing";
import { providerOf } from "@/lib/providers/registry";
import { furtherKeysOf } from "@/lib/registers/sources/credentials";
import { loadSources } from "@/lib/registers/sources/find";
import { verifierOf } from "@/lib/registers/sources/verifier";
import { headersOf } from "../headers";
import { unpack, type PassedRequest } from "../passed-request";
import type { Dialect } from "./transport";

export async function sourceOfHandler(ctx: Context, { sourceIds: [sourceId = 0] }: Endpoint): Promise<Source> {
  return (await loadSources(ctx, [{ sourceId }]))(sourceId);
}

type Secrets = [secret: string, previousSecret?: string];

/** The source's secrets as they are at each attempt, so that a handler can follow a rotation while it overlaps. */
function borrowedSecrets(ctx: Context, source: Source): (request: PassedRequest) => Secrets {
  const { provider, secret, previousSecret } = verifierOf(ctx, source);
  const further = furtherKeysOf(ctx, source);
  return ({ headers, body, receivedAt, currency }) => {
    const key = further.find((one) =>
      receivedAt
        ? provider.verify({ headers, body, receivedAt }, one.secret, source.settings, source) === undefined
        : one.name.toUpperCase() === currency,
    );
    if (key) return [key.secret];
    const overlaps = source.previousSecretUntil !== null && ctx.now() < source.previousSecretUntil;
    return [secret, overlaps ? previousSecret : undefined];
  };
}

export async function providerDialect(ctx: Context, endpoint: Endpoint): Promise<Dialect> {
  const source = await sourceOfHandler(ctx, endpoint);
  const { sender } = providerOf(source);
  const own: Secrets = [unseal(ctx, endpoint.sealedSecret)];
  const secretsFor = endpoint.borrowsSecret ? borrowedSecrets(ctx, source) : () => own;
  const added = headersOf(ctx, endpoint);
  return {
    requestFor({ id, body, origin }) {
      const request = unpack(body);
      const [secret, previousSecret] = secretsFor(request);
      // The provider's headers go last, so that none of the endpoint's can change what is signed or said.
      const headers: Record<string, string> = { ...added, ...request.headers, "quittance-message-id": id };
      if (origin && origin !== "received") headers["quittance-origin"] = origin;
      return sender.sign({ headers, body: request.body }, secret, ctx.now(), source.settings, previousSecret);
    },
    unmetRule: (reply) => sender.unmetRule(reply, source.settings),
  };
}

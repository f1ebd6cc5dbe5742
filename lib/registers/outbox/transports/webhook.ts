// Quittance's own messages are Standard Webhooks: https://github.com/standard-webhooks/standard-webhooks
import { randomBytes } from "node:crypto";
import type { Endpoint } from "@/db/schema/outbox";
import type { Context } from "@/lib/kernel/context";
import { guardedDispatcher } from "@/lib/kernel/network/connect";
import { unseal } from "@/lib/kernel/sealing";
import { signStandard } from "@/lib/providers/standard/sender";
import { anySuccess, onlyOkOrAccepted } from "@/lib/providers/toolkit/replies";
import { headersOf } from "../headers";
import { providerDialect } from "./pass-through";
import { post } from "./post";
import type { Dialect, Transport } from "./transport";

const SECRET_BYTES = 32;

export const newSigningSecret = (): string => `whsec_${randomBytes(SECRET_BYTES).toString("base64")}`;

function signingSecrets(ctx: Context, { sealedSecret, sealedPreviousSecret, previousSecretUntil }: Endpoint): string[] {
  const overlaps = sealedPreviousSecret && previousSecretUntil && ctx.now() < previousSecretUntil;
  return (overlaps ? [sealedSecret, sealedPreviousSecret] : [sealedSecret]).map((sealed) => unseal(ctx, sealed));
}

function ownDialect(ctx: Context, endpoint: Endpoint): Dialect {
  const secrets = signingSecrets(ctx, endpoint);
  const headers = {
    "webhook-id": "",
    "user-agent": "Quittance",
    ...headersOf(ctx, endpoint),
    "content-type": "application/json",
  };
  return {
    requestFor: ({ id, body }) =>
      signStandard({ headers: { ...headers, "webhook-id": id }, body: Buffer.from(body) }, secrets, ctx.now()),
    unmetRule: onlyOkOrAccepted,
  };
}

export async function dialectOf(ctx: Context, endpoint: Endpoint): Promise<Dialect> {
  const dialect = endpoint.format === "provider" ? await providerDialect(ctx, endpoint) : ownDialect(ctx, endpoint);
  return endpoint.ack === "any_2xx" ? { ...dialect, unmetRule: anySuccess } : dialect;
}

export function webhookTransport(ctx: Context, endpoint: Endpoint): Transport {
  const url = new URL(endpoint.url);
  const dispatcher = guardedDispatcher(ctx);
  let dialect: Promise<Dialect> | undefined;
  return async (message, signal) => {
    dialect ??= dialectOf(ctx, endpoint);
    const { requestFor, unmetRule } = await dialect;
    const { headers, body } = requestFor(message);
    return post(dispatcher, { url, headers, body, unmetRule }, signal);
  };
}

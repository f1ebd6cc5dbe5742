// Standard Webhooks: https://github.com/standard-webhooks/standard-webhooks
import { randomBytes } from "node:crypto";
import type { Endpoint } from "@/db/schema/outbox";
import type { Context } from "@/lib/kernel/context";
import { SECOND_MS } from "@/lib/kernel/durations";
import { guardedDispatcher } from "@/lib/kernel/network/connect";
import { unseal } from "@/lib/kernel/sealing";
import { standardSignature } from "@/lib/providers/standard/signature";
import { post } from "./post";
import type { Transport } from "./transport";

const SECRET_BYTES = 32;

export const newSigningSecret = (): string => `whsec_${randomBytes(SECRET_BYTES).toString("base64")}`;

function signingSecrets(ctx: Context, { sealedSecret, sealedPreviousSecret, previousSecretUntil }: Endpoint): string[] {
  const overlaps = sealedPreviousSecret && previousSecretUntil && ctx.now() < previousSecretUntil;
  return (overlaps ? [sealedSecret, sealedPreviousSecret] : [sealedSecret]).map((sealed) => unseal(ctx, sealed));
}

export function webhookTransport(ctx: Context, endpoint: Endpoint): Transport {
  const url = new URL(endpoint.url);
  const secrets = signingSecrets(ctx, endpoint);
  return ({ id, body }, signal) => {
    const timestamp = String(Math.floor(ctx.now().getTime() / SECOND_MS));
    const headers = {
      "content-type": "application/json",
      "user-agent": "Quittance",
      "webhook-id": id,
      "webhook-timestamp": timestamp,
      "webhook-signature": secrets.map((secret) => `v1,${standardSignature(id, timestamp, body, secret)}`).join(" "),
    };
    return post(guardedDispatcher(ctx), { url, headers, body, ack: endpoint.ack }, signal);
  };
}

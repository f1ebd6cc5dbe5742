// Standard Webhooks: https://github.com/standard-webhooks/standard-webhooks
import { createHmac, createSecretKey, randomBytes, type KeyObject } from "node:crypto";
import type { Endpoint } from "@/db/schema/outbox";
import type { Context } from "@/lib/context";
import { SECOND_MS } from "@/lib/durations";
import { guardedDispatcher } from "@/lib/network/connect";
import { unseal } from "@/lib/sealing";
import { post } from "./post";
import type { Transport } from "./transport";

const SECRET_PREFIX = "whsec_";
const SECRET_BYTES = 32;

export const newSigningSecret = (): string => SECRET_PREFIX + randomBytes(SECRET_BYTES).toString("base64");

function signingKeys(ctx: Context, { sealedSecret, sealedPreviousSecret, previousSecretUntil }: Endpoint): KeyObject[] {
  const overlaps = sealedPreviousSecret && previousSecretUntil && ctx.now() < previousSecretUntil;
  return (overlaps ? [sealedSecret, sealedPreviousSecret] : [sealedSecret]).map((sealed) =>
    createSecretKey(unseal(ctx, sealed).slice(SECRET_PREFIX.length), "base64"),
  );
}

export function webhookTransport(ctx: Context, endpoint: Endpoint): Transport {
  const url = new URL(endpoint.url);
  const keys = signingKeys(ctx, endpoint);
  return ({ id, body }, signal) => {
    const timestamp = String(Math.floor(ctx.now().getTime() / SECOND_MS));
    const sign = (key: KeyObject) => createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64");
    const headers = {
      "content-type": "application/json",
      "user-agent": "Quittance",
      "webhook-id": id,
      "webhook-timestamp": timestamp,
      "webhook-signature": keys.map((key) => `v1,${sign(key)}`).join(" "),
    };
    return post(guardedDispatcher(ctx), { url, headers, body, ack: endpoint.ack }, signal);
  };
}

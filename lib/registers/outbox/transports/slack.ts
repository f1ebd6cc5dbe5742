import type { Endpoint } from "@/db/schema/outbox";
import type { Context } from "@/lib/kernel/context";
import { guardedDispatcher } from "@/lib/kernel/network/connect";
import { unseal } from "@/lib/kernel/sealing";
import { anySuccess } from "@/lib/providers/toolkit/replies";
import type { Letter } from "./email";
import { post } from "./post";
import type { Transport } from "./transport";

/** Slack reads these three as markup, with which a payment's reference could mention a whole channel. */
const asText = (text: string) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

export function slackTransport(ctx: Context, endpoint: Endpoint): Transport {
  const url = new URL(unseal(ctx, endpoint.sealedSecret));
  return (message, signal) => {
    const { subject, text } = JSON.parse(message.body) as Letter;
    const body = JSON.stringify({ text: `*${asText(subject)}*\n${asText(text)}` });
    const headers = { "content-type": "application/json" };
    return post(guardedDispatcher(ctx), { url, headers, body, unmetRule: anySuccess }, signal);
  };
}

import type { Endpoint } from "@/db/schema/outbox";
import type { Context } from "@/lib/kernel/context";
import { emailTransport } from "./email";
import { slackTransport } from "./slack";
import type { Transport } from "./transport";
import { webhookTransport } from "./webhook";

const TRANSPORTS = { webhook: webhookTransport, email: emailTransport, slack: slackTransport };

export const transportFor = (ctx: Context, endpoint: Endpoint): Transport => TRANSPORTS[endpoint.kind](ctx, endpoint);

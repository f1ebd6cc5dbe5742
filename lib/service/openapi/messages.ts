import type { OpenAPI } from "@orpc/openapi";
import { z } from "zod";
import { MESSAGE_TYPES } from "@/lib/service/operations/message-types";

const HEADERS = {
  "webhook-id": "The message's id, the same on every attempt and replay.",
  "webhook-timestamp": "When this attempt was signed, in seconds since the epoch.",
  "webhook-signature": "A Standard Webhooks signature, made with the endpoint's secret.",
};

const DESCRIPTION = "A webhook to your endpoints. Check its signature before you trust it.";

const revised = z.object({ revision: z.int().describe("Rises with each change of the record. A lower one is stale.") });

/** `top_up.settled` is `TopUpSettledMessage`. */
const nameOf = (type: string) => `${type.replace(/(?:^|[._])(\w)/g, (_, first: string) => first.toUpperCase())}Message`;

/** Each message's whole body, by its name in the document. */
export const messageBodies = (): Record<string, z.ZodType> =>
  Object.fromEntries(
    Object.entries(MESSAGE_TYPES).map(([type, { schema }]) => [
      nameOf(type),
      z.object({ type: z.literal(type), timestamp: z.date(), data: schema.and(revised) }),
    ]),
  );

/** The messages that the outbox sends, as OpenAPI's `webhooks`. */
export function describeMessages(): Record<string, OpenAPI.PathItemObject> {
  const parameters = Object.entries(HEADERS).map(([name, description]) => ({
    name,
    description,
    in: "header",
    required: true,
    schema: { type: "string" as const },
  }));
  return Object.fromEntries(
    Object.entries(MESSAGE_TYPES).map(([type, { summary }]) => {
      const schema = { $ref: `#/components/schemas/${nameOf(type)}` };
      const post = {
        operationId: `message.${type}`,
        tags: ["Outgoing messages"],
        summary,
        description: DESCRIPTION,
        security: [],
        parameters,
        requestBody: { required: true, content: { "application/json": { schema } } },
        responses: { 200: { description: "Acknowledged, in the form that the endpoint's `ack` setting names." } },
      };
      return [type, { post }];
    }),
  );
}

import type { OpenAPI } from "@orpc/openapi";
import { ZodToJsonSchemaConverter } from "@orpc/zod/zod4";
import { z } from "zod";
import { MESSAGE_TYPES } from "@/lib/service/operations/message-types";

const HEADERS = {
  "webhook-id": "The message's id, the same on every attempt and replay.",
  "webhook-timestamp": "When this attempt was signed, in seconds since the epoch.",
  "webhook-signature": "A Standard Webhooks signature, made with the endpoint's secret.",
};

/** The messages that the outbox sends, as OpenAPI's `webhooks`. */
export function describeMessages(): Record<string, OpenAPI.PathItemObject> {
  const converter = new ZodToJsonSchemaConverter();
  const parameters = Object.entries(HEADERS).map(([name, description]) => ({
    name,
    description,
    in: "header",
    required: true,
    schema: { type: "string" as const },
  }));
  return Object.fromEntries(
    Object.entries(MESSAGE_TYPES).map(([type, { summary, schema: data }]) => {
      const body = z.object({ type: z.literal(type), timestamp: z.date(), data });
      const schema = converter.convert(body, { strategy: "output" })[1] as OpenAPI.SchemaObject;
      const post = {
        operationId: `message.${type}`,
        tags: ["Outgoing messages"],
        summary,
        security: [],
        parameters,
        requestBody: { required: true, content: { "application/json": { schema } } },
        responses: { 200: { description: "Acknowledged, in the form that the endpoint's `ack` setting names." } },
      };
      return [type, { post } as OpenAPI.PathItemObject];
    }),
  );
}

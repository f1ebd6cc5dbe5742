import type { OpenAPI } from "@orpc/openapi";

const tags = ["Service"];

const RESULT = { type: "object", properties: { finished: { type: "boolean" } } } as const;

const background = (operationId: string) => ({
  operationId,
  tags,
  summary: "Do due work for up to 15 seconds",
  description: "For a scheduler, where no worker runs. `finished` is false if more work is waiting.",
  responses: {
    200: {
      description: "OK",
      content: { "application/json": { schema: RESULT } },
    },
    default: { $ref: "#/components/responses/Error" },
  },
});

/** The routes that stand outside the router. */
export const OTHER_ROUTES: OpenAPI.PathsObject = {
  "/api/hooks/{source}": {
    post: {
      operationId: "service.intake",
      tags,
      summary: "Receive a provider's notification",
      description: "The address of the provider's webhook. Its signature takes the place of a key.",
      security: [],
      parameters: [{ name: "source", in: "path", required: true, schema: { type: "string" } }],
      responses: {
        200: { description: "Stored. The status and the body are the provider's own form of acknowledgement." },
        401: { description: "It failed verification, and is kept as a rejection." },
        404: { description: "There is no such source." },
        413: { description: "The body is larger than 1 MiB." },
        503: { description: "It could not be stored, and should be sent again." },
      },
    },
  },
  "/api/process": { post: background("service.process"), get: background("service.processByGet") },
  "/api/health": {
    get: {
      operationId: "service.health",
      tags,
      summary: "Tell whether a notification can be stored",
      security: [],
      responses: { 200: { description: "It can." }, 503: { description: "It cannot." } },
    },
  },
  "/api/metrics": {
    get: {
      operationId: "service.metrics",
      tags,
      summary: "Read metrics in Prometheus's text format",
      responses: {
        200: { description: "OK", content: { "text/plain": { schema: { type: "string" } } } },
        default: { $ref: "#/components/responses/Error" },
      },
    },
  },
};

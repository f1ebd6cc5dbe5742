import { OpenAPIGenerator, type OpenAPI } from "@orpc/openapi";
import { getRouter, isProcedure } from "@orpc/server";
import { z } from "zod";
import { ACCESS, type Access } from "@/lib/kernel/access";
import { MAX_PAGE_ROWS } from "@/lib/kernel/api/paging";
import { REST_PREFIX, schemaConverters } from "@/lib/service/api/handlers";
import { isShortList } from "@/lib/service/api/short-lists";
import { router } from "@/lib/service/operations/router";
import { version } from "@/package.json";
import { describeMessages, messageBodies } from "./messages";
import { RECORDS } from "./names";
import { OTHER_ROUTES } from "./other-routes";

const DESCRIPTION =
  "Send an API key as `Authorization: Bearer <key>`. Amounts are decimal strings in major units, currencies are " +
  "ISO 4217 codes and times are ISO 8601. A list is `{ data, nextCursor }`: pass `nextCursor` back as `cursor` " +
  "until it is null. An error is a 4xx or 5xx whose `message` names the cause. An unknown field or filter is a 400.";

const IDEMPOTENCY_HEADER = {
  name: "Idempotency-Key",
  in: "header",
  required: true,
  description: "A retry with the same key has no second effect. The body's `idempotencyKey` may stand in for it.",
  schema: { type: "string", maxLength: 255 },
} as const;

const PAGING_PARAMETERS: OpenAPI.ParameterObject[] = [
  { name: "cursor", in: "query", schema: { type: "string", description: "The `nextCursor` of the page before." } },
  { name: "limit", in: "query", schema: { type: "integer", minimum: 1, maximum: MAX_PAGE_ROWS } },
];

const ERROR_SCHEMA: OpenAPI.SchemaObject = {
  type: "object",
  required: ["message"],
  properties: {
    message: { type: "string", description: "The cause, for a person." },
    data: {
      type: "object",
      description: "For a program, where it can act on the cause.",
      properties: { code: { type: "string", description: "Such as `insufficient_funds` or `key_reused`." } },
    },
  },
};

function titleOf(name: string): string {
  const words = name.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`).replace("top up", "top-up");
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/** The generator offers JSON for every body, though JSON cannot carry a file. */
function dropJsonOfUpload({ requestBody }: OpenAPI.OperationObject): void {
  if (!requestBody || !("content" in requestBody)) return;
  const form = requestBody.content["multipart/form-data"]?.schema;
  if (form && "required" in form && form.required?.includes("file")) delete requestBody.content["application/json"];
}

/** The generator takes a stream for no body at all. */
function describeDownload({ responses }: OpenAPI.OperationObject, output: unknown): void {
  const body: unknown = output instanceof z.ZodObject && output.shape.body;
  const reply = responses?.[200];
  if (!(body instanceof z.ZodCustom) || !reply || "$ref" in reply) return;
  if (Object.keys(reply.content ?? {}).length === 0) reply.content = { "application/octet-stream": {} };
}

/** Adds what the router knows and the generator does not: an operation's group, roles, headers and errors. */
function annotate(operation: OpenAPI.OperationObject): void {
  const path = operation.operationId?.split(".") ?? [];
  const procedure: unknown = getRouter(router, path);
  if (!isProcedure(procedure)) throw new Error(`The router has no operation ${operation.operationId}.`);
  const { access } = procedure["~orpc"].meta as { access?: Access | "public" };
  const input: unknown = procedure["~orpc"].inputSchema;
  if (input instanceof z.ZodObject && "idempotencyKey" in input.shape) {
    operation.parameters = [...(operation.parameters ?? []), IDEMPOTENCY_HEADER];
  }
  if (isShortList(procedure)) operation.parameters = [...(operation.parameters ?? []), ...PAGING_PARAMETERS];
  dropJsonOfUpload(operation);
  describeDownload(operation, procedure["~orpc"].outputSchema);
  Object.assign(operation, {
    tags: operation.tags ?? path.slice(0, 1).map(titleOf),
    responses: { ...operation.responses, default: { $ref: "#/components/responses/Error" } },
    ...(!access || access === "public" ? { security: [] } : { "x-roles": ACCESS[access] }),
  });
}

export async function createOpenApiDocument(publicUrl: string): Promise<OpenAPI.Document> {
  const commonSchemas = Object.fromEntries(
    Object.entries({ ...RECORDS, ...messageBodies() }).map(([name, schema]) => [
      name,
      { schema, strategy: "output" as const },
    ]),
  );
  const generated = await new OpenAPIGenerator({ schemaConverters }).generate(router, { commonSchemas });
  const paths = Object.entries(generated.paths ?? {}).map(([path, item = {}]) => {
    for (const operation of [item.get, item.post, item.put, item.patch, item.delete])
      if (operation) annotate(operation);
    return [REST_PREFIX + path, item] as const;
  });
  return {
    openapi: generated.openapi,
    info: { title: "Quittance", version, description: DESCRIPTION, license: { name: "MIT", identifier: "MIT" } },
    servers: [{ url: publicUrl }],
    security: [{ key: [] }],
    paths: { ...Object.fromEntries(paths), ...OTHER_ROUTES },
    webhooks: describeMessages(),
    components: {
      ...generated.components,
      schemas: { ...generated.components?.schemas, Error: ERROR_SCHEMA },
      securitySchemes: { key: { type: "http", scheme: "bearer" } },
      responses: {
        Error: {
          description: "The request was refused, or failed.",
          content: { "application/json": { schema: { $ref: "#/components/schemas/Error" } } },
        },
      },
    },
  };
}

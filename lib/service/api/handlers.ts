import { SmartCoercionPlugin } from "@orpc/json-schema";
import { OpenAPIHandler as FetchRestHandler } from "@orpc/openapi/fetch";
import { OpenAPIHandler as NodeRestHandler } from "@orpc/openapi/node";
import { ORPCError, ValidationError } from "@orpc/server";
import { RPCHandler as FetchRpcHandler } from "@orpc/server/fetch";
import { RPCHandler as NodeRpcHandler } from "@orpc/server/node";
import type { StandardHandlerOptions } from "@orpc/server/standard";
import { ZodToJsonSchemaConverter } from "@orpc/zod/zod4";
import { Refusal } from "@/lib/kernel/refusal";
import { storableText } from "@/lib/kernel/text";
import type { Call } from "@/lib/service/operations/operation";
import { router } from "@/lib/service/operations/router";
import { refusalFor } from "./failure";
import { ShortListsPlugin } from "./short-lists";
import { refuseReversedRange, StrictDatesPlugin } from "./strict-dates";

export const REST_PREFIX = "/api/v1";
/** The dashboard calls the same operations by name. */
export const RPC_PREFIX = "/api/rpc";

const MAX_INPUT_DEPTH = 32;
/** Validation reports on every item before it counts them, at far more memory than the item took. */
const MAX_LISTED = { values: 100_000, objects: 10_000 };
const MAX_ISSUES_SHOWN = 5;

const CODES: Record<Refusal["status"], string> = {
  400: "BAD_REQUEST",
  401: "UNAUTHORIZED",
  402: "PAYMENT_REQUIRED",
  403: "FORBIDDEN",
  404: "NOT_FOUND",
  409: "CONFLICT",
  410: "GONE",
  413: "PAYLOAD_TOO_LARGE",
  422: "UNPROCESSABLE_CONTENT",
  429: "TOO_MANY_REQUESTS",
  500: "INTERNAL_SERVER_ERROR",
  502: "BAD_GATEWAY",
  503: "SERVICE_UNAVAILABLE",
};

export function storableInput(value: unknown, depth = 0): unknown {
  if (typeof value === "string") return storableText(value);
  if (typeof value !== "object" || value === null || value instanceof Date || value instanceof Blob) return value;
  if (depth === MAX_INPUT_DEPTH) throw new Refusal(400, `The request is nested deeper than ${MAX_INPUT_DEPTH} levels.`);
  if (Array.isArray(value)) {
    const kind = value.some((item) => typeof item === "object") ? "objects" : "values";
    if (value.length > MAX_LISTED[kind])
      throw new Refusal(400, `A list may hold at most ${MAX_LISTED[kind]} ${kind}. Split the request.`);
    return value.map((item) => storableInput(item, depth + 1));
  }
  return Object.fromEntries(
    Object.entries(value).map(([name, item]) => [storableText(name), storableInput(item, depth + 1)]),
  );
}

function describeIssues({ issues }: ValidationError): string {
  const describe = ({ path = [], message }: (typeof issues)[number]) => {
    const field = path.map((step) => String(typeof step === "object" ? step.key : step)).join(".");
    return `${field || "body"}: ${message.endsWith("received undefined") ? "is required" : message}`;
  };
  return issues.slice(0, MAX_ISSUES_SHOWN).map(describe).join("; ");
}

function withFormHint(text: string, headers: Call["headers"]): string {
  // This is what `curl -d` sends unless it is told otherwise.
  const isForm = headers["content-type"]?.startsWith("application/x-www-form-urlencoded");
  return isForm ? `${text}. The body was read as a form; send JSON with Content-Type: application/json.` : text;
}

export function toReply(error: unknown, { ctx, headers }: Call): ORPCError<string, unknown> {
  if (error instanceof ORPCError && error.code === "BAD_REQUEST" && error.cause instanceof ValidationError)
    return new ORPCError("BAD_REQUEST", { message: withFormHint(describeIssues(error.cause), headers) });
  const { status, message, details } = refusalFor(ctx, error);
  return new ORPCError(CODES[status], {
    status,
    message: status === 400 ? withFormHint(message, headers) : message,
    data: details,
  });
}

/** Made anew for each handler, since plugins add to the list. */
const options = (): Pick<StandardHandlerOptions<Call>, "clientInterceptors"> => ({
  clientInterceptors: [
    async (call) => {
      try {
        const input = storableInput(call.input ?? {});
        refuseReversedRange(input);
        return await call.next({ ...call, input });
      } catch (error) {
        throw toReply(error, call.context);
      }
    },
  ],
});

export const schemaConverters = [new ZodToJsonSchemaConverter()];
const restOptions = (): StandardHandlerOptions<Call> => ({
  ...options(),
  interceptors: [
    (call) => call.next({ ...call, context: { ...call.context, query: [...call.request.url.searchParams.keys()] } }),
  ],
  plugins: [new SmartCoercionPlugin<Call>({ schemaConverters }), new StrictDatesPlugin(), new ShortListsPlugin()],
});

export const createNodeHandlers = () => ({
  rest: new NodeRestHandler<Call>(router, restOptions()),
  rpc: new NodeRpcHandler<Call>(router, options()),
});

export const createFetchHandlers = () => ({
  rest: new FetchRestHandler<Call>(router, restOptions()),
  rpc: new FetchRpcHandler<Call>(router, options()),
});

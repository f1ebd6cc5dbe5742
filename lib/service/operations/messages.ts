import { ZodToJsonSchemaConverter } from "@orpc/zod/zod4";
import { z } from "zod";
import { reason } from "@/lib/kernel/api/fields";
import { onePage, pageOf } from "@/lib/kernel/api/paging";
import { messageBody, messageDetail, readMessageBody, readMessageDetail } from "@/lib/registers/outbox/messages/detail";
import { listMessages, messageFilter } from "@/lib/registers/outbox/messages/list";
import { replayMessage } from "@/lib/registers/outbox/messages/replay";
import { messageView } from "@/lib/registers/outbox/messages/view";
import { BUSINESS_TYPES, MESSAGE_TYPES } from "./message-types";
import { action, operation } from "./operation";

const tags = ["Messages"];
const byMessageId = z.object({ id: z.string().max(100) });

const messageTypeView = z.object({
  type: z.string(),
  summary: z.string(),
  selectable: z.boolean().describe("Whether an endpoint's `types` may name it."),
  schema: z.record(z.string(), z.unknown()).describe("The JSON Schema of the body's `data`."),
});

const jsonSchemaOf = (schema: z.ZodType) => new ZodToJsonSchemaConverter().convert(schema, { strategy: "output" })[1];

export const messageOperations = {
  list: operation("read", { method: "GET", path: "/messages", summary: "List messages, newest first", tags })
    .input(messageFilter)
    .output(pageOf(messageView))
    .handler(({ context, input }) => listMessages(context.ctx, input)),

  get: operation("read", { method: "GET", path: "/messages/{id}", summary: "Get a message, with its attempts", tags })
    .input(byMessageId)
    .output(messageDetail)
    .handler(({ context, input }) => readMessageDetail(context.ctx, input.id)),

  body: operation("read_bodies", {
    method: "GET",
    path: "/messages/{id}/body",
    summary: "Get a message's body, as it is sent",
    tags,
  })
    .input(byMessageId)
    .output(messageBody)
    .handler(({ context, input }) => readMessageBody(context.ctx, input.id)),

  replay: action("triage", {
    method: "POST",
    path: "/messages/{id}/replay",
    summary: "Send a message now, under the same id",
    tags,
  })
    .input(byMessageId.extend({ reason }))
    .output(messageDetail)
    .handler(async ({ context: { ctx, actor }, input }) => {
      await replayMessage(ctx, actor, input.id, input.reason);
      return readMessageDetail(ctx, input.id);
    }),

  types: operation("app_read", { method: "GET", path: "/message-types", summary: "List the types of message", tags })
    .input(z.object({}))
    .output(pageOf(messageTypeView))
    .handler(() =>
      onePage(
        Object.entries(MESSAGE_TYPES).map(([type, { summary, schema }]) => ({
          type,
          summary,
          selectable: type in BUSINESS_TYPES,
          schema: { ...jsonSchemaOf(schema) },
        })),
      ),
    ),
};

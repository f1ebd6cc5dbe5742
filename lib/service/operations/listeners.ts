import { z } from "zod";
import { byId } from "@/lib/kernel/api/fields";
import { removeEndpoint } from "@/lib/registers/outbox/endpoints/change";
import { exchange, exchangeView, listenerReplies } from "@/lib/registers/outbox/listeners/exchange";
import { lockListener, newListener, startListener } from "@/lib/registers/outbox/listeners/listeners";
import { checkTypes } from "./endpoint-types";
import { action, operation } from "./operation";

const tags = ["Endpoints"];

export const listenerOperations = {
  start: action("triage", {
    method: "POST",
    path: "/listeners",
    summary: "Start listening to a test source, as `quittance listen` does",
    tags,
    audited: ["source", "format", "types"],
  })
    .input(newListener)
    .output(z.object({ id: z.string(), secret: z.string().nullable().describe("Only if one was made for it.") }))
    .handler(({ context: { ctx, actor }, input }) => {
      checkTypes(input.format, input.types);
      return startListener(ctx, actor, input);
    }),

  exchange: operation("triage", {
    method: "POST",
    path: "/listeners/{id}/exchange",
    summary: "Report a listener's replies, and get its next requests",
    tags,
  })
    .input(byId.extend({ replies: listenerReplies.default([]) }))
    .output(exchangeView)
    .handler(({ context: { ctx, actor }, input }) => exchange(ctx, actor, input.id, input.replies)),

  stop: action("triage", { method: "DELETE", path: "/listeners/{id}", summary: "Stop listening", tags })
    .input(byId)
    .output(byId)
    .handler(async ({ context: { ctx, actor }, input }) => {
      await removeEndpoint(ctx, await lockListener(ctx, actor, input.id));
      return input;
    }),
};

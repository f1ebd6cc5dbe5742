import { z } from "zod";
import { asOpened, byId, instant, reason } from "@/lib/kernel/api/fields";
import { onePage, pageOf } from "@/lib/kernel/api/paging";
import { transaction } from "@/lib/kernel/context";
import { requireRecentSignIn } from "@/lib/oversight/auth/recent";
import { recordAudit } from "@/lib/registers/audit/record";
import { lockEndpoint, removeEndpoint } from "@/lib/registers/outbox/endpoints/change";
import { endpointView, listEndpoints, readEndpoint } from "@/lib/registers/outbox/endpoints/list";
import {
  createEndpoint,
  endpointChanges,
  newEndpoint,
  rotateSecret,
  updateEndpoint,
} from "@/lib/registers/outbox/endpoints/save";
import { sendTest } from "@/lib/registers/outbox/endpoints/send-test";
import { testBodyFor } from "@/lib/registers/outbox/endpoints/test-body";
import { replyView } from "@/lib/registers/outbox/messages/detail";
import { recoverMessages } from "@/lib/registers/outbox/messages/replay";
import { checkTypes } from "./endpoint-types";
import { action, edit, operation } from "./operation";

const tags = ["Endpoints"];
const audited = Object.keys(newEndpoint.shape).filter((field) => field !== "secret" && field !== "headers");
const withSecret = endpointView.extend({
  secret: z.string().describe("The signing secret. It is shown only this once."),
});

export const endpointOperations = {
  list: operation("read", { method: "GET", path: "/endpoints", summary: "List endpoints, with their health", tags })
    .input(z.object({}))
    .output(pageOf(endpointView))
    .handler(async ({ context }) => onePage(await listEndpoints(context.ctx))),

  get: operation("read", { method: "GET", path: "/endpoints/{id}", summary: "Get an endpoint", tags })
    .input(byId)
    .output(endpointView)
    .handler(({ context, input }) => readEndpoint(context.ctx, input.id)),

  create: action("admin", { method: "POST", path: "/endpoints", summary: "Add an endpoint", tags, audited })
    .input(newEndpoint)
    .output(
      endpointView.extend({
        secret: z.string().nullable().describe("Shown only this once. Null if it was given, or is the source's."),
      }),
    )
    .handler(async ({ context: { ctx, actor }, input }) => {
      requireRecentSignIn(ctx, actor);
      checkTypes(input.format, input.types);
      const { id, secret } = await createEndpoint(ctx, actor, input);
      return { ...(await readEndpoint(ctx, id)), secret };
    }),

  update: edit("admin", {
    method: "PATCH",
    path: "/endpoints/{id}",
    summary: "Change, pause or resume an endpoint",
    tags,
    audited,
    current: async (tx, { id }) => {
      const endpoint = await readEndpoint(tx, id);
      return { ...endpoint, ownerId: endpoint.owner.id };
    },
  })
    .input(endpointChanges.extend({ ...byId.shape, ...asOpened }))
    .output(endpointView)
    .handler(async ({ context: { ctx, actor }, input: { id, was, ...changes } }) => {
      // The headers may be secret, and go wherever the URL leads.
      if ([changes.secret, changes.headers, changes.url].some((field) => field !== undefined))
        requireRecentSignIn(ctx, actor);
      checkTypes((await lockEndpoint(ctx, id)).format, changes.types);
      await updateEndpoint(ctx, id, changes);
      return readEndpoint(ctx, id);
    }),

  remove: action("admin", {
    method: "DELETE",
    path: "/endpoints/{id}",
    summary: "Remove an endpoint. Its waiting messages are never sent",
    tags,
  })
    .input(byId)
    .output(byId)
    .handler(async ({ context: { ctx }, input }) => {
      await removeEndpoint(ctx, await lockEndpoint(ctx, input.id));
      return input;
    }),

  rotateSecret: action("admin", {
    method: "POST",
    path: "/endpoints/{id}/rotate-secret",
    summary: "Replace the signing secret, with an overlap",
    tags,
    audited: ["overlapHours"],
  })
    .input(
      byId.extend({ overlapHours: z.int().min(0).max(168).default(24).describe("How long the old secret signs too.") }),
    )
    .output(withSecret)
    .handler(async ({ context: { ctx, actor }, input }) => {
      requireRecentSignIn(ctx, actor);
      const secret = await rotateSecret(ctx, input.id, input.overlapHours);
      return { ...(await readEndpoint(ctx, input.id)), secret };
    }),

  test: operation("triage", {
    method: "POST",
    path: "/endpoints/{id}/test",
    summary: "Send a test message, and get what came back",
    tags,
  })
    .input(byId)
    .output(replyView)
    .handler(async ({ context: { ctx, actor }, input }) => {
      const endpoint = await transaction(ctx, (tx) => lockEndpoint(tx, input.id));
      const body = await testBodyFor(ctx, endpoint);
      await recordAudit(ctx, actor, { action: "endpoints.test", subject: endpoint.id });
      return sendTest(ctx, endpoint, body);
    }),

  recover: action("triage", {
    method: "POST",
    path: "/endpoints/{id}/recover",
    summary: "Replay every message that failed since a time",
    tags,
    audited: ["since"],
  })
    .input(byId.extend({ since: instant, reason, preview: z.boolean().optional().describe("Only count them.") }))
    .output(z.object({ undelivered: z.int(), retrying: z.int() }))
    .handler(({ context: { ctx, actor }, input }) => recoverMessages(ctx, actor, input)),
};

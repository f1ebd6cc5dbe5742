import { z } from "zod";
import { onePage, pageOf } from "@/lib/kernel/api/paging";
import { requireRecentSignIn } from "@/lib/oversight/auth/recent";
import { recordAudit } from "@/lib/registers/audit/record";
import {
  channelInput,
  channelView,
  listChannels,
  removeChannel,
  saveChannel,
  testChannel,
} from "@/lib/registers/outbox/notices/channels";
import { readUser } from "@/lib/registers/users/read";
import { action, edit, operation } from "./operation";

const tags = ["Alerts"];
const byKind = z.object({ kind: channelView.shape.kind });

const list = operation("read_admin", { method: "GET", path: "/channels", summary: "List the channels of alerts", tags })
  .output(pageOf(channelView))
  .handler(async ({ context }) => onePage(await listChannels(context.ctx)));

const save = edit("admin", {
  method: "PUT",
  path: "/channels",
  summary: "Set up the email or the Slack channel",
  tags,
  audited: ["kind", "host", "port", "security", "from"],
  current: async (tx) => (await listChannels(tx)).find(({ kind }) => kind === "email")?.smtp ?? undefined,
})
  .input(channelInput)
  .output(channelView)
  .handler(({ context: { ctx, actor }, input }) => {
    requireRecentSignIn(ctx, actor);
    return saveChannel(ctx, actor, input);
  });

const remove = action("admin", {
  method: "DELETE",
  path: "/channels/{kind}",
  summary: "Remove a channel",
  tags,
  audited: ["kind"],
})
  .input(byKind)
  .output(byKind)
  .handler(async ({ context, input }) => {
    await removeChannel(context.ctx, input.kind);
    return input;
  });

const test = operation("admin", {
  method: "POST",
  path: "/channels/{kind}/test",
  summary: "Send a test alert now; by email, to the caller",
  tags,
})
  .input(byKind)
  .output(z.object({ ok: z.boolean(), detail: z.string() }))
  .handler(async ({ context: { ctx, actor }, input }) => {
    const result = await testChannel(ctx, input.kind, (await readUser(ctx, actor.userId)).email);
    await recordAudit(ctx, actor, { action: "channels.test", details: { ...input, ok: result.ok } });
    return result;
  });

export const channelOperations = { list, save, remove, test };

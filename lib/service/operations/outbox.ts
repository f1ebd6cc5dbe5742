import { z } from "zod";
import { company } from "@/db/schema/company";
import { reason } from "@/lib/kernel/api/fields";
import { readCompany } from "@/lib/kernel/company/read";
import type { Context } from "@/lib/kernel/context";
import { wake } from "@/lib/kernel/duty";
import { outboxHealth, outboxHealthView } from "@/lib/registers/outbox/endpoints/health";
import { OUTBOX_DUTY } from "@/lib/registers/outbox/store";
import { catchUpOperations } from "./catch-up";
import { endpointOperations } from "./endpoints";
import { listenerOperations } from "./listeners";
import { messageOperations } from "./messages";
import { action, operation } from "./operation";

const tags = ["Messages"];
const outboxView = outboxHealthView.extend({ paused: z.boolean().describe("No endpoint is sent anything.") });

const readOutbox = async (ctx: Context) => ({
  ...(await outboxHealth(ctx)),
  paused: (await readCompany(ctx)).outboxPaused,
});

export const outboxOperations = {
  endpoints: { ...endpointOperations, ...catchUpOperations },
  listeners: listenerOperations,
  messages: messageOperations,
  outbox: {
    get: operation("read", { method: "GET", path: "/outbox", summary: "Get the state of the whole outbox", tags })
      .input(z.object({}))
      .output(outboxView)
      .handler(({ context }) => readOutbox(context.ctx)),

    update: action("admin", {
      method: "PATCH",
      path: "/outbox",
      summary: "Pause or resume the whole outbox",
      tags,
      audited: ["paused"],
    })
      .input(z.object({ paused: z.boolean(), reason }))
      .output(outboxView)
      .handler(async ({ context: { ctx }, input }) => {
        await ctx.db.update(company).set({ outboxPaused: input.paused });
        wake(ctx, OUTBOX_DUTY);
        return readOutbox(ctx);
      }),
  },
};

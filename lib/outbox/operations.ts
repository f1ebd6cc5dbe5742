import { z } from "zod";
import { company } from "@/db/schema/company";
import { reason } from "@/lib/api/fields";
import { action, operation } from "@/lib/api/operation";
import { readCompany } from "@/lib/company/read";
import type { Context } from "@/lib/context";
import { wake } from "@/lib/worker/duty";
import { endpointOperations } from "./endpoints/operations";
import { outboxHealth, outboxHealthView } from "./health";
import { messageOperations } from "./messages/operations";
import { OUTBOX_DUTY } from "./store";

const tags = ["Messages"];
const outboxView = outboxHealthView.extend({ paused: z.boolean().describe("No endpoint is sent anything.") });

const readOutbox = async (ctx: Context) => ({
  ...(await outboxHealth(ctx)),
  paused: (await readCompany(ctx)).outboxPaused,
});

export const outboxOperations = {
  endpoints: endpointOperations,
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

import { z } from "zod";
import { company } from "@/db/schema/company";
import { WALLET_DUTY } from "@/lib/books/wallets/duties";
import { tryOpenTopUpsNow } from "@/lib/finance/charging/duties";
import { checkNow, giveUp } from "@/lib/finance/charging/intervene";
import { getTopUp, listTopUps, topUpDetail, topUpFilter, topUpView } from "@/lib/finance/charging/read";
import { byId, id, reason } from "@/lib/kernel/api/fields";
import { pageOf } from "@/lib/kernel/api/paging";
import { readCompany } from "@/lib/kernel/company/read";
import { wake } from "@/lib/kernel/duty";
import { recordAudit } from "@/lib/registers/audit/record";
import { action, operation } from "./operation";

const stopView = z.object({ stopped: z.boolean() });

export const topUpOperations = {
  topUps: {
    list: operation("app_read", { method: "GET", path: "/wallets/{id}/top-ups", summary: "List a wallet's top-ups" })
      .input(topUpFilter)
      .output(pageOf(topUpView))
      .handler(({ context, input }) => listTopUps(context.ctx, input)),

    get: operation("app_read", { method: "GET", path: "/top-ups/{id}", summary: "Read a top-up and its timeline" })
      .input(byId)
      .output(topUpDetail)
      .handler(({ context, input }) => getTopUp(context.ctx, input.id)),

    check: operation("triage", {
      method: "POST",
      path: "/top-ups/{id}/check",
      summary: "Ask the processor about a top-up now",
    })
      .input(byId)
      .output(topUpDetail)
      .handler(async ({ context: { ctx, actor }, input }) => {
        await checkNow(ctx, input.id);
        await recordAudit(ctx, actor, { action: "topUps.check", subject: input.id });
        return getTopUp(ctx, input.id);
      }),

    giveUp: operation("finance", {
      method: "POST",
      path: "/top-ups/{id}/give-up",
      summary: "End a top-up that is too old to be sent again",
      description:
        "The wallet may then open a new one, so first make sure that the processor shows no charge that is or may be paid.",
    })
      .input(z.object({ id, reason }))
      .output(topUpDetail)
      .handler(async ({ context: { ctx, actor }, input }) => {
        await giveUp(ctx, actor, input.id, input.reason);
        return getTopUp(ctx, input.id);
      }),

    getStop: operation("app_read", {
      method: "GET",
      path: "/top-up-stop",
      summary: "Read whether all top-ups are stopped",
    })
      .input(z.object({}))
      .output(stopView)
      .handler(async ({ context }) => ({ stopped: (await readCompany(context.ctx)).topUpsStopped })),

    setStop: action("finance", {
      method: "PUT",
      path: "/top-up-stop",
      summary: "Stop all top-ups, or let them go on",
      audited: ["stopped"],
    })
      .input(stopView.extend({ reason }))
      .output(stopView)
      .handler(async ({ context: { ctx }, input: { stopped } }) => {
        await ctx.db.update(company).set({ topUpsStopped: stopped });
        if (!stopped) await tryOpenTopUpsNow(ctx);
        wake(ctx, WALLET_DUTY);
        return { stopped };
      }),
  },
};

import { z } from "zod";
import { cashRow } from "@/db/formats/month-reports";
import { listItems, payoutDetail, payoutItemView, readPayout } from "@/lib/books/payouts/detail";
import { listPayouts, payoutFilter, payoutView } from "@/lib/books/payouts/view";
import { readCash } from "@/lib/finance/reports/cash";
import { booksMode } from "@/lib/finance/reports/scope";
import { byId, day } from "@/lib/kernel/api/fields";
import { onePage, pageOf, paging } from "@/lib/kernel/api/paging";
import { dayOf } from "@/lib/kernel/calendar/days";
import { readCompany } from "@/lib/kernel/company/read";
import { operation } from "./operation";

const reading = (path: `/${string}`, summary: string) =>
  operation("read", { method: "GET", path, summary, tags: ["Payouts"] });

const list = reading("/payouts", "List payouts, the last sent first")
  .input(payoutFilter)
  .output(pageOf(payoutView))
  .handler(({ context, input }) => listPayouts(context.ctx, input));

const get = reading("/payouts/{id}", "Read a payout, with its bank lines and the sums of what it carried")
  .input(byId)
  .output(payoutDetail)
  .handler(({ context, input }) => readPayout(context.ctx, input.id));

const items = reading("/payouts/{id}/items", "List the payments, refunds and fees that a payout carried")
  .input(byId.extend(paging))
  .output(pageOf(payoutItemView))
  .handler(({ context, input }) => listItems(context.ctx, input));

const cash = reading("/cash", "List what is at each provider, in transit and at each bank account at the end of a day")
  .input(z.object({ asOf: day.optional().describe("In the company's time zone; today if absent."), mode: booksMode }))
  .output(pageOf(cashRow))
  .handler(async ({ context: { ctx }, input: { asOf, mode } }) => {
    const { timeZone } = await readCompany(ctx);
    return onePage(await readCash(ctx, { lastDay: asOf ?? dayOf(ctx.now(), timeZone), mode, timeZone }));
  });

export const payoutOperations = { payouts: { list, get, items }, cash: { list: cash } };

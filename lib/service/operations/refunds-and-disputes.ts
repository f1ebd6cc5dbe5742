import { disputeQuery, listDisputes, listRefunds, refundQuery } from "@/lib/books/payments/list-parts";
import { disputeView, refundView } from "@/lib/books/payments/part-views";
import { pageOf } from "@/lib/kernel/api/paging";
import { operation } from "./operation";

const tags = ["Payments"];

export const refundAndDisputeOperations = {
  refunds: {
    list: operation("read", { method: "GET", path: "/refunds", summary: "List refunds, newest first", tags })
      .input(refundQuery)
      .output(pageOf(refundView))
      .handler(({ context, input }) => listRefunds(context.ctx, input)),
  },
  disputes: {
    list: operation("read", { method: "GET", path: "/disputes", summary: "List disputes, newest first", tags })
      .input(disputeQuery)
      .output(pageOf(disputeView))
      .handler(({ context, input }) => listDisputes(context.ctx, input)),
  },
};

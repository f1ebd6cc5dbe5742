import { byId } from "@/lib/api/fields";
import { operation } from "@/lib/api/operation";
import { pageOf } from "@/lib/api/paging";
import { paymentDetail, readPayment } from "./detail";
import { listPayments, paymentQuery } from "./list";
import { paymentView } from "./view";

const tags = ["Payments"];

const list = operation("read", { method: "GET", path: "/payments", summary: "List payments, newest first", tags })
  .input(paymentQuery)
  .output(pageOf(paymentView))
  .handler(({ context, input }) => listPayments(context.ctx, input));

const get = operation("read", {
  method: "GET",
  path: "/payments/{id}",
  summary: "Read a payment with its transfers",
  tags,
})
  .input(byId)
  .output(paymentDetail)
  .handler(({ context, input }) => readPayment(context.ctx, context.actor, input.id));

export const paymentOperations = { payments: { list, get } };

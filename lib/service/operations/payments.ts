import { paymentDetail, readPayment } from "@/lib/books/payments/detail";
import { listPayments, paymentQuery } from "@/lib/books/payments/list";
import { paymentView } from "@/lib/books/payments/view";
import { byId } from "@/lib/kernel/api/fields";
import { pageOf } from "@/lib/kernel/api/paging";
import { operation } from "./operation";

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

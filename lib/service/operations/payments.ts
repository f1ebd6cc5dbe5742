import { paymentCreditProposal, placementFields } from "@/lib/books/booking/place-payment";
import { paymentDetail, readPayment } from "@/lib/books/payments/detail";
import { listPayments, paymentQuery } from "@/lib/books/payments/list";
import { paymentView } from "@/lib/books/payments/view";
import { byId, id } from "@/lib/kernel/api/fields";
import { pageOf } from "@/lib/kernel/api/paging";
import { proposalFields, proposalOutcome, propose } from "@/lib/registers/proposals/propose";
import { action, operation } from "./operation";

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

const creditWallet = action("finance", {
  method: "POST",
  path: "/payments/{id}/credit-wallet",
  summary: "Propose that a payment, or a part of it, credits a wallet",
  description: "It holds through replays and later notifications, and a refund takes the credit back.",
  tags,
  audited: ["walletId", "amount", "exceptionId"],
})
  .input(byId.extend({ walletId: id, ...placementFields, ...proposalFields }))
  .output(proposalOutcome)
  .handler(({ context: { ctx, actor }, input: { id, walletId, amount, ...grounds } }) =>
    propose(
      ctx,
      actor,
      paymentCreditProposal,
      { paymentId: id, walletId, amount, exceptionId: grounds.exceptionId },
      grounds,
    ),
  );

export const paymentOperations = { payments: { list, get, creditWallet } };

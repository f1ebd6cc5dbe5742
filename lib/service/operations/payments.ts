import { z } from "zod";
import { paymentCreditProposal, placementFields } from "@/lib/books/booking/place-payment";
import { customerDetail, readCustomer } from "@/lib/books/customers/read";
import { paymentDetail, readPayment } from "@/lib/books/payments/detail";
import { listPayments, paymentQuery } from "@/lib/books/payments/list";
import { paymentView } from "@/lib/books/payments/view";
import { sendUnsent } from "@/lib/books/telling/send";
import { askProvider, lookupView } from "@/lib/finance/reconciliation/ask-provider";
import { byId, id, reason, sourceSlug } from "@/lib/kernel/api/fields";
import { pageOf } from "@/lib/kernel/api/paging";
import { readStory, storyView } from "@/lib/oversight/story/read";
import { proposalFields, proposalOutcome, propose } from "@/lib/registers/proposals/propose";
import { action, operation } from "./operation";

const tags = ["Payments"];

const list = operation("app_read", { method: "GET", path: "/payments", summary: "List payments, newest first", tags })
  .input(paymentQuery)
  .output(pageOf(paymentView))
  .handler(({ context, input }) => listPayments(context.ctx, context.actor, input));

const get = operation("read", {
  method: "GET",
  path: "/payments/{id}",
  summary: "Read a payment with its transfers",
  tags,
})
  .input(byId)
  .output(paymentDetail)
  .handler(({ context, input }) => readPayment(context.ctx, context.actor, input.id));

const story = operation("read", {
  method: "GET",
  path: "/payments/{id}/story",
  summary: "Read all that happened to a payment, in plain words",
  tags,
})
  .input(byId)
  .output(storyView)
  .handler(({ context, input }) => readStory(context.ctx, context.actor, input.id));

const customer = operation("read_bodies", {
  method: "GET",
  path: "/payments/{id}/customer",
  summary: "Read a payment's customer, with all that is theirs at any source",
  tags,
})
  .input(byId)
  .output(customerDetail)
  .handler(({ context, input }) => readCustomer(context.ctx, context.actor, input.id));

const send = action("triage", {
  method: "POST",
  path: "/payments/{id}/send",
  summary: "Send an endpoint a message about a payment that it was never sent",
  description: "The story's lines say, under `unsent`, what can be sent. The message carries its record as it is now.",
  tags,
  audited: ["endpointId", "type", "subjectId"],
})
  .input(
    byId.extend({
      endpointId: id,
      type: z.string().min(1).max(100),
      subjectId: id.optional().describe("Which invoice or wallet, if the payment was split."),
      reason,
    }),
  )
  .output(z.object({ messageId: z.string() }))
  .handler(({ context, input }) => sendUnsent(context.ctx, input));

const ask = operation("triage", {
  method: "POST",
  path: "/payment-lookups",
  summary: "Ask the provider for one payment now",
  description: "The payment need not be known here. Its record goes through the inbox, and is booked like any news.",
  tags,
})
  .input(
    z.object({
      source: sourceSlug,
      externalId: z
        .string()
        .trim()
        .regex(/^\w[\w.:-]{0,254}$/, "must be the provider's id for a payment, such as pi_3Nq8…"),
    }),
  )
  .output(lookupView)
  .handler(({ context, input }) => askProvider(context.ctx, context.actor, input.source, input.externalId));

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

export const paymentOperations = { payments: { list, get, story, customer, send, ask, creditWallet } };

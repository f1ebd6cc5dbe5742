import { z } from "zod";
import { HOUR_MS, MINUTE_MS } from "@/lib/kernel/durations";
import {
  InvalidData,
  type Identity,
  type Provider,
  type StoredNotification,
  type Translation,
} from "../contract/provider";
import { statingRisk } from "../toolkit/at-risk";
import { Fields } from "../toolkit/fields";
import { canonical, isObject, parseExactJson, textOf } from "../toolkit/json";
import { plainReply } from "../toolkit/replies";
import { checkTextSecret } from "../toolkit/signatures";
import { fromIso } from "../toolkit/times";
import { fetchRefund, payuApi } from "./api";
import { idOf, orderMoney, readOrder, refundFact } from "./read";
import { isStatementId, payuRecords } from "./records";
import { payuSender } from "./sender";
import { verifyPayu } from "./signature";
import { payuStatementLayout } from "./statement-layout";
import { payuTeller } from "./teller";

const settings = z.strictObject({
  capture: z.enum(["may_be_partial", "always_full"]).default("may_be_partial").meta({
    title: "Captures of card orders",
    description:
      "Unless they are always full, an exception holds those that your shop captured until a statement checks their day.",
  }),
});

const ACKNOWLEDGEMENT = plainReply("OK");
const ASK_FOR_AMOUNT = { why: "The refund states no amount, so PayU is asked for it.", overdueMs: 15 * MINUTE_MS };

/** A notification has neither an id nor a type. Its record and that record's status stand for both. */
function identify(body: Buffer): Identity {
  const payload = parseExactJson(body);
  const { order, refund, orderId, localReceiptDateTime } = isObject(payload) ? payload : {};
  const [kind, record] = isObject(refund) ? ["refund", refund] : ["order", isObject(order) ? order : {}];
  const [id, status] = [textOf(kind === "refund" ? record.refundId : record.orderId), textOf(record.status)];
  if (!id || !status) return { externalId: undefined, type: undefined, sentAt: undefined, content: body };
  return {
    externalId: kind === "refund" ? `${textOf(orderId)}:${id}:${status}` : `${id}:${status}`,
    type: `${kind}.${status.toLowerCase()}`,
    sentAt: fromIso(record.statusDateTime) ?? fromIso(localReceiptDateTime),
    content: canonical([record.extOrderId, record.totalAmount, record.amount, record.currencyCode]),
  };
}

function translate({ body, sentAt, answer }: StoredNotification): Translation {
  const notified = Fields.ofBody(body);
  const at = sentAt.getTime();
  if (notified.has("refund")) {
    const [id, refund] = [notified.text("orderId"), notified.object("refund")];
    if (refund.has("amount")) return { payment: { id, facts: [refundFact(refund, at)] } };
    // Without its id it cannot be asked for.
    idOf(refund, "refundId");
    if (!answer) return { ask: ASK_FOR_AMOUNT };
    const { amount, currencyCode = refund.values.currencyCode } = Fields.ofBody(answer.body).values;
    return {
      payment: { id, facts: [refundFact(new Fields({ ...refund.values, amount, currencyCode }, "refund."), at)] },
    };
  }
  if (!notified.has("order")) throw new InvalidData("The body has neither an order nor a refund.");
  const order = notified.object("order");
  return statingRisk(
    () => ({ payment: readOrder(order, notified, { at }) }),
    () => orderMoney(order),
  );
}

export const payu: Provider<z.infer<typeof settings>> = {
  title: "PayU",
  settings,
  guide: {
    secretLabel: "Second key",
    secret: "The point of sale's second key (MD5). It is not the client secret.",
    steps: [
      "In PayU's management panel, open the shop's point of sale and copy its second key into this source.",
      "Have your shop give this source's URL as the notifyUrl of each order that it creates.",
      "To look up orders whose last notification was lost, also enter the point of sale's client id and secret.",
    ],
    events: [],
    furtherKeys:
      "PayU has a point of sale for each currency. Add the second key of each one that notifies this source.",
    limits: [
      "PayU cannot list orders. A pull checks only those that are known here, and a day counts as checked once its statement is uploaded.",
      "Commissions and payouts come only from statements.",
      "PayU announces no chargebacks, so Quittance knows of none and of no deadline.",
      "PayU does not give a past balance. State it at month end from a statement.",
      "PayU does not document what an order shows once it is captured in part. Its total is booked, and an exception stays open until a statement has checked its day.",
    ],
  },
  retryHorizonMs: () => 72 * HOUR_MS,
  secretHeaders: () => [],
  checkSecret: checkTextSecret,
  verify: verifyPayu,
  identify: ({ body }) => [identify(body)],
  acknowledge: () => ACKNOWLEDGEMENT,
  sender: payuSender,
  translate,
  followUp: fetchRefund,
  api: () => payuApi,
  announcesUnpaid: true,
  reportsMovements: true,
  isProvisionalId: isStatementId,
  captureDoubt: {
    type: "order.waiting_for_confirmation",
    arises: ({ capture }) => capture === "may_be_partial",
    cause:
      "PayU states only the total of a card order that your shop captures. If it never captures a part, say so in this source's settings.",
  },
  layouts: [payuStatementLayout],
  records: payuRecords,
  samples: { teller: payuTeller },
};

import { z } from "zod";
import { HOUR_MS, MINUTE_MS } from "@/lib/kernel/durations";
import type { Provider } from "../contract/provider";
import { statingRisk } from "../toolkit/at-risk";
import { Fields } from "../toolkit/fields";
import { canonical, isObject, parseJson } from "../toolkit/json";
import { plainReply } from "../toolkit/replies";
import { checkTextSecret } from "../toolkit/signatures";
import { fromIso } from "../toolkit/times";
import { BLIK_EVENT, REFUND_EVENT, TRANSACTION_EVENT } from "./events";
import { readBlikStatus } from "./particulars";
import { moneyOf, readRefund, readTransaction } from "./read";
import { paymenticSender } from "./sender";
import { paymenticApi, paymenticRecords } from "./records";
import { verifyPaymentic } from "./signature";
import { paymenticTeller } from "./teller";

const ACKNOWLEDGEMENT = plainReply("OK");

export const paymentic: Provider = {
  title: "Paymentic",
  settings: z.strictObject({}),
  guide: {
    secret: "The point's signing key from the merchant panel. It is not the API key.",
    steps: [
      "In Paymentic's merchant panel, open the payment point.",
      "Set its notification address to this source's URL.",
      "Copy the point's signing key into this source.",
    ],
    events: [TRANSACTION_EVENT, REFUND_EVENT],
  },
  retryHorizonMs: () => 16 * HOUR_MS + 24 * MINUTE_MS,
  samples: { teller: paymenticTeller },
  secretHeaders: () => [],
  checkSecret: checkTextSecret,
  verify: verifyPaymentic,
  api: () => paymenticApi,
  records: paymenticRecords,

  identify({ headers, body }) {
    const type = headers["x-paymentic-event"];
    const payload = parseJson(body);
    return [
      {
        externalId: headers["x-paymentic-notification-id"],
        type,
        sentAt: fromIso(headers["x-paymentic-time"]),
        content: payload === undefined ? body : `${type}|${canonical(payload)}`,
      },
    ];
  },

  acknowledge: () => ACKNOWLEDGEMENT,
  sender: paymenticSender,

  translate({ type, body, sentAt }) {
    if (type === BLIK_EVENT) {
      const event = parseJson(body);
      return readBlikStatus(new Fields(isObject(event) ? event : {}), sentAt.getTime());
    }
    if (type !== TRANSACTION_EVENT && type !== REFUND_EVENT) return { ignored: "This type of event moves no money." };
    const payload = Fields.ofBody(body);
    const at = sentAt.getTime();
    if (type === REFUND_EVENT) return readRefund(payload.text("transactionId"), payload.text("refundId"), payload, at);
    return statingRisk(
      () => readTransaction(payload.text("transactionId"), payload, { at }),
      () => moneyOf(payload),
    );
  },

  announcesUnpaid: true,
};

import type { Subject } from "../sampling/subject";
import { adyenBatch, adyenEvent } from "./samples";

type Item = {
  eventCode: string;
  pspReference: string;
  originalReference?: string;
  amount: { value: number; currency: string };
};
type Sent = { notificationItems: [{ NotificationRequestItem: Item }] };

export const subjects: Record<string, Subject> = {
  adyen: {
    provider: "adyen",
    signedOdd({ body }, spoil) {
      const [{ NotificationRequestItem: item }] = (JSON.parse(body.toString()) as Sent).notificationItems;
      const { amount, eventCode, pspReference, originalReference } = item;
      return adyenBatch([spoil({ eventCode, pspReference, originalReference, ...amount, merchantReference: "order" })]);
    },
    paid: (id) => [
      adyenEvent("AUTHORISATION", id, 1250),
      adyenEvent("CAPTURE", `C${id}`, 1250, { originalReference: id }),
    ],
    refunded: (id) => [adyenEvent("REFUND", `R${id}`, 250, { originalReference: id })],
  },
};

import { z } from "zod";
import { DAY_MS } from "@/lib/kernel/durations";
import { storableId } from "@/lib/kernel/text";
import { InvalidData, type Provider } from "../contract/provider";
import { statingRisk } from "../toolkit/at-risk";
import { plainReply } from "../toolkit/replies";
import { fromIso } from "../toolkit/times";
import { deliveryIdOf, itemsOf, signedText, verifyItems } from "./items";
import { adyenDashboardUrl, authorisationDetails } from "./particulars";
import { EVENTS, moneyOf, readItem } from "./read";
import { adyenSender } from "./sender";
import { adyenSettlementLayout } from "./settlement-layout";
import { adyenTeller } from "./teller";

const settings = z.strictObject({
  capture: z.enum(["automatic", "manual"]).default("automatic").meta({
    title: "Capture",
    description:
      "Automatic books a payment when it is authorised; manual waits for its CAPTURE event, if its method has one.",
  }),
  merchantAccount: z.string().trim().min(1).max(80).optional().meta({
    title: "Merchant account",
    description: "On a company-wide webhook, book only this merchant account's events.",
  }),
});

const ACKNOWLEDGEMENT = plainReply("[accepted]");

export const adyen: Provider<z.infer<typeof settings>> = {
  title: "Adyen",
  settings,
  guide: {
    secret: "The webhook's HMAC key: 64 hexadecimal digits. Test and live each have their own.",
    steps: [
      "In the Customer Area, under Developers and Webhooks, create a Standard webhook with this source's URL and the method JSON.",
      "Under Security, generate an HMAC key and copy it into this source.",
      "Select the events listed here, and have dispute events include their originalReference.",
      "If the account captures manually, set this source's Capture to Manual before the first payment.",
    ],
    events: Object.keys(EVENTS),
  },
  retryHorizonMs: () => 30 * DAY_MS,
  samples: { teller: adyenTeller },
  secretHeaders: () => [],
  checkSecret: (secret) =>
    /^(?:[0-9a-f]{2}){16,}$/i.test(secret) ? undefined : "The HMAC key must be hexadecimal, usually 64 digits.",
  verify: ({ body }, secret) => verifyItems(body, secret),

  identify({ body }) {
    const items = new Map(itemsOf(body).map((item) => [signedText(item.signed), item]));
    if (items.size === 0) return [{ externalId: undefined, type: undefined, sentAt: undefined, content: body }];
    return [...items].map(([content, { signed, eventDate }]) => ({
      externalId: deliveryIdOf(signed),
      type: signed.eventCode,
      sentAt: fromIso(eventDate),
      content,
    }));
  },

  acknowledge: () => ACKNOWLEDGEMENT,
  sender: adyenSender,

  // `live` is not signed, so no mode is returned: the key, which differs by environment, tells test from live.
  translate({ externalId, body, sentAt }, { capture, merchantAccount }) {
    const items = itemsOf(body);
    // A corrected copy of a lone item may have mended the very fields that make its id.
    const item =
      items.length === 1 ? items[0] : items.find(({ signed }) => storableId(deliveryIdOf(signed)) === externalId);
    if (!item) throw new InvalidData("notificationItems does not hold this notification's item.");
    if (merchantAccount && item.signed.merchantAccountCode !== merchantAccount)
      return { ignored: "This event belongs to another merchant account than the source's." };
    const translation = statingRisk(
      () => readItem(item, sentAt.getTime(), capture === "automatic"),
      () => moneyOf(item.signed),
    );
    if ("payment" in translation) translation.payment?.facts.push(...authorisationDetails(item, sentAt.getTime()));
    return translation;
  },

  // Only a capture that somebody asks for, or a delayed one, is announced.
  captureDoubt: {
    type: "AUTHORISATION",
    provedBy: "CAPTURE",
    arises: ({ capture }) => capture === "automatic",
    cause:
      "Adyen has announced captures of other payments, and none of these. If the account captures manually, set this source's Capture to Manual and replay their authorisations.",
  },

  dashboardUrl: adyenDashboardUrl,
  reportsMovements: true,
  layouts: [adyenSettlementLayout],
};

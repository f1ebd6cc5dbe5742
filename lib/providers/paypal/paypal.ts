import { z } from "zod";
import { DAY_MS } from "@/lib/kernel/durations";
import type { LinkedRecord, Provider } from "../contract/provider";
import { isObject, parseJson, textOf } from "../toolkit/json";
import { anySuccess, plainReply } from "../toolkit/replies";
import { checkTextSecret } from "../toolkit/signatures";
import { fromIso } from "../toolkit/times";
import { paypalActivityLayout } from "./activity-layout";
import { paypalApi } from "./api";
import { READERS, translateEvent } from "./events";
import { paypalRecords } from "./records";
import { newPaypalId } from "./samples";
import { certificateProof, SIMULATOR_ID, verifyPaypal } from "./signature";
import { paypalTeller } from "./teller";

const ACKNOWLEDGEMENT = plainReply("OK");

function dashboardUrl({ kind, externalId, mode }: LinkedRecord): string | undefined {
  if (kind !== "payment" && kind !== "refund") return undefined;
  const host = mode === "live" ? "www.paypal.com" : "www.sandbox.paypal.com";
  return `https://${host}/activity/payment/${encodeURIComponent(externalId)}`;
}

export const paypal: Provider = {
  title: "PayPal",
  settings: z.strictObject({}),
  guide: {
    secretLabel: "Webhook id",
    secret: "The id that PayPal shows beside the webhook's URL. It is not the client id or the client secret.",
    steps: [
      "In PayPal's developer dashboard, open the app that takes the payments and add a webhook with this source's URL.",
      "Select the events listed here.",
      "Copy the webhook's id into this source.",
      "For the daily check, turn on the app's features Transaction search and Customer disputes, and enter its client id and secret.",
    ],
    events: [...READERS.keys()],
    limits: [
      "PayPal lists a transaction up to three hours late, so a pull does not check its last three hours.",
      "Withdrawals, holds, conversions, and partner and chargeback fees are not announced. They come from a pull or an activity download.",
      "A refund that is booked here and that PayPal does not have is found only by an activity download.",
      "Only PayPal can sign its notifications. A handler behind Quittance is passed the originals, and none for a payment that a pull found.",
    ],
  },
  retryHorizonMs: () => 3 * DAY_MS,
  // A handler behind Quittance needs the signature. It cannot be used again here: see `identify`.
  secretHeaders: () => [],
  checkSecret(secret, _settings, mode) {
    if (secret === SIMULATOR_ID && mode === "live")
      return `Anybody can have PayPal's simulator sign for ${SIMULATOR_ID}, so a live source cannot use it.`;
    if (/^[AE][\w-]{79}$/.test(secret)) return "This is a client id or secret. The webhook's id is much shorter.";
    return checkTextSecret(secret);
  },
  verify: (arrival, webhookId, _settings, receiver) => verifyPaypal(arrival, webhookId, receiver),
  proof: certificateProof,

  // Only a CRC binds the body, so whoever has seen a delivery can make another body, with any event id, that fits
  // its signature. The transmission id is signed itself, and under it other bytes are a conflict and book nothing.
  identify({ headers, body }) {
    const event = parseJson(body);
    const { event_type, create_time } = isObject(event) ? event : {};
    const externalId = headers["paypal-transmission-id"];
    return [{ externalId, type: textOf(event_type), sentAt: fromIso(create_time), content: body }];
  },

  acknowledge: () => ACKNOWLEDGEMENT,
  sender: { sign: (request) => request, cannotSign: () => true, unmetRule: anySuccess },
  translate: translateEvent,
  api: () => paypalApi,
  reportsMovements: true,
  recordIdsMayDiffer: true,
  dashboardUrl,
  layouts: [paypalActivityLayout],
  records: paypalRecords,
  samples: { teller: paypalTeller, newSecret: newPaypalId },
};

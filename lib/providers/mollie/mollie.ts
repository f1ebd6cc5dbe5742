import { HOUR_MS } from "@/lib/kernel/durations";
import { InvalidData, type LinkedRecord, type Provider } from "../contract/provider";
import { Fields } from "../toolkit/fields";
import { canonical, isObject, parseJson, textOf } from "../toolkit/json";
import { plainReply } from "../toolkit/replies";
import { checkTextSecret } from "../toolkit/signatures";
import { fromIso } from "../toolkit/times";
import { mollieApi } from "./api";
import { CLASSIC_TYPE, classicProof, identifyClassic, isClassic, verifyClassic } from "./classic";
import { EVENTS, fetchEntity, translateEvent, verifyEvent } from "./events";
import { mollieExportLayout } from "./export-layout";
import { mollieRecords } from "./records";
import { mollieSender } from "./sender";
import { mollieSettings, type MollieSettings } from "./settings";
import { mollieTeller } from "./teller";
import { readWholePayment } from "./whole-payment";

const ACKNOWLEDGEMENT = plainReply("OK");

/** Refunds and chargebacks are shown on their payment's page, which has one address in both modes. */
function dashboardUrl({ kind, externalId, paymentExternalId }: LinkedRecord): string | undefined {
  const id = kind === "payment" ? externalId : paymentExternalId;
  return id && `https://my.mollie.com/dashboard/payments/${encodeURIComponent(id)}`;
}

export const mollie: Provider<MollieSettings> = {
  title: "Mollie",
  settings: mollieSettings,
  guide: {
    secret: "Only for a webhook that you add in Mollie's dashboard. The classic call has no secret.",
    steps: [
      "Pass this source's URL as webhookUrl whenever you create a payment.",
      "Or add it as a webhook in Mollie's dashboard, under Developers, with the events below, and copy its secret into this source.",
      "Copy an API key of the profile, or an access token of the organization, into this source.",
    ],
    events: EVENTS,
    limits: [
      "The classic call is not signed. It is believed only once Mollie has given the payment that it names.",
      "Fees and the balance are read only with an access token. With an API key, fees come from the settlement export.",
      "A chargeback has no deadline at Mollie, so Quittance cannot remind you of one.",
    ],
  },
  secretIsOptional: true,
  retryHorizonMs: () => 26 * HOUR_MS,
  samples: { teller: mollieTeller },
  secretHeaders: () => [],
  checkSecret: checkTextSecret,

  verify: (arrival, secret, settings) =>
    isClassic(arrival.body) ? verifyClassic(arrival, settings) : verifyEvent(arrival, secret),

  identify(arrival) {
    if (isClassic(arrival.body)) return [identifyClassic(arrival)];
    const json = parseJson(arrival.body);
    const { id, type, entityId, createdAt } = isObject(json) ? json : ({} as Record<string, unknown>);
    // Whether a retry holds the entity as it then stands is not documented, so the entity is no part of the content.
    const content = isObject(json) ? canonical([type, entityId, createdAt]) : arrival.body;
    return [{ externalId: textOf(id), type: textOf(type), sentAt: fromIso(createdAt), content }];
  },

  acknowledge: () => ACKNOWLEDGEMENT,

  translate(notification, settings) {
    const { type, body, answer } = notification;
    if (type.split(".")[0] !== CLASSIC_TYPE) return translateEvent(notification, settings);
    // A call holds nothing that could be mended, so a person's correction takes the place of its answer.
    const whole = isClassic(body) ? answer?.body : body;
    if (!whole || !answer) throw new InvalidData("The payment that this call names has not been fetched.");
    return readWholePayment(Fields.ofBody(whole), answer.at.getTime(), settings);
  },

  api: () => mollieApi,
  proof: classicProof,
  followUp: fetchEntity,
  sender: mollieSender,
  records: mollieRecords,
  dashboardUrl,
  layouts: [mollieExportLayout],
  reportsMovements: true,
};

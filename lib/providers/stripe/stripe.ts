import { extended } from "@/lib/kernel/objects";
import { DAY_MS } from "@/lib/kernel/durations";
import { InvalidData, type Provider, type StoredNotification, type Translation } from "../contract/provider";
import { randomHex } from "../sampling/notification";
import { statingRisk } from "../toolkit/at-risk";
import { Fields } from "../toolkit/fields";
import { canonical, isObject, parseJson, textOf, type JsonObject } from "../toolkit/json";
import { plainReply } from "../toolkit/replies";
import { checkTextSecret } from "../toolkit/signatures";
import { fromIso, fromSeconds } from "../toolkit/times";
import { stripeBalanceLayout, stripeHistoryLayout } from "./balance-layout";
import { stripeDashboardUrl } from "./dashboard";
import { EVENT_OBJECTS } from "./events";
import { stripePaymentsLayout } from "./payments-layout";
import { stripePayoutsExportLayout, stripePayoutsReportLayout } from "./payouts-layout";
import { stripeProcessor } from "./processor";
import { READERS } from "./read";
import { stripeApi } from "./api";
import { stripeRecords } from "./records";
import { stripeSender } from "./sender";
import { stripeSettings, type StripeSettings } from "./settings";
import { verifyStripe } from "./signature";
import { amountOf } from "./snapshot";
import { stripeTeller } from "./teller";

const ACKNOWLEDGEMENT = plainReply("OK");

/** What makes an event the same event. A resend has other counters, and may have fresh links to receipts. */
const BUSINESS_FIELDS = `id status payment_status captured currency amount amount_received amount_captured
  amount_refunded amount_paid amount_total payment_intent charge invoice payment client_reference_id number
  metadata`.split(/\s+/);

function businessContent({ type, livemode, account, data, related_object }: JsonObject): string {
  const object = isObject(data) && isObject(data.object) ? data.object : undefined;
  return canonical([type, livemode, account, object ? BUSINESS_FIELDS.map((name) => object[name]) : related_object]);
}

function moneyOf(object: Fields) {
  const currency = object.currency();
  const field = ["amount_paid", "amount_total"].find((name) => object.has(name)) ?? "amount";
  return { currency, amount: amountOf(object, field, currency) };
}

function translate({ body, sentAt }: StoredNotification, settings: StripeSettings): Translation {
  const event = Fields.ofBody(body);
  const type = event.text("type");
  const objectType = EVENT_OBJECTS.get(type.replace(/^v1\./, ""));
  if (!objectType) return { ignored: "This type of event moves no money." };
  const account = event.optionalText("account");
  if (settings.account && account && account !== settings.account)
    return { ignored: "This event belongs to another connected account than the source's." };
  if (event.values.object === "v2.core.event")
    throw new InvalidData("data.object is missing: this is a thin event. Have Stripe send snapshot events instead.");

  const mode = event.flag("livemode") ? "live" : "test";
  const data = event.object("data");
  const object = data.object("object");
  if (object.values.object !== objectType) throw object.invalid("object", `${objectType} in ${type}`);
  const snapshot = {
    at: sentAt.getTime(),
    apiVersion: event.optionalText("api_version") ?? null,
    event: type,
    previous: data.optionalObject("previous_attributes"),
    settings,
  };
  const translation = statingRisk(
    () => READERS[objectType](object, snapshot),
    () => moneyOf(object),
  );
  if ("ignored" in translation) return translation;
  // The API gives a connected account's payment only to a call that names the account.
  if (account && !settings.account) translation.payment?.facts.push({ kind: "detail", account, at: snapshot.at });
  return extended(translation, { mode });
}

export const stripe: Provider<StripeSettings> = {
  title: "Stripe",
  settings: stripeSettings,
  guide: {
    secret: "The endpoint's signing secret, which begins with whsec_. Each endpoint and mode has its own.",
    steps: [
      "In Stripe's Workbench, open Webhooks and add a destination with this source's URL.",
      "Choose snapshot events, not thin ones, and select those listed here. Any API version will do.",
      "Reveal the destination's signing secret and copy it into this source.",
    ],
    events: [...EVENT_OBJECTS.keys()],
  },
  retryHorizonMs: () => 3 * DAY_MS,
  samples: { teller: stripeTeller, newSecret: () => `whsec_${randomHex(32)}` },
  secretHeaders: () => [],
  checkSecret: (secret) =>
    /^[srp]k_(live|test)_/.test(secret)
      ? "This is an API key. The signing secret begins with whsec_."
      : checkTextSecret(secret),
  verify: (arrival, secret, { toleranceSeconds }) => verifyStripe(arrival, secret, toleranceSeconds),

  identify({ body }) {
    const event = parseJson(body);
    if (!isObject(event)) return [{ externalId: undefined, type: undefined, sentAt: undefined, content: body }];
    const sentAt = fromSeconds(event.created) ?? fromIso(event.created);
    return [{ externalId: textOf(event.id), type: textOf(event.type), sentAt, content: businessContent(event) }];
  },

  acknowledge: () => ACKNOWLEDGEMENT,
  sender: stripeSender,
  translate,
  dashboardUrl: stripeDashboardUrl,
  reportsMovements: true,
  isProvisionalId: (externalId) => /^(ch|py)_/.test(externalId),
  layouts: [
    stripePayoutsReportLayout,
    stripeBalanceLayout,
    stripeHistoryLayout,
    stripePayoutsExportLayout,
    stripePaymentsLayout,
  ],
  api: () => stripeApi,
  records: stripeRecords,
  processor: stripeProcessor,
};

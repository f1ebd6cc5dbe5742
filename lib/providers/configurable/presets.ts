import { mappingSchema, type MappingInput } from "@/db/formats/mapping/schema";
import type { Provider } from "../contract/provider";
import { midtrans } from "./preset-midtrans";
import { paddle } from "./preset-paddle";
import { quittance } from "./preset-quittance";
import { xendit } from "./preset-xendit";

export const PRESET_NAMES = ["paddle", "midtrans", "xendit", "quittance"] as const;

function preset(given: MappingInput, guide: Omit<Provider["guide"], "events">) {
  const mapping = mappingSchema.parse(given);
  // A provider that is asked for its record has no events to choose.
  const events = mapping.fetch ? [] : [...new Set(mapping.rules.flatMap(({ types }) => types))];
  return { title: mapping.title ?? "", mapping, guide: { ...guide, events } };
}

export const PRESETS = {
  paddle: preset(paddle, {
    secret: "The destination's secret key, which begins with pdl_ntfset_.",
    steps: [
      "In Paddle, under Developer tools and Notifications, add a destination with this source's URL.",
      "Select the events listed here.",
      "Copy the destination's secret key into this source.",
    ],
  }),
  midtrans: preset(midtrans, {
    secretLabel: "Server key",
    secret: "The environment's server key. Sandbox and production each have their own.",
    steps: [
      "In Midtrans's settings, enter this source's URL as the payment notification URL.",
      "Copy the server key into this source twice: as its server key, and as its API key.",
    ],
    limits: [
      "Midtrans lists nothing for a server key, so a lost notification is found only by an uploaded statement.",
      "Fees and payouts are not announced.",
      "Midtrans does not document a chargeback's amount, so one becomes an exception.",
    ],
  }),
  xendit: preset(xendit, {
    secret: "The account's verification token, which Xendit sends as x-callback-token.",
    steps: [
      "In Xendit's webhook settings, enter this source's URL for invoices.",
      "Copy the verification token into this source.",
    ],
  }),
  quittance: preset(quittance, {
    secret: "The signing secret of the endpoint at the other installation, which begins with whsec_.",
    steps: [
      "At the other installation, add an endpoint of the same mode with this source's URL.",
      "Copy the endpoint's signing secret into this source.",
    ],
  }),
};

/** What a source starts with if it names no preset. */
export const BLANK_MAPPING = mappingSchema.parse({ verify: { method: "hmac", signature: "header:x-signature" } });

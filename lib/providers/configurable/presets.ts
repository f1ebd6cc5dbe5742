import { mappingSchema, type MappingInput } from "@/db/formats/mapping/schema";
import { paddle } from "./preset-paddle";
import { quittance } from "./preset-quittance";
import { xendit } from "./preset-xendit";

export const PRESET_NAMES = ["paddle", "xendit", "quittance"] as const;

function preset(given: MappingInput, guide: { secret: string; steps: string[] }) {
  const mapping = mappingSchema.parse(given);
  const events = [...new Set(mapping.rules.flatMap(({ types }) => types))];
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

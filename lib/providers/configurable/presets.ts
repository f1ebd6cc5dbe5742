import { mappingSchema } from "./mapping";
import { paddle } from "./presets/paddle";
import { quittance } from "./presets/quittance";
import { xendit } from "./presets/xendit";

export const PRESET_NAMES = ["paddle", "xendit", "quittance"] as const;

export const PRESETS = {
  paddle: { title: "Paddle Billing", mapping: mappingSchema.parse(paddle) },
  xendit: { title: "Xendit invoices", mapping: mappingSchema.parse(xendit) },
  quittance: { title: "Another Quittance", mapping: mappingSchema.parse(quittance) },
};

/** What a source starts with if it names no preset. */
export const BLANK_MAPPING = mappingSchema.parse({ verify: { method: "hmac", signature: "header:x-signature" } });

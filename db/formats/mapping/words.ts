// The choices that a mapping offers. The editor in the browser imports these too.
import type { PaymentStatus } from "../words";

export const ALGORITHMS = ["sha256", "sha512", "sha384", "sha1"] as const;
export const ENCODINGS = ["hex", "base64", "base64url"] as const;
export const KEY_FORMS = ["text", "hex", "base64"] as const;
export const TIME_FORMATS = ["iso", "seconds", "milliseconds"] as const;

/** "minor" follows ISO 4217 for each currency; those after it are the same for all. */
export const UNITS = ["major", "minor", "hundredths", "thousandths", "millionths"] as const;

export const PART_KINDS = ["refund", "dispute", "fee", "capture"] as const;

export const PAYMENT_MEANINGS = [
  "paid",
  "pending",
  "authorized",
  "failed",
  "canceled",
  "expired",
  "ignore",
] as const satisfies readonly (PaymentStatus | "ignore")[];

/** Whether the money has moved. In this order each overrules those before it; "moved_again" follows an undoing. */
export const PART_MEANINGS = ["pending", "moved", "undone", "moved_again", "ignore"] as const;

// The choices that a mapping offers. The editor in the browser imports these too.
import { DISPUTE_STATES, REFUND_STATES, type PaymentStatus } from "../words";

export const ALGORITHMS = ["sha256", "sha512", "sha384", "sha1"] as const;
export const HASH_ALGORITHMS = [...ALGORITHMS, "md5"] as const;
export const PUBLIC_KEY_ALGORITHMS = ["rsa-sha256", "rsa-sha512", "rsa-sha1", "rsa-pss-sha256", "ed25519"] as const;
export const ENCODINGS = ["hex", "base64", "base64url"] as const;
export const KEY_FORMS = ["text", "hex", "base64"] as const;
export const TIME_FORMATS = ["iso", "seconds", "milliseconds"] as const;
export const FETCH_USES = ["supplies", "confirms"] as const;
export const FETCH_AUTHS = ["bearer", "basic", "header"] as const;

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

/** How a part of each kind may stand, beside whether its money has moved. */
export const PART_STATES = { refund: REFUND_STATES, dispute: DISPUTE_STATES, fee: [], capture: [] } as const;

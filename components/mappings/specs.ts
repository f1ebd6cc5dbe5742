// The editor's fields, under the names that they have in a mapping.
import { ALGORITHMS, ENCODINGS } from "@/db/formats/mapping/words";
import type { FieldSpec } from "./draft-fields";

const TIME_FORMATS = [
  { value: "iso", label: "ISO 8601" },
  { value: "seconds", label: "Unix seconds" },
  { value: "milliseconds", label: "Unix milliseconds" },
];

const UNITS = [
  { value: "major", label: "Major units: 12.50" },
  { value: "minor", label: "Minor units: 1250, by currency" },
  { value: "hundredths", label: "Always hundredths" },
  { value: "thousandths", label: "Always thousandths" },
  { value: "millionths", label: "Always millionths" },
];

const KEY_FORMS = [
  { value: "text", label: "As text" },
  { value: "hex", label: "Decoded from hex" },
  { value: "base64", label: "Decoded from base64" },
];

const TOLERANCE: FieldSpec = {
  name: "toleranceSeconds",
  label: "Tolerance",
  as: "number",
  hint: "Seconds; 0 accepts any age.",
};

export const HMAC_FIELDS: FieldSpec[] = [
  { name: "signature", label: "Signature", as: "path", placeholder: "header:x-signature" },
  {
    name: "algorithm",
    label: "Algorithm",
    as: ALGORITHMS.map((value) => ({ value, label: value.replace("sha", "SHA-") })),
  },
  { name: "encoding", label: "Encoding", as: ENCODINGS },
  { name: "key", label: "Secret is used", as: KEY_FORMS },
  { name: "prefix", label: "Prefix", as: "text", hint: "Before the signature, such as sha256=" },
  { name: "separator", label: "Separator", as: "text", hint: "Between entries, as in t=1,v1=ab" },
  {
    name: "signed",
    label: "Signed text",
    as: "text",
    hint: "With {body}, {timestamp}, {header:name} or {field:path}.",
  },
  { name: "timestamp", label: "Timestamp", as: "path", hint: "If one is signed." },
];

export const TIMESTAMP_FIELDS: FieldSpec[] = [
  { name: "timestampPrefix", label: "Timestamp prefix", as: "text", hint: "Such as t=" },
  { name: "timestampFormat", label: "Timestamp format", as: TIME_FORMATS },
  TOLERANCE,
];

export const TOKEN_FIELDS: FieldSpec[] = [
  { name: "header", label: "Header", as: "text", placeholder: "x-callback-token" },
  { name: "prefix", label: "Prefix", as: "text", hint: "Before the token, such as Bearer and a space." },
];

export const STANDARD_FIELDS = [TOLERANCE];

export const DELIVERY_FIELDS: FieldSpec[] = [
  { name: "id", label: "Notification id", as: "paths", hint: "One path, or several that together make one." },
  { name: "type", label: "Event type", as: "path" },
  { name: "volatile", label: "Differs in a repeat", as: "paths", hint: "Counters and the like." },
  { name: "time", label: "Event time", as: "path", hint: "The time of arrival, if empty." },
  { name: "timeFormat", label: "Time format", as: TIME_FORMATS },
  { name: "retryHours", label: "Hours of retries", as: "number", hint: "How long a refund waits for its payment." },
];

export const TEST_MONEY_FIELDS: FieldSpec[] = [
  { name: "path", label: "Mode field", as: "path", hint: "If the payload tells test from live." },
  { name: "is", label: "Values that mean test", as: "words" },
];

export const ACKNOWLEDGE_FIELDS: FieldSpec[] = [
  { name: "status", label: "HTTP status", as: "number" },
  {
    name: "contentType",
    label: "Content type",
    as: ["text/plain", "application/json"].map((value) => ({ value, label: value })),
  },
  { name: "body", label: "Reply", as: "text" },
];

export const CONDITION_FIELDS: FieldSpec[] = [
  { name: "path", label: "Only if", as: "path" },
  { name: "is", label: "Is one of", as: "words", placeholder: "any value" },
];

const MATCHING: FieldSpec[] = [
  { name: "types", label: "Event types", as: "words", placeholder: "all", hint: "With commas between." },
];

const money = (constant: string): FieldSpec[] => [
  { name: "amount", label: "Amount", as: "path" },
  { name: "unit", label: "Unit", as: UNITS, placeholder: "Choose…" },
  { name: "currency", label: "Currency", as: "path", hint: "A path, or a constant such as =EUR" },
  { name: "status", label: "Status", as: "path", hint: `A path, or a constant such as ${constant}` },
];

const PAYMENT_ID: FieldSpec = {
  name: "paymentId",
  label: "Payment id",
  as: "path",
  hint: "The same in all news of one payment.",
};

const PAYMENT_FIELDS: FieldSpec[] = [
  ...MATCHING,
  PAYMENT_ID,
  ...money("=paid"),
  { name: "reference", label: "Reference", as: "path", hint: "Finds the invoice." },
  { name: "wallet", label: "Wallet", as: "path", hint: "The wallet to credit." },
  { name: "email", label: "Email", as: "path" },
  { name: "received", label: "Received", as: "path", hint: "If it may differ from the amount." },
  { name: "fee", label: "Fee", as: "path" },
  { name: "tax", label: "Tax", as: "path", hint: "If the provider keeps it. A wallet is credited without it." },
];

const PART_FIELDS: FieldSpec[] = [
  ...MATCHING,
  PAYMENT_ID,
  { name: "id", label: "Its own id", as: "path", hint: "A constant, such as =total, reads a running total." },
  ...money("=moved"),
  { name: "revision", label: "Revision", as: "path", hint: "If a number rises with each change." },
  { name: "negative", label: "Amounts have a minus sign", as: "flag" },
];

export const ruleFields = (kind: unknown): FieldSpec[] =>
  kind === "ignore" ? MATCHING : kind === "payment" ? PAYMENT_FIELDS : PART_FIELDS;

// The editor's fields, under the names that they have in a mapping.
import type { FieldSpec } from "./draft-fields";

export const TIME_FORMATS = [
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

export const DELIVERY_FIELDS: FieldSpec[] = [
  {
    name: "events",
    label: "List of events",
    as: "path",
    hint: "If a request holds several. A dot is the body itself.",
  },
  { name: "id", label: "Notification id", as: "paths", hint: "One path, or several that together make one." },
  { name: "type", label: "Event type", as: "path" },
  { name: "volatile", label: "Differs in a repeat", as: "paths", hint: "Counters and the like." },
  { name: "time", label: "Event time", as: "path", hint: "The time of arrival, if empty." },
  { name: "timeFormat", label: "Time format", as: TIME_FORMATS },
  { name: "timeOffset", label: "Time offset", as: "name", hint: "Such as +07:00, for a time that states none." },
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
  { name: "customerName", label: "Customer's name", as: "path" },
  { name: "customerId", label: "Customer's id", as: "path" },
  { name: "metadata", label: "Metadata", as: "path", hint: "An object, whose text and numbers are kept." },
  { name: "method", label: "Method", as: "path", hint: "How it was paid, such as card." },
  { name: "brand", label: "Card brand or bank", as: "path" },
  { name: "last4", label: "Last four digits", as: "path" },
  { name: "failureCode", label: "Failure code", as: "path" },
  { name: "failureMessage", label: "Failure in words", as: "path" },
];

const PART_FIELDS: FieldSpec[] = [
  ...MATCHING,
  PAYMENT_ID,
  { name: "id", label: "Its own id", as: "path", hint: "A constant, such as =total, reads a running total." },
  ...money("=moved"),
  { name: "revision", label: "Revision", as: "path", hint: "If a number rises with each change." },
  { name: "negative", label: "Amounts have a minus sign", as: "flag" },
];

const state = (constant: string): FieldSpec => ({
  name: "state",
  label: "How it stands",
  as: "path",
  hint: `If not in the status. A path, or a constant such as ${constant}`,
});

const RULE_FIELDS: Record<string, FieldSpec[]> = {
  ignore: MATCHING,
  payment: PAYMENT_FIELDS,
  fee: [...PART_FIELDS, { name: "label", label: "Label", as: "text", hint: "If one id has several fees." }],
  refund: [
    ...PART_FIELDS,
    state("=canceled"),
    { name: "reason", label: "Why it failed", as: "path" },
    { name: "bankReference", label: "Bank reference", as: "path", hint: "What the customer's bank can trace." },
  ],
  dispute: [
    ...PART_FIELDS,
    state("=under_review"),
    { name: "reason", label: "Reason", as: "path" },
    { name: "respondBy", label: "Deadline", as: "path", hint: "An ISO 8601 or a Unix time." },
  ],
  fraud_warning: [
    ...MATCHING,
    PAYMENT_ID,
    { name: "id", label: "Its own id", as: "path" },
    { name: "reason", label: "Reason", as: "path" },
  ],
};

export const ruleFields = (kind: unknown): FieldSpec[] => RULE_FIELDS[String(kind)] ?? PART_FIELDS;

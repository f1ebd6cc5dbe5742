// A configurable source's whole configuration. It is stored, exported and imported in this shape, and holds no secret.
import { z } from "zod";
import { toleranceSeconds } from "../tolerance";
import { HEADER_NAME, isConstant, isPath, PLACEHOLDER, placeholderPath, readsHeader } from "./syntax";
import {
  ALGORITHMS,
  ENCODINGS,
  KEY_FORMS,
  PART_KINDS,
  PART_MEANINGS,
  PAYMENT_MEANINGS,
  TIME_FORMATS,
  UNITS,
} from "./words";

const text = (maxChars: number) =>
  z
    .string()
    .max(maxChars)
    .refine((value) => !/[\0\p{Surrogate}]/u.test(value), "must be plain text");

const word = text(200).min(1);
const words = z.array(word).max(100);

const anyPath = text(300)
  .trim()
  .refine(isPath, "must be a path such as data.id, header:x-id or =EUR, with | between alternatives");

/** Rules read stored bodies, long after the headers were judged. */
const bodyPath = anyPath.refine((path) => !readsHeader(path), "must be a path in the body, not a header");
const idPath = bodyPath.refine((path) => !/(^|\|)\s*=/.test(path), "must be a field, or all payments would be one");

const affix = text(40).default("");

const hmac = z
  .strictObject({
    method: z.literal("hmac"),
    algorithm: z.enum(ALGORITHMS).default("sha256"),
    encoding: z.enum(ENCODINGS).default("hex"),
    key: z.enum(KEY_FORMS).default("text").describe("How the secret becomes the key."),
    signature: anyPath.refine((path) => !isConstant(path), "must be a header or a field"),
    separator: affix.describe("Splits the signature's value into entries."),
    prefix: affix.describe("What an entry that holds a signature begins with."),
    signed: text(500).default("{body}").describe("Text with {body}, {timestamp}, {header:name} and {field:path}."),
    timestamp: anyPath.optional(),
    timestampPrefix: affix,
    timestampFormat: z.enum(TIME_FORMATS).default("seconds"),
    toleranceSeconds,
  })
  .superRefine(({ signed, timestamp }, check) => {
    const refuse = (message: string) => check.addIssue({ code: "custom", path: ["signed"], message });
    const names = [...signed.matchAll(PLACEHOLDER)].map(([, name = ""]) => name);
    const isKnown = (name: string) => name === "body" || name === "timestamp" || isPath(placeholderPath(name) ?? "");
    if (!names.every(isKnown)) refuse("may hold only {body}, {timestamp}, {header:name} and {field:path}");
    else if (!names.some((name) => name === "body" || name.startsWith("field:")))
      refuse("must hold {body} or a {field:path}, or the signature would vouch for nothing");
    else if (names.includes("timestamp") !== (timestamp !== undefined))
      refuse("must hold {timestamp} if, and only if, a timestamp is stated");
  });

const token = z.strictObject({
  method: z.literal("token"),
  header: z.string().trim().toLowerCase().max(100).regex(HEADER_NAME, "must be a header's name"),
  prefix: affix.describe('What comes before the token, such as "Bearer ".'),
});

const standard = z.strictObject({ method: z.literal("standard"), toleranceSeconds });

const condition = z.strictObject({
  path: bodyPath,
  is: words.default([]).describe("The values that match. If empty, any value does."),
});

const matching = {
  note: text(200).optional(),
  types: words.default([]).describe("The event types that the rule reads. If empty, all."),
  when: z.array(condition).max(10).default([]),
};

const money = {
  paymentId: idPath,
  amount: bodyPath,
  unit: z.enum(UNITS),
  status: bodyPath.describe("A path to the provider's word, or a meaning as a constant, such as =paid."),
};

const statuses = <Meaning extends z.ZodType>(meaning: Meaning) =>
  z
    .record(word, meaning)
    .refine((meanings) => Object.keys(meanings).length <= 100, "must have at most 100 words")
    .default({})
    .describe("What each of the provider's words means. Any other word is an exception.");

const paymentRule = z.strictObject({
  kind: z.literal("payment"),
  ...matching,
  ...money,
  currency: bodyPath,
  statuses: statuses(z.enum(PAYMENT_MEANINGS)),
  received: bodyPath.optional().describe("What was really paid, where that may differ from the amount."),
  fee: bodyPath.optional(),
  tax: bodyPath.optional().describe("Tax within the amount that the provider keeps. A wallet is credited without it."),
  reference: bodyPath.optional(),
  wallet: bodyPath.optional(),
  email: bodyPath.optional(),
});

const partRule = z.strictObject({
  kind: z.enum(PART_KINDS),
  ...matching,
  ...money,
  id: bodyPath.describe("Its own id. A constant makes the amount a running total."),
  currency: bodyPath.optional().describe("The payment's, if absent."),
  statuses: statuses(z.enum(PART_MEANINGS)),
  negative: z.boolean().default(false).describe("The provider writes the amount with a minus sign."),
  revision: bodyPath.optional().describe("A number that rises with each change, and then decides which news is stale."),
});

const rule = z
  .discriminatedUnion("kind", [paymentRule, partRule, z.strictObject({ kind: z.literal("ignore"), ...matching })])
  .superRefine((given, check) => {
    if (given.kind === "ignore") return;
    const refuse = (field: string, message: string) => check.addIssue({ code: "custom", path: [field], message });
    const meanings: readonly string[] = given.kind === "payment" ? PAYMENT_MEANINGS : PART_MEANINGS;
    if (isConstant(given.status) && !meanings.includes(given.status.slice(1)))
      refuse("status", `must be a path, or one of ${meanings.map((meaning) => `=${meaning}`).join(", ")}`);
    if (given.unit === "minor" && given.currency === undefined) refuse("currency", "is needed to read minor units");
  });

export const mappingSchema = z
  .strictObject({
    title: text(60).trim().min(1).optional().describe("The provider's name, as pages show it."),
    verify: z.discriminatedUnion("method", [hmac, token, standard]),
    delivery: z
      .strictObject({
        id: z
          .array(anyPath)
          .max(8)
          .default([])
          .describe("Together they name a notification. If empty, its content does."),
        type: anyPath.optional(),
        time: anyPath.optional().describe("When it happened. The time of arrival, if absent."),
        timeFormat: z.enum(TIME_FORMATS).default("iso"),
        volatile: z.array(bodyPath).max(20).default([]).describe("Fields that may differ in a repeat."),
        testWhen: condition.optional().describe("What marks test money. Any other value there marks live money."),
        retryHours: z.int().min(1).max(2160).default(72).describe("How long a refund waits for its payment."),
      })
      .prefault({}),
    acknowledge: z
      .strictObject({
        status: z.int().min(200).max(299).default(200),
        contentType: z.enum(["text/plain", "application/json"]).default("text/plain"),
        body: text(500).default("OK"),
      })
      .refine(({ status, body }) => (status !== 204 && status !== 205) || body === "", {
        path: ["body"],
        error: "must be empty with this status",
      })
      .prefault({}),
    rules: z.array(rule).max(50).default([]).describe("Every rule that matches a notification is applied."),
  })
  .superRefine(({ delivery, rules }, check) => {
    // Otherwise no rule would ever match, and money would be ignored.
    const index = rules.findIndex(({ types }) => types.length > 0);
    if (index >= 0 && delivery.type === undefined)
      check.addIssue({
        code: "custom",
        path: ["rules", index, "types"],
        message: "can be named only once the event's type has a path",
      });
  });

export type Mapping = z.output<typeof mappingSchema>;
export type MappingInput = z.input<typeof mappingSchema>;
export type Verification = Mapping["verify"];
export type HmacVerification = z.output<typeof hmac>;
export type Condition = z.output<typeof condition>;
export type PaymentRule = z.output<typeof paymentRule>;
export type PartRule = z.output<typeof partRule>;

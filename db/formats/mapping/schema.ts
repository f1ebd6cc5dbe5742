// A configurable source's whole configuration. It is stored, exported and imported in this shape, and holds no secret.
import { z } from "zod";
import { fetching } from "./fetching";
import { anyPath, bodyPath, condition, idPath, text, word, words } from "./fields";
import { hasCuts, isConstant, isPath, readsHeader, WHOLE_BODY } from "./syntax";
import { verification } from "./verification";
import { PART_KINDS, PART_MEANINGS, PART_STATES, PAYMENT_MEANINGS, TIME_FORMATS, UNITS } from "./words";

const isOnePlace = (path: string) => isPath(path) && !/^=|\|/.test(path) && !readsHeader(path) && !hasCuts(path);

const listPath = text(300)
  .trim()
  .refine(
    (path) => path === WHOLE_BODY || isOnePlace(path),
    `must be one path to a list, or ${WHOLE_BODY} for the body itself`,
  );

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
  customerName: bodyPath.optional(),
  customerId: bodyPath.optional(),
  metadata: bodyPath.optional().describe("An object, whose text and numbers are kept."),
  method: bodyPath.optional().describe("How it was paid, such as card."),
  brand: bodyPath.optional(),
  last4: bodyPath.optional(),
  failureCode: bodyPath.optional().describe("Why a try failed. Not read once it is authorised or paid."),
  failureMessage: bodyPath.optional(),
});

const partRule = z.strictObject({
  kind: z.enum(PART_KINDS),
  ...matching,
  ...money,
  id: bodyPath.describe("Its own id. A constant makes the amount a running total."),
  label: text(40).trim().min(1).optional().describe("Tells apart several fees that one id has."),
  currency: bodyPath.optional().describe("The payment's, if absent."),
  statuses: statuses(z.enum(PART_MEANINGS)),
  negative: z.boolean().default(false).describe("The provider writes the amount with a minus sign."),
  revision: bodyPath.optional().describe("A number that rises with each change, and then decides which news is stale."),
  state: bodyPath
    .optional()
    .describe("Of a refund or dispute: a path to the word for how it stands, or a constant. `status`, if absent."),
  states: z
    .record(word, z.enum([...PART_STATES.refund, ...PART_STATES.dispute]))
    .refine((meanings) => Object.keys(meanings).length <= 100, "must have at most 100 words")
    .optional()
    .describe("What each of those words means. With any other word, the money tells."),
  reason: bodyPath.optional().describe("Why a refund failed, or why the customer disputes."),
  bankReference: bodyPath.optional().describe("What the customer's bank can trace a refund by."),
  respondBy: bodyPath.optional().describe("A dispute's deadline, as an ISO 8601 or a Unix time."),
});

const warningRule = z.strictObject({
  kind: z.literal("fraud_warning"),
  ...matching,
  paymentId: idPath,
  id: bodyPath.describe("Its own id."),
  reason: bodyPath.optional(),
});

const rule = z
  .discriminatedUnion("kind", [
    paymentRule,
    partRule,
    warningRule,
    z.strictObject({ kind: z.literal("ignore"), ...matching }),
  ])
  .superRefine((given, check) => {
    if (given.kind === "ignore" || given.kind === "fraud_warning") return;
    const refuse = (field: string, message: string) => check.addIssue({ code: "custom", path: [field], message });
    const meanings: readonly string[] = given.kind === "payment" ? PAYMENT_MEANINGS : PART_MEANINGS;
    if (isConstant(given.status) && !meanings.includes(given.status.slice(1)))
      refuse("status", `must be a path, or one of ${meanings.map((meaning) => `=${meaning}`).join(", ")}`);
    if (given.unit === "minor" && given.currency === undefined) refuse("currency", "is needed to read minor units");
    if (given.kind === "payment") return;
    const states: readonly string[] = PART_STATES[given.kind];
    const choice = states.length > 0 ? `one of ${states.join(", ")}` : "nothing, but in a refund or a dispute";
    if (given.state && isConstant(given.state) && !states.includes(given.state.slice(1)))
      refuse("state", `must be a path, or = and ${choice}`);
    if (Object.values(given.states ?? {}).some((state) => !states.includes(state)))
      refuse("states", `must give each word ${choice}`);
  });

export const mappingSchema = z
  .strictObject({
    title: text(60).trim().min(1).optional().describe("The provider's name, as pages show it."),
    verify: verification,
    fetch: fetching.optional(),
    delivery: z
      .strictObject({
        events: listPath
          .optional()
          .describe("The list, where a request holds several events. Each is read as if it were its only item."),
        id: z
          .array(anyPath)
          .max(8)
          .default([])
          .describe("Together they name a notification. If empty, its content does."),
        type: anyPath.optional(),
        time: anyPath.optional().describe("When it happened. The time of arrival, if absent."),
        timeFormat: z.enum(TIME_FORMATS).default("iso"),
        timeOffset: text(6)
          .regex(/^[+-](0\d|1[0-4]):[0-5]\d$/, "must be an offset such as +07:00")
          .optional()
          .describe("For an ISO time that states none."),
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
  .superRefine(({ verify, fetch, delivery, rules }, check) => {
    const refuse = (path: string[], message: string) => check.addIssue({ code: "custom", path, message });
    if (verify.method === "none" && fetch?.use !== "supplies")
      refuse(["verify", "method"], "can be none only if a fetch supplies what is read, or anyone could book money");
    if (fetch?.use === "confirms" && delivery.events !== undefined)
      refuse(["delivery", "events"], "cannot go with a fetch that confirms, which asks about one id");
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
export type PaymentRule = z.output<typeof paymentRule>;
export type PartRule = z.output<typeof partRule>;
export type WarningRule = z.output<typeof warningRule>;

import { z } from "zod";
import { statedBy } from "@/lib/intake/inbox/stated";
import { excerpt } from "@/lib/kernel/text";
import type { Reading } from "@/lib/providers/contract/facts";
import { WINDOW } from "./window";

export const CHANGES = ["takenBack", "otherIds", "otherFacts", "newlyRead", "falseRepeats", "unread"] as const;
export type Change = (typeof CHANGES)[number];

export const LISTED_OF_EACH = 10;

export const impactView = z.object({
  checked: z.int().describe(`How many notifications were read again: the latest ${WINDOW.rows} at most.`),
  complete: z.boolean().describe("Whether those are all. Older ones are replayed in the background once it is saved."),
  takenBack: z.int().describe("How many would now be ignored, so that what they booked is taken back."),
  otherIds: z.int().describe("How many would be booked under other ids."),
  otherFacts: z.int().describe("How many would keep their ids but say something else, such as another amount."),
  newlyRead: z.int().describe("How many that were ignored or invalid would be booked."),
  falseRepeats: z.int().describe("How many bodies that came under a known id would be notifications of their own."),
  unread: z.int().describe("How many would become invalid. Each is then an exception, and what it booked stays."),
  expired: z.int().describe("How many under changed rules have no body to read again. An exception says so."),
  listed: z
    .array(
      z.object({
        change: z.enum(CHANGES),
        notificationId: z.string().describe("For a false repeat, the notification that it is kept with."),
        externalId: z.string(),
        before: z.string(),
        after: z.string(),
      }),
    )
    .describe(`The first ${LISTED_OF_EACH} of each change.`),
  isProposal: z.boolean().describe("Whether saving it may move money, and so needs a second person if there is one."),
  refusal: z.string().nullable().describe("Why the mapping cannot be saved."),
});
export type ImpactView = z.infer<typeof impactView>;

/** Such as "c1: payment 50.00 EUR (paid), for o-7". It leaves out the email address, since proposals keep it. */
export function spellReading(reading: Reading): string {
  const sums = statedBy(reading).map(({ kind, amount, currency, status }) =>
    [kind, amount, currency, status && `(${status})`].filter(Boolean).join(" "),
  );
  const purposes = (reading.payment?.facts ?? []).flatMap((fact) =>
    fact.kind === "detail" ? [fact.reference ?? [], fact.wallet ?? []].flat().map((name) => `for ${name}`) : [],
  );
  return excerpt(`${reading.payment?.id}: ${[...sums, ...purposes].join(", ")}`);
}

import { z } from "zod";
import type { Fact } from "@/db/formats/facts";
import type { Transfer } from "@/db/schema/ledger";
import type { Payment } from "@/db/schema/payments";
import type { Role } from "@/db/schema/people";
import type { Source } from "@/db/schema/sources";
import type { Telling } from "@/lib/books/telling/matters";
import type { Context } from "@/lib/kernel/context";
import type { Doubts } from "@/lib/oversight/search/verdict";
import { transferView } from "@/lib/registers/ledger/view";

export const tone = z.enum(["neutral", "info", "success", "warning", "danger"]).describe("`danger` needs a person.");

export const storyLineView = z.object({
  kind: z.string().describe("Such as `declined`, `paid`, `booked`, `told`, `refund` or `exception`. More may come."),
  at: z.date(),
  text: z.string(),
  detail: z.string().optional(),
  tone,
  unverified: z.boolean().optional().describe("Only a request that failed verification says so."),
  page: z.string().optional().describe("The path in the dashboard of the record that it is about."),
  providerUrl: z.string().nullish().describe("That record in the provider's dashboard."),
  notificationIds: z.array(z.string()).optional().describe("The notifications that say so."),
  messageId: z.string().optional(),
  transfers: z.array(transferView).optional(),
  unsent: z
    .object({ endpointId: z.string(), endpoint: z.string(), type: z.string(), subjectId: z.string() })
    .optional()
    .describe("A message that was never sent, and can be."),
});
export type StoryLine = z.infer<typeof storyLineView>;

/** A fact, with the notification that stated it. */
export type Said<Kind extends Fact = Fact> = Kind & { notificationId: string };

/** What several makers need, read once. */
export interface Subject extends Doubts {
  payment: Payment;
  source: Source;
  role: Role;
  /** The provider's id for it, then its other ids. */
  names: string[];
  facts: Said[];
  transfers: Transfer[];
  tellings: Telling[];
}

export type LineMaker = (subject: Subject, ctx: Context) => StoryLine[] | Promise<StoryLine[]>;

const MAX_NOTIFICATIONS = 20;

export const saidBy = (facts: Said[]): string[] =>
  [...new Set(facts.map(({ notificationId }) => notificationId))].sort().slice(0, MAX_NOTIFICATIONS);

/** The provider's clock may be ahead of ours, and an effect is never told before its cause. */
export const notBefore = (at: Date, ...causes: (Date | null | undefined)[]): Date =>
  new Date(Math.max(at.getTime(), ...causes.map((cause) => cause?.getTime() ?? 0)));

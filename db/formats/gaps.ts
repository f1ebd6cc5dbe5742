import { z } from "zod";
import { GAP_KINDS, PAYMENT_STATUSES } from "./words";

export const sideView = z.object({
  status: z.enum(PAYMENT_STATUSES).nullable(),
  currency: z.string(),
  amount: z.string().nullable(),
  refunded: z.string().nullable().describe("Null, like the other amounts, if this side does not state it."),
  disputed: z.string().nullable(),
  fees: z.array(z.object({ currency: z.string(), amount: z.string() })).nullable(),
  at: z.string().nullable().describe("When it was paid, else created."),
});
export type Side = z.infer<typeof sideView>;

export const gapSides = z.object({ ours: sideView.nullable(), official: sideView.nullable() });
export type Sides = z.infer<typeof gapSides>;

/** A gap and how it was closed, as a reconciliation's report lists it. */
export const reportedGapFormat = gapSides.extend({
  externalId: z.string(),
  kind: z.enum(GAP_KINDS),
  cause: z.string(),
  amount: z.string(),
  currency: z.string(),
  /** These three are absent from what 0.1.0 signed. */
  at: z.string().optional(),
  origin: z.enum(["pull", "file"]).optional(),
  lines: z.array(z.int()).optional(),
  resolution: z.string().nullable(),
  closedBecause: z.string().nullable(),
  closedAt: z.string().nullable(),
  closedBy: z.string().nullable(),
  /** All that was written or attached while it was worked on. */
  evidence: z.array(z.object({ text: z.string().nullable(), fileId: z.string().nullable() })).nullable(),
});
export type ReportedGap = z.infer<typeof reportedGapFormat>;

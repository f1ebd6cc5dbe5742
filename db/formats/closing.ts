import { z } from "zod";
import { reportFormat } from "./reconciliation";

export const BLOCKER_KINDS = [
  "unreconciled_days",
  "unread_fees",
  "open_exceptions",
  "open_top_ups",
  "unprocessed_notifications",
  "unbooked_records",
  "waiting_approvals",
  "balance_differences",
  "payouts_in_transit",
  "unmatched_lines",
  "days_without_statement",
] as const;
export type BlockerKind = (typeof BLOCKER_KINDS)[number];

export const blockerView = z.object({
  kind: z.enum(BLOCKER_KINDS),
  text: z.string(),
  link: z.string().describe("The dashboard path where it is put right."),
  waivable: z.boolean().describe("Whether the sign-off may accept it, with a reason."),
});
export type Blocker = z.infer<typeof blockerView>;

export const signOffView = z.object({
  signedAs: z.string().describe("The name as it was typed."),
  by: z.object({ id: z.string(), email: z.string(), name: z.string() }),
  note: z.string().nullable(),
  waived: z.array(blockerView),
});
export type SignOff = z.infer<typeof signOffView>;

export const keptReconciliations = z.record(z.string(), reportFormat);
export type KeptReconciliations = z.infer<typeof keptReconciliations>;

import { z } from "zod";
import { MODES } from "@/db/columns";
import type { Micros } from "@/db/micros";
import { formatAmount } from "@/lib/kernel/money/amount";

export const hitView = z.object({
  kind: z.enum([
    "payment",
    "customer",
    "invoice",
    "wallet",
    "top_up",
    "notification",
    "message",
    "transfer",
    "exception",
    "proposal",
    "replay",
    "rejection",
    "gap",
    "reconciliation",
    "source",
    "endpoint",
  ]),
  id: z.string(),
  title: z.string(),
  detail: z.string().describe("For a payment: whether it arrived, was booked, and was passed on."),
  customer: z.string().optional().describe("Who paid and how, for a role that may see it."),
  status: z.string().nullable(),
  amount: z.string().nullable(),
  currency: z.string().nullable(),
  mode: z.enum(MODES).nullable(),
  at: z.date(),
  page: z.string().describe("Its path in the dashboard."),
  exact: z.boolean().describe("False if the text is only a part of what it matches, or is in a body."),
});

/** Hits are ranked by `closeness`. Without it, an exact one comes first and any other last. */
export type Hit = z.infer<typeof hitView> & { closeness?: number };

export const priced = (amount: Micros | null = null, currency: string | null = null) => ({
  amount: amount === null || currency === null ? null : formatAmount(amount, currency),
  currency,
});

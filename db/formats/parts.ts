// A payment's refunds and disputes in brief, kept on its row so that it can be shown without another read.
import { z } from "zod";
import { DISPUTE_STATES, REFUND_STATES } from "./words";

const part = z.object({
  externalId: z.string().describe("The provider's id for it. Empty where the provider states only a total."),
  currency: z.string(),
  amount: z.string(),
  reason: z.string().nullable(),
});

export const partsFormat = z.object({
  refunds: z.array(part.extend({ status: z.enum(REFUND_STATES), bankReference: z.string().nullable() })),
  disputes: z.array(part.extend({ status: z.enum(DISPUTE_STATES), respondBy: z.iso.datetime().nullable() })),
});
export type Parts = z.infer<typeof partsFormat>;

import { z } from "zod";
import { factFormat } from "./facts";
import { partsFormat } from "./parts";

/** What an official record says of a payment's refunds, or of its disputes, in a form that later news leaves true. */
export const claimFormat = z.object({
  kind: z.enum(["refund", "dispute"]),
  facts: z.array(factFormat),
  /** It states all of its kind as they were at `asOf`, so the books add only what they have heard `since`. */
  whole: z.object({ since: z.number(), asOf: z.number() }).optional(),
  /** How much more had gone back by it than by the books, when the two were compared. */
  surplus: z.string(),
});
export type Claim = z.infer<typeof claimFormat>;

/** A gap's `own` claims differ from the books as they would be with those that other gaps have `counted`. */
export const claimsFormat = z.object({
  own: z.array(claimFormat),
  counted: z.array(claimFormat).optional(),
  /** The payment's refunds and disputes at the time. One that moves no money leaves its revision as it is. */
  seen: partsFormat.nullable().optional(),
});
export type Claims = z.infer<typeof claimsFormat>;

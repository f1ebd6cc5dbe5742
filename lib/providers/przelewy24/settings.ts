import { z } from "zod";

export const przelewy24Settings = z.strictObject({
  verifiedBy: z.enum(["quittance", "shop"]).default("quittance").meta({
    title: "Who verifies a payment",
    description:
      "The money is yours only once it is verified. Choose shop if your own handler does that: Quittance then looks each payment up until it has.",
  }),
  history: z.enum(["disabled", "enabled"]).default("disabled").meta({
    title: "Transaction history",
    description:
      "Przelewy24 enables this report on request. Without it, a daily pull checks only the payments that are known here.",
  }),
  exportInGrosze: z.boolean().default(false).meta({
    title: "Exports state amounts in grosze",
    description: "Only if a payment of 12,50 is written as 1250 in the file.",
  }),
});

export type Przelewy24Settings = z.infer<typeof przelewy24Settings>;

import { z } from "zod";
import { toleranceSeconds } from "@/db/formats/tolerance";

const metadataKey = z.string().trim().min(1).max(40);

export const stripeSettings = z.strictObject({
  referenceKey: metadataKey.default("reference").meta({
    title: "Reference key",
    description: "The metadata key that holds your order number or other reference for a payment.",
  }),
  walletKey: metadataKey
    .default("wallet")
    .meta({ title: "Wallet key", description: "The metadata key that names the wallet which a payment credits." }),
  account: z
    .string()
    .regex(/^acct_\w+$/, "must be a Stripe account id, such as acct_1A2b3C")
    .optional()
    .meta({ title: "Connected account", description: "On a Connect endpoint, book only this account's events." }),
  toleranceSeconds,
});

export type StripeSettings = z.infer<typeof stripeSettings>;

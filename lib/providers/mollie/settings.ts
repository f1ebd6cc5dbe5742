import { z } from "zod";

const metadataKey = z.string().trim().min(1).max(40);

export const mollieSettings = z.strictObject({
  referenceKey: metadataKey.default("order_id").meta({
    title: "Reference key",
    description: "The metadata key that holds your order number or other reference for a payment.",
  }),
  descriptionIsReference: z.boolean().default(false).meta({
    title: "Otherwise take the description as the reference",
    description: "Only if each order has a description of its own.",
  }),
  walletKey: metadataKey
    .default("wallet")
    .meta({ title: "Wallet key", description: "The metadata key that names the wallet which a payment credits." }),
  signedOnly: z.boolean().default(false).meta({
    title: "Accept only signed webhooks",
    description: "Rejects the classic call to a payment's webhookUrl, which anyone can send.",
  }),
  leavesPayouts: z.boolean().default(false).meta({
    title: "Leave payouts and account fees to another source",
    description: "They belong to the organization. With a source for each of its profiles, only one may book them.",
  }),
});

export type MollieSettings = z.infer<typeof mollieSettings>;

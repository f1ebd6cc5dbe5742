import { z } from "zod";
import { amount, currency, day, id, mode, positiveAmount, sourceSlug } from "@/lib/kernel/api/fields";
import type { Headers } from "@/lib/kernel/http";
import { Refusal } from "@/lib/kernel/refusal";

export const name = z.string().trim().min(1, "must not be empty").max(255);

const notNegative = amount.refine((text) => !text.startsWith("-"), "must not be negative");

const topUpSettings = z
  .object({
    enabled: z.boolean().describe("True at first, except in an import."),
    source: sourceSlug.describe(
      "A Stripe source with an API key. A test wallet without one uses the simulated processor.",
    ),
    customer: name,
    paymentMethod: name.describe("A new one resumes top-ups that a decline paused."),
    floor: notNegative,
    target: positiveAmount,
    dailyCap: positiveAmount.nullable().describe("The most that is charged in 24 hours. Null: 10 times the target."),
    monthlyCap: positiveAmount.nullable().describe("The most that is charged in 30 days. Null: 50 times the target."),
  })
  .partial()
  .strict();

export const walletSettings = z
  .object({
    floor: notNegative.describe("20 for USD if absent. The same as `topUp.floor`, for a wallet without top-ups."),
    spendingLimit: positiveAmount.nullable().describe("The most that debits and holds may take in a calendar month."),
    graceDays: z
      .int()
      .min(0)
      .max(90)
      .describe("How long a recurring charge may stay unpaid, also one that is unpaid now. 7 if absent."),
    topUp: topUpSettings,
  })
  .partial();
export type WalletSettings = z.infer<typeof walletSettings>;

export const newWallet = z.object({
  reference: name.describe("Your id for it, unique in its mode."),
  currency,
  mode,
  ...walletSettings.shape,
});
export type NewWallet = z.infer<typeof newWallet>;

export const newCharge = z.object({
  reference: name.describe("What it is for, such as a phone number or a campaign."),
  amount: positiveAmount,
  nextDueOn: day.optional().describe("If absent, the next `dayOfMonth`, or else today."),
  dayOfMonth: z.int().min(1).max(31).optional().describe("That of `nextDueOn` if absent."),
});
export type NewCharge = z.infer<typeof newCharge>;

export const MAX_IMPORTED = 10_000;

export const importedCharge = newCharge.extend({ nextDueOn: day });

export const importedWallet = newWallet.extend({
  openingBalance: amount,
  recurringCharges: z.array(importedCharge).max(MAX_IMPORTED).optional(),
});
export type ImportedWallet = z.infer<typeof importedWallet>;

export const idempotencyKey = z.string().regex(/^[ -~]{1,255}$/, "must be 1 to 255 printable ASCII characters");

export const keyField = {
  idempotencyKey: idempotencyKey
    .optional()
    .describe("In place of the header `Idempotency-Key`; one of them is required."),
};

export function keyOf(headers: Headers, input: { idempotencyKey?: string }): string {
  const header = headers["idempotency-key"];
  if (header !== undefined && input.idempotencyKey !== undefined && header !== input.idempotencyKey)
    throw new Refusal(400, "idempotencyKey: differs from the header Idempotency-Key");
  const key = header ?? input.idempotencyKey;
  if (key === undefined) throw new Refusal(400, "Idempotency-Key: this header is required, so that a retry is safe");
  const [issue] = idempotencyKey.safeParse(key).error?.issues ?? [];
  if (issue) throw new Refusal(400, `Idempotency-Key: ${issue.message}`);
  return key;
}

export const moneyFields = {
  amount: positiveAmount,
  currency: currency.optional().describe("If given, it must be the wallet's. Nothing is converted."),
};

export const usageFields = {
  ...moneyFields,
  reason: z.string().trim().max(500).optional(),
  usageReference: name.optional().describe("Your id for what was used, such as a message's."),
};

export const debitInput = z.object({ id, ...usageFields, ...keyField });

import { z } from "zod";
import { id, instant, mode, sourceSlug } from "@/lib/kernel/api/fields";
import { SLUG } from "./verifier";

export const DEFAULT_OVERLAP_HOURS = 24;
const MAX_OVERLAP_HOURS = 30 * 24;

const secret = z.string().trim().min(1, "must not be empty").max(1000);

export const apiInput = z.object({
  baseUrl: z.string().trim().max(500).nullish().describe("Null for the provider's own address. Stripe's has no /v1."),
  key: secret.regex(/^[!-~]+$/, "must have no spaces or accents").optional(),
  pointId: z.string().trim().min(1).max(64).optional().describe("Paymentic's id for the point of sale."),
});

const shared = {
  name: z.string().trim().min(1).max(100).optional(),
  settings: z
    .record(z.string(), z.unknown())
    .optional()
    .describe("The provider's own options. Null puts one back to its default."),
  ownerId: id.optional().describe("Sets both owners."),
  supportOwnerId: id.optional(),
  financeOwnerId: id.optional(),
  booksStartAt: instant.nullish(),
};

export const newSourceInput = z.object({
  slug: z
    .string()
    .regex(SLUG, "must be 1 to 64 lower-case letters, digits, hyphens or underscores")
    .refine((slug) => slug !== "new", "must not be new, which is the address of the page that adds a source"),
  provider: z.string().max(64),
  mode,
  secret,
  api: apiInput.optional(),
  ...shared,
});

export const sourceChangeInput = z.object({
  slug: sourceSlug,
  secret: secret.optional(),
  overlapHours: z
    .number()
    .min(0)
    .max(MAX_OVERLAP_HOURS)
    .optional()
    .describe(
      `How long the previous secret is still accepted: ${DEFAULT_OVERLAP_HOURS} after a new secret, if absent, and none if it never verified a request. 0 ends it now.`,
    ),
  api: apiInput.nullish().describe("Null removes the API key."),
  ...shared,
});

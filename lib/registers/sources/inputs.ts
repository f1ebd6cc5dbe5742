import { z } from "zod";
import { id, instant, mode, sourceSlug } from "@/lib/kernel/api/fields";
import { SLUG } from "./verifier";

export const DEFAULT_OVERLAP_HOURS = 24;
const MAX_OVERLAP_HOURS = 30 * 24;

const secret = z.string().trim().min(1, "must not be empty").max(1000);

const apiKey = secret.regex(/^[!-~]+$/, "must have no spaces or accents");
const accountIds = {
  clientId: z.string().trim().min(1).max(200).nullish().describe("Where the key is the secret of an OAuth client."),
  pointId: z.string().trim().min(1).max(64).nullish().describe("The provider's id for the point of sale or profile."),
};

export const apiInput = z.object({
  baseUrl: z.string().trim().max(500).nullish().describe("Null for the provider's own address. Stripe's has no /v1."),
  key: apiKey.optional(),
  ...accountIds,
});

export const furtherKeysInput = z
  .record(
    z.string().regex(/^[\p{L}\p{N}][\p{L}\p{N} _-]{0,39}$/u, "a key's name is up to 40 letters, digits and spaces"),
    z.object({ secret, api: z.object({ key: apiKey, ...accountIds }).optional() }).nullable(),
  )
  .describe("Secrets that are accepted too, by a name such as `EUR`. Null removes one; those not named stay.");

const shared = {
  furtherKeys: furtherKeysInput.optional(),
  name: z.string().trim().min(1).max(100).optional(),
  settings: z
    .record(z.string(), z.unknown())
    .optional()
    .describe("The provider's own options. Null puts one back to its default."),
  ownerId: id.optional().describe("Sets both owners."),
  supportOwnerId: id.optional(),
  financeOwnerId: id.optional(),
  booksStartAt: instant.nullish(),
  referencesRepeat: z
    .boolean()
    .optional()
    .describe("Its references repeat by design, so a second payment of one is not raised as paid twice."),
};

export const newSourceInput = z.object({
  slug: z
    .string()
    .regex(SLUG, "must be 1 to 64 lower-case letters, digits, hyphens or underscores")
    .refine((slug) => slug !== "new", "must not be new, which is the address of the page that adds a source"),
  provider: z.string().max(64),
  mode,
  secret: secret.optional().describe("Required, unless the provider's `secretIsOptional`."),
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

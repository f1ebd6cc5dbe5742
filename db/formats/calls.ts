import { z } from "zod";

/** A call to a provider that brought no answer. `unknown` means that the provider has no such thing, or not yet. */
export const setback = z.object({
  at: z.number(),
  outcome: z.enum(["failed", "unknown", "crashed"]),
  note: z.string(),
});
export type Setback = z.infer<typeof setback>;

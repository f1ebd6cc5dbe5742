// Fields that many operations share. Inputs keep the wire's form, so that the dashboard's client sends the same.
import { z } from "zod";
import { MODES } from "@/db/columns";
import { parseAmount } from "@/lib/kernel/money/amount";
import { isCurrency } from "@/lib/kernel/money/currencies";

export const id = z
  .guid({ error: ({ code }) => (code === "invalid_format" ? "must be an id, which is a UUID" : undefined) })
  .toLowerCase();
export const byId = z.object({ id });
export const mode = z.enum(MODES);
export const sourceSlug = z.string().max(64).describe("A source's slug.");
export const reason = z.string().trim().min(1, "must not be empty").max(2000);
export const instant = z.date().min(new Date(0)).max(new Date("9999-01-01"));
export const currency = z.string().toUpperCase().refine(isCurrency, "must be an ISO 4217 currency code");

const DECIMAL_STRING = 'must be a decimal in a string, such as "12.50", with at most six decimals';

/** Stays a string; `toMicros` reads it. */
export const amount = z
  .string({ error: DECIMAL_STRING })
  .refine((text) => parseAmount(text) !== undefined, { error: DECIMAL_STRING, abort: true });
export const positiveAmount = amount.refine((text) => (parseAmount(text) ?? 0n) > 0n, "must be more than zero");

export const person = z.object({ id: z.string(), email: z.string(), name: z.string() });

export const email = z.string().trim().toLowerCase().max(254).pipe(z.email("must be an email address"));

export const oneLine = z
  .string()
  .trim()
  .min(1, "must not be empty")
  .max(100)
  .refine((text) => !/[\p{Cc}\p{Surrogate}]/u.test(text), "must be one line of text");

const isInRange = (text: string) => text >= "1970" && text < "9998";
const RANGE = "must lie between 1970 and 9997";

export const day = z.iso.date({ error: "must be a day such as 2026-12-31" }).refine(isInRange, RANGE);
export const month = z
  .string()
  .regex(/^\d{4}-(0[1-9]|1[0-2])$/, "must be a month such as 2026-12")
  .refine(isInRange, RANGE);

/** Spread into the input of an `edit`. */
export const asOpened = {
  was: z
    .record(z.string(), z.unknown())
    .optional()
    .describe("The values that you last read, in the shape of this body. If one has changed since, the answer is 409."),
};

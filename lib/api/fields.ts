// Fields that many operations share. Inputs keep the wire's form, so that the dashboard's client sends the same.
import { z } from "zod";
import { MODES } from "@/db/columns";
import { isCurrency } from "@/lib/money/currencies";
import { parseAmount } from "@/lib/money/amount";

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

import { z } from "zod";

export const email = z.string().trim().toLowerCase().max(254).pipe(z.email("must be an email address"));

export const oneLine = z
  .string()
  .trim()
  .min(1, "must not be empty")
  .max(100)
  .refine((text) => !/[\p{Cc}\p{Surrogate}]/u.test(text), "must be one line of text");

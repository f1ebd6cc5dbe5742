// The kinds of field that every part of a mapping is made of.
import { z } from "zod";
import { HEADER_NAME, isPath, readsHeader } from "./syntax";

export const text = (maxChars: number) =>
  z
    .string()
    .max(maxChars)
    .refine((value) => !/[\0\p{Surrogate}]/u.test(value), "must be plain text");

export const word = text(200).min(1);
export const words = z.array(word).max(100);

export const anyPath = text(300)
  .trim()
  .refine(isPath, "must be a path such as data.id, header:x-id or =EUR, with | between alternatives");

/** Rules read stored bodies, long after the headers were judged. */
export const bodyPath = anyPath.refine((path) => !readsHeader(path), "must be a path in the body, not a header");
export const idPath = bodyPath.refine(
  (path) => !/(^|\|)\s*=/.test(path),
  "must be a field, or all payments would be one",
);

export const headerName = z.string().trim().toLowerCase().max(100).regex(HEADER_NAME, "must be a header's name");

export const condition = z.strictObject({
  path: bodyPath,
  is: words.default([]).describe("The values that match. If empty, any value does."),
});
export type Condition = z.output<typeof condition>;

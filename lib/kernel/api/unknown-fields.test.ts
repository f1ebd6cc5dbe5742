import { expect, test } from "vitest";
import { z } from "zod";
import { refuseUnknownFields } from "./unknown-fields";

const line = z.object({ amount: z.string() });
const schema = z.object({
  lines: z.array(line).default([]),
  byName: z.record(z.string(), line).nullish(),
  free: z.record(z.string(), z.unknown()).optional(),
  how: z
    .discriminatedUnion("kind", [z.object({ kind: z.literal("a") }), line.extend({ kind: z.literal("b") })])
    .optional(),
});

test.each([
  [{ lines: [{ amount: "1" }, { amount: "1", tax: "1" }] }, "lines.1.tax"],
  [{ byName: { one: { Amount: "1" } } }, "byName.one.Amount: is not a known field (write amount)"],
  [{ how: { kind: "a", amount: "1" } }, "how.amount"],
  [{ constructor: 1 }, "constructor"],
])("%j is refused", (input, named) => {
  expect(() => refuseUnknownFields(schema, input)).toThrow(named);
});

test("free-form fields pass", () => {
  const input = { free: { any: { thing: 1 } }, how: { kind: "b", amount: "1" }, byName: null };
  expect(() => refuseUnknownFields(schema, input)).not.toThrow();
});

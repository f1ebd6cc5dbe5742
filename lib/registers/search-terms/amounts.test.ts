import { expect, test } from "vitest";
import { toDecimal } from "@/db/micros";
import { readAmounts } from "./amounts";

test.each([
  ["1234.5", ["1234.5"], undefined],
  ["1,234.50", ["1234.5"], undefined],
  ["1.234,50 eur", ["1234.5"], "EUR"],
  ["1\u00a0234,50 zł", ["1234.5"], undefined],
  ["CHF 1'234.50", ["1234.5"], "CHF"],
  ["-$12.50", ["12.5"], undefined],
  ["1,250", ["1250", "1.25"], undefined],
  ["INV 1250", [], undefined],
  ["INV-1250", [], undefined],
  ["1.2.3", [], undefined],
  ["12345678901234567890123", [], undefined],
])("%s reads as %j", (text, amounts, currency) => {
  const read = readAmounts(text);
  expect([read.amounts.map((amount) => toDecimal(amount)), read.currency]).toEqual([amounts, currency]);
});

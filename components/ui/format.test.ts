import { expect, test } from "vitest";
import { formatAmount, formatDuration } from "./format";

test.each([
  ["1234.500000", "EUR", "1,234.50 EUR"],
  ["0.000075", "USD", "0.000075 USD"],
  ["-500", "JPY", "-500 JPY"],
  ["-0.5", "KWD", "-0.500 KWD"],
  ["1500", "HUF", "1,500.00 HUF"],
  ["1500", "IQD", "1,500.000 IQD"],
  ["9007199254740993.01", "PLN", "9,007,199,254,740,993.01 PLN"],
])("%s %s is shown without rounding", (value, currency, shown) => {
  expect(formatAmount(value, currency)).toBe(shown);
});

test.each([
  [-40, "0 ms"],
  [125_000, "2 min 5 s"],
  [3_600_900, "1 h"],
])("%d milliseconds read as %s", (milliseconds, shown) => {
  expect(formatDuration(milliseconds)).toBe(shown);
});

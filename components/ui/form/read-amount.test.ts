import { expect, test } from "vitest";
import { readAmount } from "./read-amount";

test.each([
  ["12,50", "12.50"],
  ["1,234.50", "1234.50"],
  ["1.234,50", "1234.50"],
  ["10 000,00", "10000.00"],
  ["10\u202f000", "10000"],
  ["1'234.5", "1234.5"],
  ["1,234,567", "1234567"],
  ["12,34,567.00", "1234567.00"],
  ["0,125", "0.125"],
  ["1234.567", "1234.567"],
  ["1 234,567", "1234.567"],
  [" −,5 ", "-0.5"],
  ["9007199254740993.000001", "9007199254740993.000001"],
])("%s is read as %s", (typed, amount) => {
  expect(readAmount(typed)).toEqual([amount]);
});

test("a lone mark before three digits has two readings", () => {
  expect(readAmount("1,234")).toEqual(["1234", "1.234"]);
  expect(readAmount("-12.500")).toEqual(["-12.500", "-12500"]);
});

test.each(["", "-", ",", "1,23,4", "1.2.3", "12 50", "1e3", "12 EUR", "0.1234567", "--1"])(
  "%j is no amount",
  (typed) => {
    expect(readAmount(typed)).toEqual([]);
  },
);

import { expect, test } from "vitest";
import { fieldErrors, inPlainWords } from "./errors";

test("a refusal names its fields in words, and other sentences stay as they are", () => {
  const error = new Error("topUp.dailyCap: Too big: expected number to be <=90; readers.1: Invalid email address");
  expect(inPlainWords(error)).toBe("Daily cap: must be at most 90; Readers: must be an email address");
  expect(fieldErrors(error)).toEqual({ "topUp.dailyCap": "must be at most 90", readers: "must be an email address" });
  const sentence = "The month cannot be closed; shop: the books say 9.00 PLN";
  expect(inPlainWords(new Error(sentence))).toBe(sentence);
});

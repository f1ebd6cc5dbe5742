import fc from "fast-check";
import { expect, test } from "vitest";
import { layOutJson } from "./json-tokens";

const shown = (text) =>
  layOutJson(text)
    ?.map((token) => token.text)
    .join("");

test("long numbers, trailing zeros, escapes and repeated keys are shown as sent", () => {
  expect(shown('{"a":9007199254740993,"a":1.10,"b":"\\u0000"}')).toBe(
    '{\n  "a": 9007199254740993,\n  "a": 1.10,\n  "b": "\\u0000"\n}',
  );
});

test("any JSON is laid out as JSON.stringify would", () => {
  fc.assert(
    fc.property(
      fc.jsonValue({ maxDepth: 6 }),
      (value) => shown(JSON.stringify(value)) === JSON.stringify(value, null, 2),
    ),
    { seed: 1 },
  );
});

test("text that is not JSON is left alone", () => {
  expect(layOutJson("a=1&b=2")).toBeNull();
});

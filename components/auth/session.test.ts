import { expect, test } from "vitest";
import { pageAfterSignIn } from "./session";

const origin = "https://pay.example.com";
const after = (next) => pageAfterSignIn({ origin, search: `?next=${encodeURIComponent(next)}` });

test("signing in returns to the page that asked for it", () => {
  expect(after("/inbox?state=exception")).toBe(`${origin}/inbox?state=exception`);
});

test.each([
  "https://example.org/",
  "//example.org",
  "/\\example.org",
  "javascript:alert(1)",
  "https://pay.example.com.example.org/",
  "http://",
])("signing in does not lead on to %s", (next) => {
  expect(after(next)).toBe(`${origin}/`);
});

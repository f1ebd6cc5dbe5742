import { expect, test } from "vitest";
import { withFreshRows } from "./fresh-rows";

const rows = (ids, state = "queued") => [...ids].map((id) => ({ id, state }));

test("shown rows change in place, and new ones are only counted", () => {
  expect(withFreshRows(rows("ba"), { data: rows("dcba", "applied"), nextCursor: null })).toEqual({
    rows: rows("ba", "applied"),
    newCount: 2,
  });
});

test("an older row that moves up into the first page is not new", () => {
  expect(withFreshRows(rows("dc"), { data: rows("db"), nextCursor: "b" }).newCount).toBe(0);
});

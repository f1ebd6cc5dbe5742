import { expect, test } from "vitest";
import { countNewRows, withFreshRows } from "./fresh-rows";

const page = (ids, state = "queued", nextCursor = null) => ({
  data: [...ids].map((id) => ({ id, state })),
  nextCursor,
});

test("shown rows change in place, and new ones are only counted", () => {
  const fresh = page("dcba", "applied");
  expect(withFreshRows([page("ba")], fresh)).toEqual([page("ba", "applied")]);
  expect(countNewRows(page("ba").data, fresh)).toBe(2);
});

test("an older row that moves up into the first page is not new", () => {
  expect(countNewRows(page("dc").data, page("db", "queued", "b"))).toBe(0);
});

test("a row that has left the list is dropped, and one beyond the fresh read is kept", () => {
  expect(withFreshRows([page("cba")], page("ca"))).toEqual([page("ca")]);
  expect(withFreshRows([page("dcba")], page("fedb", "queued", "b"))).toEqual([page("dba")]);
  expect(withFreshRows([page("ba")], page("fe", "queued", "e"))).toEqual([page("ba")]);
});

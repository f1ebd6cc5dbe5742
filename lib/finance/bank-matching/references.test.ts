import { expect, test } from "vitest";
import { anchorOf, digitAnchorsIn, findReference, scan } from "./references";

test.each([
  ["FV/15", "Zaplata za fv 15.", "exact"],
  ["FV/15", "za FV/1\n5 dziekuje", "exact"],
  ["FV/15", "FV/14,FV/15;FV/16", "exact"],
  ["1042", "nr1042", "exact"],
  ["FV/15", "FV/1 5", "loose"],
  ["FV/15", "FV/14FV/15FV/16", "loose"],
  ["FV/1/15", "FV115", "loose"],
  ["FV/1", "FV/1\n5", "doubtful"],
  ["FV/1", "FV / 1 / 2027", "doubtful"],
  ["FV/15", "KFV/15", "doubtful"],
  ["FV/15", "PRO/FV/15", "doubtful"],
  ["FV/15", "FV/15/K", "doubtful"],
  ["FV/1", "FV/15", undefined],
  ["FV/15", "FV/1/5", undefined],
  ["1042", "21042", undefined],
  ["FV/1/15", "FV/1, 15", undefined],
])("%s in %j is %s", (reference, text, fit) => {
  expect(findReference(scan(text), reference)[0]?.fit).toBe(fit);
  if (fit) expect(digitAnchorsIn(text)).toContain(anchorOf(reference));
});

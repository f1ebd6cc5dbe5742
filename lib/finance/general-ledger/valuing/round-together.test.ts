import fc from "fast-check";
import { expect, test } from "vitest";
import { roundTogether } from "./round-together";

const path = fc.tuple(fc.constantFrom("a", "b", "c", "d"), fc.constantFrom("EUR", "USD"), fc.constantFrom("x", "y"));
const exact = fc.oneof(
  fc.bigInt(-9999n, 9999n),
  fc.bigInt(-99n, 99n).map((cents) => cents * 100n),
);

test("no flow and no group of balances ends a unit or more from its exact value", () => {
  fc.assert(
    fc.property(fc.array(fc.record({ debit: path, credit: path, exact }), { maxLength: 40, size: "max" }), (flows) => {
      const drifts = new Map<string, bigint>();
      for (const [index, rounded] of roundTogether(flows, 100n).entries()) {
        const { debit, credit, exact } = flows[index];
        expect(rounded % 100n).toBe(0n);
        drifts.set(`flow ${index}`, rounded - exact);
        for (const [side, sign] of [
          [debit, 1n],
          [credit, -1n],
        ] as const)
          for (const depth of [1, 2, 3]) {
            const group = side.slice(0, depth).join();
            drifts.set(group, (drifts.get(group) ?? 0n) + sign * (rounded - exact));
          }
      }
      expect([...drifts].filter(([, drift]) => drift >= 100n || drift <= -100n)).toEqual([]);
    }),
    { seed: 23, numRuns: 300 },
  );
});

test("a flow by itself goes to the nearest unit, or stays where it rests", () => {
  const round = (exact, resting?) => roundTogether([{ debit: ["a"], credit: ["b"], exact, resting }], 100n)[0];
  expect([149n, 150n, -149n, -150n].map((exact) => round(exact))).toEqual([100n, 200n, -100n, -200n]);
  expect(round(149n, 200n)).toBe(200n);
});

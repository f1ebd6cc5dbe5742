import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { mappingSchema } from "@/db/formats/mapping/schema";
import { isPath } from "@/db/formats/mapping/syntax";
import { bareSource, NOW, SUBJECTS } from "@/testing/providers";
import { pathsIn, valueAt } from "./configurable/paths";
import { PRESETS } from "./configurable/presets";
import { InvalidData } from "./contract/provider";

const SEEDED = { seed: 20_260_302, numRuns: 400 };

const oddValue = fc.oneof(
  fc.constantFrom(
    undefined,
    null,
    "",
    "\0",
    "\ud83d",
    "__proto__",
    "constructor",
    -1,
    0.5,
    1e21,
    2 ** 53,
    "1e3",
    "-0",
    "9".repeat(40),
    [],
    {},
  ),
  fc.jsonValue({ maxDepth: 2 }),
);

function placesIn(value, place = []) {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, child]) => [[...place, key], ...placesIn(child, [...place, key])]);
}

/** The JSON with one of its fields replaced. */
const spoilt = (json) =>
  fc.tuple(fc.constantFrom(...placesIn(JSON.parse(json))), oddValue).map(([place, value]) => {
    const payload = JSON.parse(json);
    place.slice(0, -1).reduce((parent, key) => parent[key], payload)[place.at(-1)] = value;
    return JSON.stringify(payload);
  });

const spliced = (text) =>
  fc
    .tuple(fc.nat(text.length), fc.nat(8), fc.string({ unit: "binary", maxLength: 8 }))
    .map(([at, length, inserted]) => text.slice(0, at) + inserted + text.slice(at + length));

describe.each(Object.entries(SUBJECTS))("%s", (_name, subject) => {
  const source = bareSource(subject.provider, subject.settings);
  const genuine = [...subject.paid("P1"), ...(subject.refunded?.("P1") ?? [])].map((one) => source.arrive(one));
  const anyGenuine = fc.constantFrom(...genuine);

  const withOddBody = anyGenuine.chain((arrival) =>
    fc
      .oneof(
        { weight: 8, arbitrary: spoilt(arrival.body.toString()) },
        spliced(arrival.body.toString()),
        fc.uint8Array(),
        fc.constantFrom(
          "[".repeat(20_000),
          `${"[".repeat(20_000)}${"]".repeat(20_000)}`,
          "null",
          '{"__proto__":{"id":"x"}}',
        ),
      )
      .map((body) => ({ ...arrival, body: Buffer.from(body) })),
  );

  test("any body gives an identity, then storable facts, a reason to ignore it, or invalid data", () => {
    fc.assert(
      fc.property(withOddBody, (arrival) => {
        expect(["string", "undefined"]).toContain(typeof source.verify(arrival));
        expect(source.identify(arrival).length).toBeGreaterThan(0);
        try {
          source.translateArrival(arrival);
        } catch (error) {
          expect(error).toBeInstanceOf(InvalidData);
          expect(error.message.length).toBeLessThan(600);
        }
      }),
      SEEDED,
    );
  });

  const answered = genuine.filter(({ answer }) => answer?.body.toString().startsWith("{"));
  if (answered.length > 0)
    test("any answer gives storable facts, a reason to ignore it, or invalid data", () => {
      const withOddAnswer = fc
        .constantFrom(...answered)
        .chain(({ answer, ...arrival }) =>
          fc
            .oneof({ weight: 8, arbitrary: spoilt(answer.body.toString()) }, spliced(answer.body.toString()))
            .map((body) => ({ ...arrival, answer: { ...answer, body: Buffer.from(body) } })),
        );
      fc.assert(
        fc.property(withOddAnswer, (arrival) => {
          expect(["string", "undefined"]).toContain(typeof source.verify(arrival));
          try {
            source.translateArrival(arrival);
          } catch (error) {
            expect(error).toBeInstanceOf(InvalidData);
          }
        }),
        SEEDED,
      );
    });

  test("no header, however odd, passes under another secret or throws", () => {
    const withOddHeader = anyGenuine.chain((arrival) =>
      fc
        .constantFrom(...Object.entries(arrival.headers))
        .chain(([name, value]) =>
          fc
            .oneof(
              spliced(value),
              fc.string(),
              fc.constantFrom(undefined, "", `${value},`.repeat(50), "é".repeat(value.length)),
            )
            .map((odd) => ({ ...arrival, headers: { ...arrival.headers, [name]: odd } })),
        ),
    );
    fc.assert(
      fc.property(withOddHeader, (arrival) => {
        expect(source.verify(arrival, "ab".repeat(32))).toEqual(expect.any(String));
        expect(source.identify(arrival).length).toBeGreaterThan(0);
      }),
      SEEDED,
    );
  });
});

test("whatever mapping the schema accepts can be run", () => {
  const arrival = bareSource("configurable", { preset: "paddle" }).arrive(SUBJECTS.paddle.paid("P1")[0]);
  let accepted = 0;
  fc.assert(
    fc.property(spoilt(JSON.stringify(PRESETS.paddle.mapping)), (json) => {
      const mapping = JSON.parse(json);
      if (!mappingSchema.safeParse(mapping).success) return;
      accepted++;
      const source = bareSource("configurable", { mapping });
      expect(source.verify({ ...arrival, receivedAt: NOW })).toEqual(expect.any(String));
      try {
        source.translateArrival(arrival);
      } catch (error) {
        expect(error).toBeInstanceOf(InvalidData);
      }
    }),
    SEEDED,
  );
  expect(accepted).toBeGreaterThan(20);
});

test("every path that the editor offers leads to the value that it shows", () => {
  fc.assert(
    fc.property(fc.dictionary(fc.string(), fc.jsonValue()), (payload) => {
      for (const { path, value } of pathsIn(payload)) {
        expect(isPath(path)).toBe(true);
        if (value !== "" && value !== "null") expect(String(valueAt(path, payload))).toBe(value);
      }
    }),
    SEEDED,
  );
});

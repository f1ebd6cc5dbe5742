import { seededRandom, type Random } from "@/lib/providers/sampling/random";

/** `FUZZ_SEED=2 npx vitest run fuzz` tries other inputs. */
export const fuzzRandom = (name: string) => seededRandom(`${process.env.FUZZ_SEED ?? 1}:${name}`);

export const ODD_TEXTS = [
  ...[
    "",
    " ",
    "\0",
    "a\0b",
    "\ud83d",
    "\r\n",
    "%",
    "_",
    "\\",
    "'",
    '"',
    "{}",
    "=1+1",
    "__proto__",
    "constructor",
    "İß😀",
  ],
  ...[
    "-0",
    "-1",
    "1e3",
    "1e999",
    "NaN",
    "0.0000001",
    "9".repeat(19),
    "9".repeat(40),
    "é".repeat(250),
    "x".repeat(3000),
  ],
  ...["0000-01-01T00:00:00Z", "9999-12-31T23:59:59-23:59", "2027-02-30", "0001-01-01", "9999-12-31"],
];
const ODD_NUMBERS = [0, -1, 0.5, 2 ** 31, 2 ** 53 - 1, 2 ** 53, 1e21, -1e21, 253_402_300_800, -62_167_219_201];

export const oddValue = (random: Random) =>
  random.pick(random.pick([ODD_TEXTS, ODD_TEXTS, ODD_NUMBERS, [null, undefined, true, [], {}, [[]], [null]]]));

function placesIn(value) {
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, child]) => [[value, key], ...placesIn(child)]);
}

/** The JSON with an odd value in one field. */
export function spoilField(json: string, random: Random): string {
  const payload = JSON.parse(json);
  const [parent, key] = random.pick(placesIn(payload));
  parent[key] = oddValue(random);
  return JSON.stringify(payload);
}

/** The bytes cut short, or with a stretch dropped, doubled or overwritten. */
export function spoilBytes(content: Uint8Array | string, random: Random): Buffer {
  const bytes = Buffer.from(content);
  const [at, length] = [random.below(bytes.length), 1 + random.below(12)];
  const [head, stretch, tail] = [bytes.subarray(0, at), bytes.subarray(at, at + length), bytes.subarray(at + length)];
  const noise = Buffer.from(random.hex(stretch.length * 2), "hex");
  const odd = Buffer.from(random.pick(ODD_TEXTS));
  return Buffer.concat(
    random.pick([
      [head],
      [head, tail],
      [head, stretch, stretch, tail],
      [head, noise, tail],
      [head, odd, stretch, tail],
    ]),
  );
}

// Makes inputs from the API's own schemas: mostly valid, so that they get past validation, and often extreme.
import type { Random } from "@/lib/providers/sampling/random";
import { ODD_TEXTS, oddValue } from "./fuzz";

const ODD_SHARE = 0.06;
const AMOUNTS = ["1", "12.50", "100", "0", "0.000001", "-5", "999999999999", "999999999999999", "9".repeat(18)];
const DAYS = ["2026-12-01", "2027-01-01", "2028-02-29", "1970-01-01", "0001-01-01", "2999-12-31", "9999-12-31"];
const CURSORS = ["AAAA", "0", "-1", "9".repeat(30), ...['["\\u0000"]', "[1e99,1]", "null"].map(btoa)];

interface World {
  random: Random;
  /** Real records' ids for a field. */
  known(name: string): string[];
  /** Fields that always get these values, and never an odd one. */
  pinned: Record<string, unknown>;
}

function textFor(schema, name: string, { random, known }: World) {
  const day = () => random.pick(DAYS);
  if (schema.format === "date") return day();
  if (schema.format === "date-time") return `${day()}T${random.pick(["00:00:00Z", "23:59:59.999999-12:00"])}`;
  if (schema.format === "email") return `${random.hex(6)}@example.com`;
  if (schema.contentMediaType) return new File([random.pick(ODD_TEXTS)], random.pick(ODD_TEXTS));
  const candidates = [
    ...known(name),
    ...(/amount|balance|floor|target|cap$|limit|above/i.test(name) ? AMOUNTS : []),
    ...(name === "currency" ? ["PLN", "USD", "JPY", "KWD"] : []),
    ...(name === "month" ? DAYS.map((each) => each.slice(0, 7)) : []),
    ...(name === "cursor" ? CURSORS : []),
  ];
  if (candidates.length > 0) return random.pick(candidates);
  return random.chance(0.7) ? random.hex(40) : random.pick(ODD_TEXTS);
}

export function inputFor(schema, name: string, world: World, depth = 0) {
  const { random, pinned } = world;
  if (name in pinned) return pinned[name];
  if (!schema || depth > 6 || random.chance(ODD_SHARE)) return oddValue(random);
  const inner = (child, childName = name) => inputFor(child, childName, world, depth + 1);
  if (schema.anyOf ?? schema.oneOf) return inner(random.pick(schema.anyOf ?? schema.oneOf));
  if ("const" in schema) return schema.const;
  if (schema.enum) return random.pick(schema.enum);
  switch (schema.type) {
    case "object": {
      const wanted = ([field]) => schema.required?.includes(field) || random.chance(0.3);
      const fields = Object.entries(schema.properties ?? {}).filter(wanted);
      return Object.fromEntries(fields.map(([field, child]) => [field, inner(child, field)]));
    }
    case "array":
      return Array.from({ length: random.below(4) }, () => inner(schema.items));
    case "integer":
    case "number":
      return random.pick([schema.minimum ?? 0, schema.maximum ?? 2 ** 31, 1, 30]);
    case "boolean":
      return random.chance(0.5);
    case "null":
      return null;
    default:
      return textFor(schema, name, world);
  }
}

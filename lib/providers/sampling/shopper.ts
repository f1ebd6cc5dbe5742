// Made-up people for samples. There are few enough that they come back, and pay at more than one provider.
import { seededRandom } from "./random";

const GIVEN = ["Anna", "Piotr", "Maria", "Tomasz", "Emma", "Lucas", "Sofia", "Noah", "Zofia", "Mateo"] as const;
const FAMILY = [
  "Nowak",
  "Wójcik",
  "Mazur",
  "García",
  "Müller",
  "Rossi",
  "Dubois",
  "Jansen",
  "Taylor",
  "Novák",
] as const;

/** Whoever placed the order with this reference. */
export function shopperOf(reference: string) {
  const choice = seededRandom(reference);
  const [given, family] = [choice.pick(GIVEN), choice.pick(FAMILY)];
  const own = seededRandom(`${given} ${family}`);
  return {
    name: `${given} ${family}`,
    email: `${given}.${family}@example.com`.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase(),
    id: own.hex(14),
    card: { brand: own.pick(["visa", "mastercard"]), last4: String(1000 + own.below(9000)) },
    plan: own.pick(["starter", "team", "business"]),
  };
}

export type Shopper = ReturnType<typeof shopperOf>;

// Sums cannot tell a missing refund from a new one, so a record is compared by what it would change among the facts.
import type { Claim, Claims } from "@/db/formats/claims";
import type { Fact } from "@/db/formats/facts";
import type { Micros } from "@/db/micros";
import { greatest, magnitudeOf } from "@/lib/kernel/money/amount";
import { derivePayment } from "./derive";

export const PART_FIELDS = { refund: "refunded", dispute: "disputed" } as const;

/** The payment's facts, were the claim true. */
export function asClaimed(ours: Fact[], { kind, facts, whole }: Omit<Claim, "surplus">): Fact[] {
  if (!whole) return [...ours, ...facts];
  const { since, asOf } = whole;
  const lately = new Set(ours.flatMap((fact) => (fact.kind === kind && fact.at >= since ? fact.id : [])));
  const stands = (fact: Fact) => {
    if (fact.kind === kind) return lately.has(fact.id);
    if (fact.kind !== "refund_total" || kind !== "refund") return true;
    return fact.asOf === undefined ? fact.at >= since : fact.asOf > asOf;
  };
  return [...ours.filter(stands), ...facts];
}

interface Claimed {
  /** What the claims would add to the provider's balance. */
  difference: Micros;
  /** So much of what they say went back may be booked already, as a refund that counts as a new one. */
  unclear: Micros;
}

export function weighClaims(claims: Claims | null, ours: Fact[], currency: string): Claimed {
  const weighed = { difference: 0n, unclear: 0n };
  if (!claims) return weighed;
  const { own, counted = [] } = claims;
  const facts = counted.reduce(asClaimed, ours);
  const booked = derivePayment(facts);
  for (const claim of own) {
    const claimed = derivePayment(asClaimed(facts, claim));
    if (claimed.currency !== currency) continue;
    weighed.difference += booked[PART_FIELDS[claim.kind]] - claimed[PART_FIELDS[claim.kind]];
    if (claim.kind === "refund") weighed.unclear += greatest(claimed.unclear - booked.unclear, 0n);
  }
  return weighed;
}

/** The most by which the books may be wrong, when adjustments leave so much of a difference unexplained. */
export const atRisk = (unexplained: Micros, unclear = 0n): Micros =>
  magnitudeOf(unexplained + unclear) > magnitudeOf(unexplained) ? unexplained + unclear : unexplained;

import type { DetailFact, Particulars } from "@/lib/providers/contract/facts";
import { METADATA_KEYS } from "@/lib/providers/contract/particulars";
import { best } from "./ranking";

function latest<Field extends keyof Particulars>(details: DetailFact[], field: Field): DetailFact[Field] {
  const stated = details.filter((fact) => fact[field]);
  if (stated.length < 2) return stated[0]?.[field];
  // Of two reports at one instant, the fuller one wins.
  const spelt = (fact: DetailFact) => JSON.stringify(fact[field]);
  return best(stated, (fact) => [fact.at, spelt(fact).length, spelt(fact)])?.[field];
}

/** The keys of all its records. For one key, the payment's own record outranks a checkout's or an invoice's. */
function mergedMetadata(details: DetailFact[]): Particulars["metadata"] {
  const stated = details.filter(({ metadata }) => metadata);
  const keys = [...new Set(stated.flatMap(({ metadata = {} }) => Object.keys(metadata)))].sort();
  const entries = keys.slice(0, METADATA_KEYS).map((key) => {
    const holders = stated.filter(({ metadata = {} }) => Object.hasOwn(metadata, key));
    const valueOf = (fact?: DetailFact) => fact?.metadata?.[key] ?? "";
    return [key, valueOf(best(holders, (fact) => [-(fact.referenceRank ?? 0), fact.at, valueOf(fact)]))] as const;
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** Once a try has succeeded, those that failed say nothing of the payment's method or outcome. */
export function particularsOf(details: DetailFact[], succeeded: boolean): Particulars | null {
  const tries = succeeded ? details.filter(({ failure }) => !failure) : details;
  const particulars = {
    customerName: latest(details, "customerName"),
    customerId: latest(details, "customerId"),
    metadata: mergedMetadata(details),
    method: latest(tries, "method"),
    failure: latest(tries, "failure"),
  };
  return Object.values(particulars).some(Boolean) ? particulars : null;
}

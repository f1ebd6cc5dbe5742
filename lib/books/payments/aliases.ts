import type { paymentAliases } from "@/db/schema/payments";
import { idsOf, linksOf, type Dossier } from "./dossiers";

export type Alias = typeof paymentAliases.$inferInsert;

/** A refund's, dispute's or capture's id finds its payment in a search. The prefix keeps it from naming a payment. */
export const partAlias = (partId: string): string => `part ${partId}`;

/** Every id besides its own under which a payment is found. */
export function aliasesOf(dossier: Dossier): Alias[] {
  const { id: paymentId, sourceId, externalId } = dossier.payment;
  const own = idsOf(dossier);
  own.delete(externalId);
  const shared = linksOf(dossier);
  for (const { facts } of dossier.news.values())
    for (const fact of facts) if ("moved" in fact && fact.kind !== "fee" && fact.id) shared.add(partAlias(fact.id));
  return [...own, ...shared].map((alias) => ({ alias, sourceId, paymentId, shared: !own.has(alias) }));
}

import { may, type Actor } from "@/lib/kernel/access";
import type { Context } from "@/lib/kernel/context";
import { CLOSENESS } from "@/lib/registers/search-terms/terms";
import type { Hit } from "./hit";
import { toQuery, type Finder } from "./match";
import { findPayments } from "./payments";
import { findGaps, findReconciliations } from "./reconciliations";
import {
  findEndpoints,
  findExceptions,
  findInvoices,
  findMessages,
  findNotifications,
  findSources,
  findTransfers,
} from "./records";
import { findQueued, findUnbooked } from "./unbooked";
import { findTopUps, findWallets } from "./wallets";
import { findBulkReplays, findProposals } from "./work";

/** Hits that are equally close are shown in this order. */
const FINDERS: Finder[] = [
  findPayments,
  findInvoices,
  findWallets,
  findTopUps,
  findGaps,
  findNotifications,
  findUnbooked,
  findMessages,
  findTransfers,
  findExceptions,
  findProposals,
  findBulkReplays,
  findReconciliations,
  findSources,
  findEndpoints,
];

const closeness = (hit: Hit): number => hit.closeness ?? (hit.exact ? CLOSENESS.reference : CLOSENESS.start);

/** A payment's page also leads to its invoice and to what was not booked, so a lone payment wins over those. */
function landingOf(hits: Hit[]): string | null {
  const exact = hits.filter((hit) => hit.exact);
  const payments = exact.filter(({ kind }) => kind === "payment");
  // An invoice alone leaves open what became of the money that was sent for it.
  const [only, another] = payments.length > 0 ? payments : hits.filter((hit) => closeness(hit) <= CLOSENESS.amount);
  return only?.exact && !another ? only.page : null;
}

/** The closest hits. The best of each kind keeps a place, or a customer's many payments would hide their wallet. */
function closest(ranked: Hit[], limit: number): Hit[] {
  const firsts = ranked.filter((hit) => ranked.find(({ kind }) => kind === hit.kind) === hit);
  const kept = new Set([...new Set([...firsts.slice(0, Math.ceil(limit / 2)), ...ranked])].slice(0, limit));
  return ranked.filter((hit) => kept.has(hit));
}

export async function search(ctx: Context, { role }: Actor, text: string, limit: number) {
  const query = await toQuery(ctx, role, text, limit + 1);
  const hits = (await Promise.all(FINDERS.map((find) => find(ctx, query)))).flat();
  const hasPayment = hits.some(({ kind, exact }) => kind === "payment" && exact);
  if (!hasPayment && may(role, "read_bodies")) hits.push(...(await findQueued(ctx, query)));
  const ranked = hits
    .sort((a, b) => closeness(a) - closeness(b))
    .filter((hit, index) => hits.findIndex(({ kind, id }) => kind === hit.kind && id === hit.id) === index);
  return { data: closest(ranked, limit), more: ranked.length > limit, landing: landingOf(ranked) };
}

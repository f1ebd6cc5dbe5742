import { may, type Actor } from "@/lib/kernel/access";
import type { Context } from "@/lib/kernel/context";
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
import { findUnbooked } from "./unbooked";
import { findTopUps, findWallets } from "./wallets";
import { findBulkReplays, findProposals } from "./work";

/** In the order in which their hits are shown. */
const FINDERS: Finder[] = [
  findPayments,
  findInvoices,
  findWallets,
  findTopUps,
  findGaps,
  findNotifications,
  findMessages,
  findTransfers,
  findExceptions,
  findProposals,
  findBulkReplays,
  findReconciliations,
  findSources,
  findEndpoints,
];

/** A payment's page also leads to its invoice and its notifications, so a lone payment wins over those. */
function landingOf(exact: Hit[]): string | null {
  const payments = exact.filter(({ kind }) => kind === "payment");
  const [only, another] = payments.length > 0 ? payments : exact;
  return only && !another ? only.page : null;
}

export async function search(ctx: Context, actor: Actor, text: string, limit: number) {
  const query = toQuery(text, limit + 1);
  const hits = (await Promise.all(FINDERS.map((find) => find(ctx, query)))).flat();
  const exact = hits.filter((hit) => hit.exact);
  // An invoice alone leaves open what became of the money that was sent for it.
  const unexplained = exact.every(({ kind }) => kind === "invoice" || kind === "gap");
  const named = unexplained && may(actor.role, "read_bodies") ? await findUnbooked(ctx, query) : [];
  const unbooked = named.filter(({ id }) => !hits.some((hit) => hit.id === id));
  const ranked = [...exact, ...unbooked, ...hits.filter((hit) => !hit.exact)];
  return {
    data: ranked.slice(0, limit),
    more: ranked.length > limit,
    landing: unbooked.length > 0 ? null : landingOf(exact),
  };
}

// The money that rejected requests speak of. Nothing vouches for it, but if they are genuine the books lack it.
import { sql } from "drizzle-orm";
import { toMicros, type Micros } from "@/db/micros";
import type { Rejection } from "@/db/schema/rejections";
import type { Source } from "@/db/schema/sources";
import { checkReading } from "@/lib/intake/inbox/check-reading";
import type { Context } from "@/lib/kernel/context";
import { later, MINUTE_MS } from "@/lib/kernel/durations";
import type { Ask } from "@/lib/providers/contract/calls";
import type { Reading } from "@/lib/providers/contract/facts";
import type { Arrival, Identity } from "@/lib/providers/contract/provider";
import { providerOf } from "@/lib/providers/registry";
import { hasArrived } from "./read";

/** Leaves time for the provider's first retry, as in the moment between changing a secret there and here. */
const GRACE_MS = 2 * MINUTE_MS;

type Claim = Pick<Rejection, "claimsMoney" | "amount" | "currency">;

const NO_CLAIM: Claim = { claimsMoney: false, amount: null, currency: null };

/** Money that waits for a call counts too: an unverified payment goes back to its customer if nobody looks. */
function claimIn({ ask, ...reading }: Reading & { ask?: Ask }): Claim {
  for (const fact of checkReading(reading).payment?.facts ?? []) {
    if (!("amount" in fact) || fact.kind === "fee") continue;
    if (fact.kind === "status" ? fact.status === "paid" || ask : "moved" in fact && fact.moved)
      return {
        claimsMoney: true,
        amount: toMicros(fact.amount),
        currency: ("currency" in fact && fact.currency) || null,
      };
  }
  return NO_CLAIM;
}

export function claimOf(source: Source, arrival: Arrival, identity: Identity | undefined): Claim {
  if (!identity?.externalId) return NO_CLAIM;
  const { headers, body, receivedAt } = arrival;
  const { externalId, type = "unknown", sentAt = receivedAt } = identity;
  const provider = providerOf(source);
  try {
    // Where a fetched record would be read, the request often has the same shape.
    const isFetchedFor = provider.proof?.subjectOf(arrival, source.settings, source) !== undefined;
    const answer = isFetchedFor ? { body, at: receivedAt } : undefined;
    const translation = provider.translate({ externalId, type, body, headers, sentAt, answer }, source.settings);
    if ("ignored" in translation || (translation.mode ?? source.mode) !== source.mode) return NO_CLAIM;
    return claimIn(translation);
  } catch {
    // Anyone can send these bytes, and what cannot be read claims nothing.
    return NO_CLAIM;
  }
}

export const isUnbooked = sql`rejections.claims_money and not ${hasArrived}`;

/** A condition on `rejections`. Were it to expire, its exception would close with the money still unbooked. */
export const isAwaitingPerson = sql`(${isUnbooked} and exists (
  select from exceptions where key = 'rejecting:' || rejections.source_id and status = 'open'))`;

export interface UnbookedClaims {
  count: number;
  /** Null for those that name none. */
  currency: string | null;
  amount: Micros;
}

/** What the rejections that have not come in since claim, by currency, the most frequent first. */
export async function readUnbookedClaims(ctx: Context, source: Source): Promise<UnbookedClaims[]> {
  const rows = await ctx.db.execute<{ count: number; currency: string | null; amount: string }>(sql`
    select count(*)::int as count, currency, least(coalesce(sum(amount), 0), 999999999999999999)::text as amount from (
      select distinct on (external_id) amount, currency from rejections
      where source_id = ${source.id} and first_received_at <= ${later(ctx.now(), -GRACE_MS)} and ${isUnbooked}
      order by external_id, id
    ) claims group by currency order by currency is null, 1 desc, currency`);
  return rows.map((row) => ({ ...row, amount: toMicros(row.amount) }));
}

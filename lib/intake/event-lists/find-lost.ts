// Sets a provider's own list of events against the inbox.
import { and, sql } from "drizzle-orm";
import { arrayOf, inSource, isAnyOf } from "@/db/bulk";
import { notifications } from "@/db/schema/inbox";
import type { Source } from "@/db/schema/sources";
import { identifyArrival } from "@/lib/intake/inbox/arrival";
import type { Incoming } from "@/lib/intake/inbox/store";
import type { Context } from "@/lib/kernel/context";
import type { ApiAccess, Range } from "@/lib/providers/contract/records";
import { providerOf } from "@/lib/providers/registry";
import { takesType } from "@/lib/registers/outbox/news";
import { verifierOf } from "@/lib/registers/sources/verifier";

export const MAX_LOST = 2000;

export interface Watch {
  source: Source;
  /** What each of its handlers takes. */
  handlers: { types: string[] }[];
}

/**
 * The list holds all of an account's events, and a handler may fail on a type that it was never sent. So one that
 * takes every type is owed only those that the source has had before.
 */
async function owedTypes(ctx: Context, { source, handlers }: Watch, types: string[]): Promise<Set<string>> {
  const named = types.filter((type) => handlers.some((one) => one.types.length > 0 && takesType(one, type)));
  if (handlers.every((one) => one.types.length > 0)) return new Set(named);
  const usual = await ctx.db.execute<{ listed: string }>(sql`
    select listed from unnest(${arrayOf(types, "text")}) listed
    where (select true from notifications where source_id = ${source.id} and type = listed limit 1)`);
  return new Set([...named, ...usual.map(({ listed }) => listed)]);
}

export async function withoutKnown(ctx: Context, source: Source, events: Incoming[]): Promise<Incoming[]> {
  const { externalId } = notifications;
  const ids = events.map((event) => event.externalId);
  const rows = await ctx.db
    .select({ externalId })
    .from(notifications)
    .where(and(isAnyOf(externalId, ids), inSource(source.id)));
  const known = new Set(rows.map((row) => row.externalId));
  return events.filter((event) => !known.has(event.externalId));
}

/** The oldest `MAX_LOST` events of the range that a handler is owed and the inbox lacks, oldest first. */
export async function findLost(ctx: Context, watch: Watch, access: ApiAccess, range: Range): Promise<Incoming[]> {
  const { source } = watch;
  const verifier = verifierOf(ctx, source);
  let lost: Incoming[] = [];
  for (const account of (await access.known?.accounts()) ?? [null])
    for await (const page of providerOf(source).sender.archive?.list(access, range, account) ?? []) {
      const events = page.flatMap((request) => identifyArrival(verifier, { ...request, receivedAt: ctx.now() }));
      const owed = await owedTypes(ctx, watch, [...new Set(events.map(({ type }) => type))]);
      const wanted = events.filter(({ type }) => owed.has(type));
      lost = [...(await withoutKnown(ctx, source, wanted)).reverse(), ...lost]
        .sort((a, b) => Number(a.sentAt) - Number(b.sentAt))
        .slice(0, MAX_LOST);
    }
  return lost;
}

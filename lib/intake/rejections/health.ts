import { sql } from "drizzle-orm";
import { z } from "zod";
import { arrayOf } from "@/db/bulk";
import { NOTIFICATION_STATES } from "@/db/schema/inbox";
import type { Source } from "@/db/schema/sources";
import type { Context } from "@/lib/kernel/context";
import { DAY_MS, HOUR_MS, later, MINUTE_MS, SECOND_MS } from "@/lib/kernel/durations";
import { idFloor } from "@/lib/kernel/ids";
import { found } from "@/lib/kernel/refusal";
import { providerOf } from "@/lib/providers/registry";
import { CAP } from "./cap";
import { hasArrived, retryHorizonMs } from "./read";

/** Repeats and delays are judged on this many of the latest, so the cost does not grow with traffic. */
const SAMPLE = 1000;
/** A repeat that comes sooner than this is the provider's own double, not a retry. */
const RETRY_GAP_MS = 30 * SECOND_MS;
const LATE_MS = 5 * MINUTE_MS;
/** Fewer rejections, repeats or late arrivals than these, or a shorter run, are noise. */
const LEAST = { rejections: 3, rejectingMs: 2 * MINUTE_MS, repeated: 5, late: 5, lateForMs: 10 * MINUTE_MS };

export const intakeHealthView = z.object({
  source: z.string(),
  provider: z.string().describe("Its name."),
  lastVerifiedAt: z.date().nullable(),
  rejections: z.object({
    kept: z.int(),
    cap: z.int(),
    lastDay: z.int().describe("Requests, kept or not."),
    droppedLastDay: z.int().describe("Not kept, because of the cap."),
    sinceVerified: z.int().describe("Requests since the last that verified."),
    lastCause: z.string().nullable(),
    givesUpAt: z.date().nullable().describe("When the provider next gives up on one that has not come in since."),
    givenUp: z
      .int()
      .describe("How many it has given up on already. Only admitting them, or a reconciliation, brings them in."),
  }),
  repeated: z
    .int()
    .describe(
      `Notifications that were acknowledged and yet sent again, among the last hour's latest ${SAMPLE} repeats.`,
    ),
  delay: z
    .object({ medianMs: z.number(), longestMs: z.number() })
    .nullable()
    .describe(`From sending to arrival, over the last hour's latest ${SAMPLE}.`),
  rejecting: z.boolean(),
  repeating: z.boolean(),
  late: z.boolean(),
});
export type IntakeHealth = z.infer<typeof intakeHealthView>;

type Instant = string | null;
const dateOf = (text: Instant | undefined) => (text ? new Date(text) : null);
const milliseconds = (span: string) => sql.raw(`(extract(epoch from ${span}) * 1000)::float8`);

async function readArrivals(ctx: Context, sourceId: number, since: Date) {
  const [row] = await ctx.db.execute<{
    last: Instant;
    repeated: number;
    median: number | null;
    longest: number | null;
    late: number;
    lateFor: number | null;
  }>(sql`
    with firsts as (
      select received_at, sent_at from unnest(${arrayOf(NOTIFICATION_STATES, "text")}) states(name), lateral (
        select id, origin, received_at, sent_at from notifications
        where source_id = ${sourceId} and state between states.name and states.name
        order by state desc, id desc limit ${SAMPLE}
      ) latest
      where origin = 'webhook' order by id desc limit ${SAMPLE}
    ), delays as (
      select received_at, greatest(${milliseconds("received_at - sent_at")}, 0) as ms
      from firsts where received_at >= ${since} and sent_at is not null
    ), repeats as (
      select latest.*, first.received_at as first_at from (
        select notification_id, received_at from receipts
        where source_id = ${sourceId} and kind <> 'first' and id >= ${idFloor(since)} order by id desc limit ${SAMPLE}
      ) latest join notifications first on first.id = notification_id and origin = 'webhook'
      -- A provider that waits for a call, or calls about every change, repeats itself for other reasons.
      where first.answer_id is null and not exists (select from calls where calls.notification_id = first.id)
    )
    select greatest((select max(received_at) from firsts), (select max(received_at) from repeats)) as last,
      (select count(distinct notification_id)::int from repeats where ${milliseconds("received_at - first_at")} >= ${RETRY_GAP_MS}) as repeated,
      percentile_cont(0.5) within group (order by ms) as median, max(ms) as longest,
      count(*) filter (where ms >= ${LATE_MS})::int as late,
      ${milliseconds(`max(received_at) filter (where ms >= ${LATE_MS}) - min(received_at) filter (where ms >= ${LATE_MS})`)} as "lateFor"
    from delays`);
  return row;
}

async function readRejections(ctx: Context, source: Source, lastVerifiedAt: Date | null) {
  const now = ctx.now();
  const stillRetried = sql`first_received_at > ${later(now, -retryHorizonMs(source))}`;
  const inRun = sql`tries > 0 and received_at > ${lastVerifiedAt ?? new Date(0)}`;
  const lastDay = sql`from rejection_totals where source_id = ${source.id} and hour > ${later(now, -DAY_MS)}`;
  const [row] = await ctx.db.execute<{
    kept: number;
    sinceVerified: number;
    givenUp: number;
    lastDay: number;
    droppedLastDay: number;
    runFrom: Instant;
    oldestRetried: Instant;
    lastCause: string | null;
  }>(sql`
    with kept as materialized (
      select cause, tries - dismissed_tries as tries, first_received_at, received_at,
        tries > dismissed_tries and external_id is not null and not ${hasArrived} as missing
      from rejections where source_id = ${source.id}
    )
    select count(*)::int as kept, coalesce(sum(tries) filter (where ${inRun}), 0)::int as "sinceVerified",
      min(first_received_at) filter (where ${inRun}) as "runFrom",
      min(first_received_at) filter (where missing and ${stillRetried}) as "oldestRetried",
      count(*) filter (where missing and not ${stillRetried})::int as "givenUp",
      (select cause from kept order by received_at desc limit 1) as "lastCause",
      (select coalesce(sum(count), 0)::float8 ${lastDay}) as "lastDay",
      (select coalesce(sum(dropped), 0)::float8 ${lastDay}) as "droppedLastDay"
    from kept`);
  return row;
}

/** Whether what a provider sends is getting in, and whether our acknowledgements are getting back. */
export async function readIntakeHealth(ctx: Context, source: Source): Promise<IntakeHealth> {
  const now = ctx.now();
  const { last, repeated, median, longest, late, lateFor } = found(
    await readArrivals(ctx, source.id, later(now, -HOUR_MS)),
    "source",
  );
  const lastVerifiedAt = dateOf(last);
  const { runFrom, oldestRetried, ...rejections } = found(await readRejections(ctx, source, lastVerifiedAt), "source");
  const [rejectingFrom, oldest] = [dateOf(runFrom), dateOf(oldestRetried)];
  return {
    source: source.slug,
    provider: providerOf(source).title,
    lastVerifiedAt,
    rejections: { ...rejections, cap: CAP.requests, givesUpAt: oldest && later(oldest, retryHorizonMs(source)) },
    repeated,
    delay: median === null || longest === null ? null : { medianMs: median, longestMs: longest },
    rejecting:
      rejections.sinceVerified >= LEAST.rejections &&
      rejectingFrom !== null &&
      later(rejectingFrom, LEAST.rejectingMs) <= now,
    repeating: repeated >= LEAST.repeated,
    late: (median ?? 0) >= LATE_MS && late >= LEAST.late && (lateFor ?? 0) >= LEAST.lateForMs,
  };
}

import { and, eq, isNotNull, sql } from "drizzle-orm";
import { isAnyOf } from "@/db/bulk";
import type { CopyText } from "@/db/copy-text";
import { payments } from "@/db/schema/payments";
import type { Source } from "@/db/schema/sources";
import { checkReading } from "@/lib/intake/inbox/check-reading";
import { spellTime } from "@/lib/kernel/calendar/days";
import type { Context } from "@/lib/kernel/context";
import { DAY_MS, later } from "@/lib/kernel/durations";
import { idFloor } from "@/lib/kernel/ids";
import { ApiFailure, type ApiAccess, type OfficialRecord, type RecordsApi } from "@/lib/providers/contract/records";
import { providerOf } from "@/lib/providers/registry";
import { apiAccessOf, recordsOf } from "@/lib/registers/sources/api-access";
import { loadOurs } from "../compare/sides";
import { stage, stageMovements, writeRecord } from "../compare/staging";
import type { Job } from "../runs/lease";
import { termsOf, type Gathered } from "./gathered";

const UNFINISHED_REFUND_DAYS = 90;
/** A payment that is only pending may be an abandoned checkout, so it is asked for during these days alone. */
const PENDING_DAYS = 14;
const OVERDUE_DAYS = 60;
const OPEN_DISPUTE_DAYS = 180;
const MAX_AWAITED = 5000;
const REFUND_BATCH_ROWS = 200;
const ENDED_UNPAID = /^(rejected|cancell?ed|failed)$/i;

async function knownCurrencies(ctx: Context, source: Source, externalIds: string[]): Promise<Map<string, string>> {
  const rows = await ctx.db
    .select({ externalId: payments.externalId, currency: sql<string>`${payments.currency}` })
    .from(payments)
    .where(
      and(eq(payments.sourceId, source.id), isAnyOf(payments.externalId, externalIds), isNotNull(payments.currency)),
    );
  return new Map(rows.map(({ externalId, currency }) => [externalId, currency]));
}

/** Asks for each refund that was announced and never heard of again. */
async function* unfinishedRefunds(ctx: Context, source: Source, api: RecordsApi, access: ApiAccess) {
  if (!api.findRefund) return;
  const since = later(ctx.now(), -UNFINISHED_REFUND_DAYS * DAY_MS);
  const refunded = await ctx.db.execute<{ id: string }>(sql`
    select payments.external_id as id from notifications join payments on payments.id = payment_id,
      json_array_elements(facts -> 'payment' -> 'facts') fact
    where notifications.source_id = ${source.id} and notifications.id >= ${idFloor(since)} and fact ->> 'kind' = 'refund'
      and type = any(array(
        select distinct type from inbox_totals where source_id = ${source.id} and bucket >= ${since} and type ilike '%refund%'
      ))
    group by payments.external_id, fact ->> 'id' having not bool_or((fact ->> 'moved')::boolean)`);
  const externalIds = [...new Set(refunded.map(({ id }) => id))];
  while (externalIds.length > 0) {
    const batch = externalIds.splice(0, REFUND_BATCH_ROWS);
    const oursFor = await loadOurs(ctx, source, batch);
    for (const externalId of batch)
      for (const { kind, id, moved, status = "" } of oursFor(externalId).derived.parts) {
        if (kind !== "refund" || moved || ENDED_UNPAID.test(status)) continue;
        const record = await api.findRefund(access, externalId, id);
        if (record) yield [record];
      }
  }
}

/**
 * Older payments whose outcome has not come, or that of a refund or a dispute. It makes no new object at the provider,
 * so no list of later days has it.
 */
async function awaitedPayments(ctx: Context, { run }: Job, { statesRefunds }: RecordsApi): Promise<string[]> {
  const daysAgo = (days: number) => later(ctx.now(), -days * DAY_MS);
  const older = sql`select external_id, due_by, id from payments
    where source_id = ${run.sourceId} and merged_into is null and created_at < ${run.from}`;
  const rows = await ctx.db.execute<{ id: string }>(sql`
    select external_id as id from (
      ${older} and due_by > ${daysAgo(OVERDUE_DAYS)}
      union ${older} and status = 'pending' and id >= ${idFloor(daysAgo(PENDING_DAYS))}
      union ${older} and ${statesRefunds} and id = any(array(
        select payment_id from refunds where status = 'pending' and created_at > ${daysAgo(UNFINISHED_REFUND_DAYS)}
        union all select payment_id from disputes
        where status in ('needs_response', 'under_review', 'withheld') and created_at > ${daysAgo(OPEN_DISPUTE_DAYS)}
      ))
    ) awaited order by due_by, awaited.id desc limit ${MAX_AWAITED}`);
  return rows.map(({ id }) => id);
}

/** In place of a list: the provider's record of each payment that is known here in the range. */
async function* knownPayments(ctx: Context, { run }: Job, api: RecordsApi, access: ApiAccess) {
  const known = await ctx.db.execute<{ id: string }>(sql`
    select external_id as id from payments
    where source_id = ${run.sourceId} and merged_into is null and status is not null
      and coalesce(paid_at, created_at) >= ${run.from} and coalesce(paid_at, created_at) < ${run.to}`);
  for (const { id } of known) {
    const record = await api.findPayment(access, id);
    yield record ? [record] : [];
  }
}

function lagNotes({ run, source }: Job, listedUntil: number, asOf: number): string[] {
  if (listedUntil >= Math.min(asOf, run.to.getTime())) return [];
  const until = spellTime(new Date(listedUntil));
  return [
    `${providerOf(source).title} may not yet list what happened after ${until}. That time is not counted as checked.`,
  ];
}

const checked = (record: OfficialRecord): OfficialRecord => ({ ...record, reading: checkReading(record.reading) });

export async function gatherFromPull(ctx: Context, job: Job): Promise<Gathered> {
  const { run, source, tally, signal } = job;
  const api = recordsOf(source);
  const access = apiAccessOf(ctx, source, signal);
  if (!api || !access) throw new ApiFailure("This source has no API key any more.");
  const asOf = ctx.now().getTime();

  async function* writeRecords(lines: CopyText, ...lists: AsyncIterable<OfficialRecord[]>[]) {
    for (const pages of lists)
      for await (const page of pages) {
        signal.throwIfAborted();
        const records = page.map(checked);
        const moving = records.flatMap((record) => (record.reading.movements?.length ? { record } : []));
        await stageMovements(ctx, job.leaseId, moving);
        for (const record of records) {
          const { payment } = record.reading;
          tally.records++;
          if (payment) writeRecord(lines, tally.records, payment, record);
        }
        job.progress = { step: "reading", done: tally.records, of: null };
        yield lines;
      }
  }

  const listed =
    api.list?.(access, run, (externalIds) => knownCurrencies(ctx, source, externalIds)) ??
    knownPayments(ctx, job, api, access);
  const listedUntil = asOf - (api.lagMs ?? 0);
  await stage(ctx, job.leaseId, (lines) => writeRecords(lines, listed, unfinishedRefunds(ctx, source, api, access)));
  const awaited = await awaitedPayments(ctx, job, api);
  const lists = [
    "payment",
    ...(api.statesRefunds ? ["refund", "dispute"] : []),
    ...(api.list ? (api.listsMovements ?? (providerOf(source).reportsMovements ? ["payout", "fee"] : [])) : []),
  ];
  return {
    terms: { ...termsOf(job, asOf), statesRefunds: api.statesRefunds, lists },
    hasAliases: true,
    awaited,
    layout: null,
    notes: [
      ...lagNotes(job, listedUntil, asOf),
      ...(awaited.length < MAX_AWAITED ? [] : [`Only ${MAX_AWAITED} of the older pending payments were asked for.`]),
    ],
    listedUntil,
    onlyKnown: !api.list,
    cannotHave: api.list ? undefined : providerOf(source).isProvisionalId,
    cannotCheck: api.cannotCheck,
    async lookUp(externalId) {
      const record = await api.findPayment(access, externalId);
      return record && checked(record);
    },
  };
}

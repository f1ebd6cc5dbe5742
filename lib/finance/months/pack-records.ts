// The decisions behind a month's figures. Their span runs to the close, since most are made after the month's end.
import { sql } from "drizzle-orm";
import { z } from "zod";
import { shown } from "@/lib/finance/reports/figures";
import { id } from "@/lib/kernel/api/fields";
import { readCursor, toPage } from "@/lib/kernel/api/paging";
import type { Period } from "@/lib/kernel/calendar/months";
import type { Context } from "@/lib/kernel/context";
import { columnsOf } from "@/lib/kernel/exports/columns";
import { CSV_PAGE_ROWS, type CsvSource } from "@/lib/kernel/exports/csv";
import { idFloor } from "@/lib/kernel/ids";

interface Span {
  month: string;
  from: Date;
  /** Excluded. */
  to: Date;
}

const text = z.string().nullable();
const time = z.coerce.date();

const closureRow = z.object({
  exceptionId: z.string(),
  closureId: z.string(),
  kind: z.string(),
  source: text,
  mode: text,
  cause: z.string(),
  currency: text,
  amount: text,
  closedAt: time,
  closedBy: text,
  resolution: text,
  reason: text,
  evidence: text,
  evidenceFiles: z.array(z.string()),
});

/** What is kept here cannot be erased, so it has no text that a person wrote about a customer. */
export async function keepClosures(ctx: Context, { month, from }: Period, closedAt: Date): Promise<void> {
  await ctx.db.execute(sql`
    insert into kept_exceptions (month, exception_id, kind, cause, currency, amount)
    select ${month}, id, kind, case kind when 'by_hand' then 'Opened by a person.' else cause end, currency, amount
    from exceptions
    where id in (select exception_id from exception_events where type = 'closed' and at between ${from} and ${closedAt})`);
}

/** Closures are read from the exceptions' history, so that an exception which is reopened later stays in the pack. */
export function closuresCsv(ctx: Context, { month, from, to }: Span, fileIds: Set<string>): CsvSource<unknown> {
  async function readPage(cursor: string | undefined) {
    const [exceptionId, closureId] = cursor ? readCursor(cursor.split("_"), z.tuple([id, id])) : [];
    const after = cursor ? sql`(event.exception_id, event.id) > (${exceptionId}::uuid, ${closureId}::uuid)` : sql`true`;
    const found = await ctx.db.execute(sql`
      select e.id as "exceptionId", event.id as "closureId", kept.kind, slug as source, coalesce(sources.mode, groups.mode) as mode,
        kept.cause, kept.currency, kept.amount, event.at as "closedAt", email as "closedBy", event.resolution, event.note as reason, given.*
      from exception_events event
      join exceptions e on e.id = event.exception_id
      join kept_exceptions kept on kept.month = ${month} and kept.exception_id = e.id
      left join exception_groups groups on groups.id = e.group_id
      left join sources on sources.id = e.source_id
      left join users on users.id = event.user_id
      cross join lateral (
        select string_agg(evidence, '; ' order by id) as evidence,
          to_json(coalesce(array_agg(file_id order by id) filter (where file_id is not null), '{}')) as "evidenceFiles"
        from exception_events earlier where earlier.exception_id = e.id and earlier.id <= event.id
      ) given
      where event.type = 'closed' and event.at >= ${from} and event.at < ${to} and ${after}
      order by event.exception_id, event.id limit ${CSV_PAGE_ROWS + 1}`);
    const rows = closureRow.array().parse(found);
    for (const row of rows) {
      row.amount = row.amount && row.currency && shown(row.amount, row.currency);
      for (const fileId of row.evidenceFiles) fileIds.add(fileId);
    }
    return toPage(rows, CSV_PAGE_ROWS, (row) => `${row.exceptionId}_${row.closureId}`);
  }
  return { columns: columnsOf(closureRow), readPage };
}

const approvalRow = z.object({
  id: z.string(),
  summary: z.string(),
  status: z.string(),
  proposedBy: z.string(),
  proposedAt: time,
  decidedBy: text,
  decidedAt: time,
  reason: z.string(),
  evidence: text,
  evidenceFile: text,
});

export function approvalsCsv(ctx: Context, { from, to }: Span, fileIds: Set<string>): CsvSource<unknown> {
  async function readPage(cursor = idFloor(new Date(0))) {
    const found = await ctx.db.execute(sql`
      select proposals.id, summary, status, proposer.email as "proposedBy", proposed_at as "proposedAt",
        decider.email as "decidedBy", decided_at as "decidedAt", reason, evidence, file_id as "evidenceFile"
      from proposals join users proposer on proposer.id = proposed_by left join users decider on decider.id = decided_by
      where decided_at >= ${from} and decided_at < ${to} and proposals.id > ${cursor}
      order by proposals.id limit ${CSV_PAGE_ROWS + 1}`);
    const rows = approvalRow.array().parse(found);
    for (const { evidenceFile } of rows) if (evidenceFile) fileIds.add(evidenceFile);
    return toPage(rows, CSV_PAGE_ROWS, (row) => row.id);
  }
  return { columns: columnsOf(approvalRow), readPage };
}

import { and, desc, eq, sql, type SQL } from "drizzle-orm";
import { alias } from "drizzle-orm/pg-core";
import { z } from "zod";
import { MODES } from "@/db/columns";
import { disagreementView, progressView, summaryView } from "@/db/formats/reconciliation";
import { files } from "@/db/schema/files";
import { users } from "@/db/schema/people";
import { OCCASIONS, RECONCILIATION_STATUSES, reconciliations, type Reconciliation } from "@/db/schema/reconciliation";
import { sources } from "@/db/schema/sources";
import { statementMapping } from "@/lib/finance/statements/mapping";
import { person } from "@/lib/kernel/api/fields";
import { olderThan, toPage } from "@/lib/kernel/api/paging";
import { spellRange } from "@/lib/kernel/calendar/days";
import { readCompany } from "@/lib/kernel/company/read";
import type { Context } from "@/lib/kernel/context";
import { found } from "@/lib/kernel/refusal";
import { QUESTIONS } from "@/lib/kernel/tables/unreadable";
import { fileView } from "@/lib/registers/files/read";
import { MAX_GAPS_COUNTED } from "../titles";

export const reconciliationView = z.object({
  id: z.string(),
  source: z.string(),
  sourceName: z.string(),
  mode: z.enum(MODES),
  occasion: z.enum(OCCASIONS),
  from: z.date(),
  to: z.date(),
  range: z.string().describe("In the company's time zone."),
  file: fileView.nullable().describe("Null for a pull from the provider's API."),
  mapping: statementMapping.nullable(),
  requestedBy: person.nullable(),
  createdAt: z.date(),
  finishedAt: z.date().nullable(),
  status: z.enum(RECONCILIATION_STATUSES).describe("One that is `waiting` has raised no gap yet: see `disagreement`."),
  progress: progressView.nullable(),
  error: z.string().nullable(),
  question: z.enum(QUESTIONS).nullable().describe("The part of a mapping that would fix the error."),
  disagreement: disagreementView.nullable().describe("What it found, if it stopped to ask."),
  confirmedAt: z.date().nullable(),
  summary: summaryView.nullable(),
  openGaps: z.int().describe(`Counted up to ${MAX_GAPS_COUNTED}.`),
  canApply: z.boolean().describe("Some open gap of it can be fixed by its official record."),
  bookings: z
    .enum(["held", "proposed", "queued"])
    .nullable()
    .describe("Where `summary.booked` stands, until all of it is in the inbox."),
  bookingsReplacedBy: z
    .string()
    .nullable()
    .describe("A later reconciliation that states some of the same fees or payouts. Those are booked only as it says."),
  signedAt: z.date().nullable(),
  signedBy: person.nullable(),
});
export type ReconciliationView = z.infer<typeof reconciliationView>;

const openGaps = sql<number>`case when ${reconciliations.signedAt} is not null then 0 else (
  select count(*)::integer from (
    select from reconciliation_gaps join gaps on gaps.id = gap_id
    where reconciliation_gaps.reconciliation_id = ${reconciliations.id} and open limit ${MAX_GAPS_COUNTED}
  ) counted) end`;

const canApply = sql<boolean>`${reconciliations.signedAt} is null and exists (
  select from reconciliation_gaps join gaps on gaps.id = gap_id
  where reconciliation_gaps.reconciliation_id = ${reconciliations.id} and open and fix is not null and applied_at is null)`;

const bookingState = sql`(
  select case when released then 'queued'
    when exists (select from waiting_subjects where subject = 'bookings:' || reconciliation_id) then 'proposed'
    else 'held' end
  from reconciliation_bookings where reconciliation_id = ${reconciliations.id} and ${reconciliations.status} = 'done' limit 1)`;

async function readViews(ctx: Context, where: SQL | undefined, limit: number): Promise<ReconciliationView[]> {
  const signers = alias(users, "signers");
  const { timeZone } = await readCompany(ctx);
  const rows = await ctx.db
    .select({
      run: reconciliations,
      file: files,
      openGaps,
      canApply,
      bookings: bookingState,
      bookingsReplacedBy: sql`(select replaced_by from replaced_bookings where reconciliation_id = ${reconciliations.id})`,
      source: sources.slug,
      sourceName: sources.name,
      mode: sources.mode,
      requestedBy: { id: users.id, email: users.email, name: users.name },
      signedBy: { id: signers.id, email: signers.email, name: signers.name },
    })
    .from(reconciliations)
    .innerJoin(sources, eq(sources.id, reconciliations.sourceId))
    .leftJoin(files, eq(files.id, reconciliations.fileId))
    .leftJoin(users, eq(users.id, reconciliations.requestedBy))
    .leftJoin(signers, eq(signers.id, reconciliations.signedBy))
    .where(where)
    .orderBy(desc(reconciliations.id))
    .limit(limit);
  return rows.map(({ run, ...rest }) =>
    reconciliationView.parse({ ...run, ...rest, range: spellRange(run, timeZone) }),
  );
}

export const showRun = async (ctx: Context, id: string): Promise<ReconciliationView> =>
  found((await readViews(ctx, eq(reconciliations.id, id), 1))[0], "reconciliation");

export const listRuns = async (
  ctx: Context,
  where: SQL | undefined,
  { cursor, limit }: { cursor?: string; limit: number },
) => toPage(await readViews(ctx, and(where, olderThan(reconciliations.id, cursor)), limit + 1), limit, ({ id }) => id);

export async function requireRun(ctx: Context, id: string): Promise<Reconciliation> {
  const [run] = await ctx.db.select().from(reconciliations).where(eq(reconciliations.id, id));
  return found(run, "reconciliation");
}

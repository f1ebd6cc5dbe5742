import { and, eq, isNotNull, isNull, lte, sql, type SQL } from "drizzle-orm";
import { z } from "zod";
import { updateMany } from "@/db/bulk";
import type { Mode } from "@/db/columns";
import type { Sum } from "@/db/formats/reconciliation";
import { decisions } from "@/db/schema/decisions";
import { gaps, type Gap } from "@/db/schema/reconciliation";
import { submitRecords } from "@/lib/intake/inbox/submit";
import { may, type Actor } from "@/lib/kernel/access";
import { transaction, type Context, type Transaction } from "@/lib/kernel/context";
import { wake } from "@/lib/kernel/duty";
import { Refusal } from "@/lib/kernel/refusal";
import { restate } from "@/lib/registers/decisions/follow";
import { changeExceptions } from "@/lib/registers/exceptions/change";
import { showPosting } from "@/lib/registers/ledger/view";
import { proposalKind, type Posting } from "@/lib/registers/proposals/kind";
import { asPreviewed, proposalOutcome, propose, type Grounds } from "@/lib/registers/proposals/propose";
import { exceptionSubject, subjectsWaitedOn, waitingAbout, withdrawWaiting } from "@/lib/registers/proposals/subjects";
import { loadSources } from "@/lib/registers/sources/find";
import { judge } from "../compare/judge";
import { recordOfRows } from "../compare/records";
import { loadOurs } from "../compare/sides";
import { showSums } from "../sums";
import { gapSelection, matchingGaps, type GapSelection } from "./filter";
import { isAboutMovement, overrulingMovement } from "./movement-gaps";
import { countUnconfirmed } from "./unconfirmed";

export const APPLY_GAPS = "apply official records";
const BATCH_ROWS = 250;

export const applyOutcome = proposalOutcome.extend({
  status: z
    .enum(["preview", "pending", "unreviewed", "applied"])
    .describe(
      "A record from the provider's API is `applied`. One from a file is `pending` or `unreviewed`, as any proposal.",
    ),
  unconfirmed: z.int().describe("Payments that will be confirmed at the provider, and booked only then."),
  count: z.int().describe("How many of the selected gaps are open and can be fixed by their record."),
});

const applicable = and(sql`${gaps.open}`, isNotNull(gaps.fix), isNull(gaps.appliedAt));

const applicableAmong = async (ctx: Context, selection: GapSelection) =>
  and(await matchingGaps(ctx, { ...selection, status: selection.status ?? "open" }), applicable);

async function submit(tx: Transaction, rows: Gap[], background: boolean): Promise<void> {
  const sources = await loadSources(tx, rows);
  for (const group of new Set(rows.map(({ sourceId, origin }) => `${sourceId} ${origin}`))) {
    const own = rows.filter(({ sourceId, origin }) => `${sourceId} ${origin}` === group);
    const [first] = own;
    if (!first) continue;
    const source = sources(first.sourceId);
    const oursFor = await loadOurs(
      tx,
      source,
      own.map(({ externalId }) => externalId),
    );
    const records = own.flatMap((gap) => {
      const { id, externalId, official } = gap;
      if (isAboutMovement(gap)) return overrulingMovement(gap, tx.now()).map((record) => ({ id, record }));
      const ours = oursFor(externalId);
      // With the revision, a record that was applied once and overruled since is no repeat when it is applied again.
      const named = (recordId: string) => (ours.payment ? `${recordId}@${ours.payment.revision}` : recordId);
      const verdict = judge(source, externalId, official, ours);
      const undoing = verdict.unlisted.find(({ kind }) => kind === gap.kind)?.undoing;
      const mending = gap.kind.endsWith("_unlisted") ? [] : verdict.records;
      const records = undoing ? [recordOfRows({ id: externalId, facts: undoing }, official.entries)] : mending;
      return records.map((record) => ({ id, record: { ...record, recordId: named(record.recordId) } }));
    });
    const stored = await submitRecords(
      tx,
      source,
      first.origin,
      records.map(({ record }) => record),
      { background },
    );
    const notificationIds = new Map(records.map(({ id }, index) => [id, stored[index]?.notificationId]));
    // A gap that healed while it waited has nothing left to apply.
    const results = own.map(({ id, appliedAt }) => {
      const notificationId = notificationIds.get(id) ?? null;
      return { id, notificationId, appliedAt: notificationId ? appliedAt : null };
    });
    await updateMany(tx.db, gaps, results);
  }
}

/** Puts the next batch of applied gaps' records through the inbox, and says whether there may be more. */
export function submitAppliedGaps(ctx: Context, among?: SQL): Promise<boolean> {
  const waiting = and(isNotNull(gaps.appliedAt), isNull(gaps.notificationId), among);
  return transaction(ctx, async (tx) => {
    const rows = await tx.db
      .select()
      .from(gaps)
      .where(waiting)
      .limit(BATCH_ROWS)
      .for("no key update", { skipLocked: true });
    const more = rows.length === BATCH_ROWS;
    if (rows.length > 0) await submit(tx, rows, more);
    return more;
  });
}

async function foresee(ctx: Context, where: SQL | undefined): Promise<Posting[]> {
  const sums = await ctx.db.execute<Pick<Sum, keyof Sum> & { mode: Mode; at: string }>(sql`
    select sources.mode, fix.kind, fix.currency, sum(fix.amount)::numeric(30, 6) as amount, max(gaps.at) as at
    from gaps join sources on sources.id = gaps.source_id, json_to_recordset(gaps.fix) fix(kind text, currency text, amount numeric)
    where ${where} group by 1, 2, 3 having sum(fix.amount) <> 0 order by 1, 3, 2 desc`);
  const booked = sums.flatMap(({ mode, at, ...sum }) => showSums([sum], mode, new Date(at)));
  // The record ends the gap's difference, and with it any adjustment that explained a part of that.
  const adjustments = await ctx.db
    .select()
    .from(decisions)
    .where(sql`follows and standing > 0 and exception_id in (select exception_id from gaps where ${where})`)
    .orderBy(decisions.id);
  return [...booked, ...adjustments.map((decision) => showPosting(restate(decision, 0n, "", ctx.now())))];
}

async function markApplied(
  tx: Transaction,
  where: SQL | undefined,
  by: { userId: string; note: string },
): Promise<void> {
  const at = tx.now();
  await tx.db.execute(sql`set local statement_timeout = '10min'`);
  await changeExceptions(tx, exceptionsOf(where), {}, { type: "applied", ...by });
  await tx.db.update(gaps).set({ appliedAt: at }).where(where);
  if (await submitAppliedGaps(tx, eq(gaps.appliedAt, at))) wake(tx, APPLY_GAPS);
}

async function count(ctx: Context, where: SQL | undefined) {
  const [row] = await ctx.db.execute<{
    count: number;
    fromFiles: number;
    id: string;
    cause: string;
    changedAt: string;
  }>(sql`
    select count(*)::integer, count(*) filter (where origin = 'file')::integer as "fromFiles",
      min(id::text) as id, min(cause) as cause, max(changed_at) as "changedAt"
    from gaps where ${where}`);
  if (!row?.count)
    throw new Refusal(
      409,
      "Nothing here can be applied: it is closed, applied already, changed since, or cannot be fixed by its record.",
    );
  return row;
}

const exceptionsOf = (where: SQL | undefined) => sql`exceptions.id in (select exception_id from gaps where ${where})`;

/** A gap is named by its exception, so that applying it and adjusting it are about one thing. */
async function subjectsOf(ctx: Context, where: SQL | undefined): Promise<string[]> {
  const rows = await ctx.db.select({ id: gaps.exceptionId }).from(gaps).where(where);
  return rows.map(({ id }) => exceptionSubject(id));
}

const summaryOf = (found: { count: number }) =>
  `Apply ${found.count} official ${found.count === 1 ? "record" : "records"}`;

const proposedInput = z.object({ selection: gapSelection, seenAt: z.number() });

/** A gap that changed after it was proposed is left out, so that what is approved is what was shown. */
const proposed = async (ctx: Context, { selection, seenAt }: z.infer<typeof proposedInput>) =>
  and(await applicableAmong(ctx, selection), lte(gaps.changedAt, new Date(seenAt)));

export const gapProposal = proposalKind({
  name: "apply_statement_rows",
  schema: proposedInput,
  async describe(ctx, input) {
    await ctx.db.execute(sql`set local statement_timeout = '10min'`);
    const where = await proposed(ctx, input);
    const found = await count(ctx, where);
    const runs = await ctx.db.selectDistinct({ id: gaps.reconciliationId }).from(gaps).where(where);
    const { reconciliationId } = input.selection;
    const list = reconciliationId ? `/reconciliations/${reconciliationId}` : "/gaps";
    return {
      summary: `${summaryOf(found)} from a file`,
      details: found.count === 1 ? [{ label: "Gap", value: found.cause }] : [],
      subjects: await subjectsOf(ctx, where),
      links: [found.count === 1 ? `/gaps/${found.id}` : list, ...runs.map(({ id }) => `/reconciliations/${id}`)],
    };
  },
  async carryOut(tx, input, { userId, reason }) {
    const where = await proposed(tx, input);
    await count(tx, where);
    const effect = await foresee(tx, where);
    await markApplied(tx, where, { userId, note: reason });
    return effect;
  },
});

/** What the provider's API said goes through at once. A file is a person's word, and is proposed. */
export async function applyGaps(tx: Transaction, actor: Actor, selection: GapSelection, grounds: Grounds) {
  const where = await applicableAmong(tx, selection);
  const found = await count(tx, where);
  if (found.fromFiles > 0) {
    if (!may(actor.role, "finance"))
      throw new Refusal(403, `A row of an uploaded file needs the finance role; yours is ${actor.role}.`);
    const input = { selection, seenAt: new Date(found.changedAt).getTime() };
    return { ...(await propose(tx, actor, gapProposal, input, grounds)), count: found.count, unconfirmed: 0 };
  }
  const summary = summaryOf(found);
  const subjects = await subjectsWaitedOn(tx, exceptionsOf(where));
  const unconfirmed = await countUnconfirmed(tx, where);
  const shown = { proposalId: null, needsApproval: false, summary, count: found.count, unconfirmed };
  const foreseen = async () => asPreviewed(await foresee(tx, where), grounds.digest);
  if (grounds.preview)
    return { ...shown, ...(await foreseen()), status: "preview" as const, withdraws: await waitingAbout(tx, subjects) };
  const because = "The provider's own record was applied instead.";
  const withdraws = await withdrawWaiting(tx, subjects, { userId: actor.userId, because });
  const outcome = { ...shown, ...(await foreseen()), status: "applied" as const, withdraws };
  const pulled = and(where, eq(gaps.origin, "pull"));
  await markApplied(tx, pulled, { userId: actor.userId, note: grounds.reason });
  return outcome;
}

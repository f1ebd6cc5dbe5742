import { Readable } from "node:stream";
import { withStatement, type Statement } from "@/lib/finance/statements/read";
import { dayOf, spellRange } from "@/lib/kernel/calendar/days";
import type { Context } from "@/lib/kernel/context";
import type { Span } from "@/lib/kernel/tables/dates";
import { Unreadable } from "@/lib/kernel/tables/unreadable";
import type { Field } from "@/lib/providers/contract/layout";
import type { OfficialRecord } from "@/lib/providers/contract/records";
import { providerOf } from "@/lib/providers/registry";
import { readFile, requireFile } from "@/lib/registers/files/read";
import { ROW_TYPE } from "../compare/records";
import { entryLine, stage } from "../compare/staging";
import type { Job } from "../runs/lease";
import { readOptionsFor, rememberMapping } from "../settings";
import { holdMovements, termsOf, type Gathered } from "./gathered";

/** More totals and notes than this, and than there are payments, mean that the wrong columns were chosen. */
const MAX_ROWS_PASSED_OVER = 10;
/** A few rows may all straddle the range's edge. More than this, all to one side, are a file for other days. */
const MAX_ROWS_ALL_ASIDE = 10;

/** Gives COPY's lines, and holds the rows that are about no payment for booking. */
async function* linesOf(ctx: Context, job: Job, { entries: batches }: Statement, dated: Span): AsyncGenerator<string> {
  const [from, to] = [job.run.from.getTime(), job.run.to.getTime()];
  for await (const entries of batches) {
    job.signal.throwIfAborted();
    job.tally.records += entries.length;
    if (job.progress.of === null) job.progress.done = job.tally.records;
    let lines = "";
    const movements: OfficialRecord[] = [];
    for (const entry of entries) {
      if (entry.kind === "aside") continue;
      if (entry.kind === "unknown")
        throw new Unreadable(`Line ${entry.line}: ${entry.fault ?? `the type "${entry.type}" is not known.`}`);
      if (entry.kind !== "movement") {
        const { when } = entry;
        lines += entryLine(entry, when.to >= from && when.from < to);
        if (when.from < dated.from) dated.from = when.from;
        if (when.to > dated.to) dated.to = when.to;
      }
      const first = entry.movements?.[0];
      if (!first) continue;
      [dated.from, dated.to] = [Math.min(dated.from, first.at), Math.max(dated.to, first.at)];
      const reading = { movements: entry.movements };
      if (first.at >= from && first.at < to)
        movements.push({ recordId: first.id, type: ROW_TYPE, record: entry, reading });
      else if (entry.kind === "movement") job.tally.outside++;
    }
    await holdMovements(ctx, job, movements);
    yield lines;
  }
}

/** Compared all the same, it would report every payment of the range as missing at the provider. */
function refuseOtherDays({ run, tally }: Job, dated: Span, timeZone: string): void {
  const overlaps = dated.to >= run.from.getTime() && dated.from < run.to.getTime();
  if (overlaps || dated.from > dated.to || tally.records <= MAX_ROWS_ALL_ASIDE) return;
  const [first, last] = [dated.from, dated.to].map((at) => dayOf(new Date(at), timeZone));
  throw new Unreadable(
    `Its rows are dated ${first} to ${last}, and none lies in ${spellRange(run, timeZone)}. Upload it again for its own days.`,
  );
}

function skippedNote({ count, lines }: Statement["skipped"]): string[] {
  if (count === 0) return [];
  const more = count > lines.length ? ` and ${count - lines.length} more` : "";
  return [`Passed over as totals or notes: ${count === 1 ? "line" : "lines"} ${lines.join(", ")}${more}.`];
}

export async function gatherFromFile(ctx: Context, job: Job, fileId: string): Promise<Gathered> {
  const { run, source } = job;
  const file = await requireFile(ctx, fileId);
  const options = await readOptionsFor(ctx, source, run.mapping ?? {});
  async function* open() {
    let done = 0;
    // The stream fetches the next chunks while this one is parsed.
    for await (const chunk of Readable.from(readFile(ctx, fileId), { highWaterMark: 2 }) as AsyncIterable<Buffer>) {
      yield chunk;
      done += chunk.length;
      // A workbook is fetched whole before its first row is read, so its bytes say nothing of the progress.
      if (job.tally.records > 0)
        job.progress = { step: "reading", done: Math.floor((100 * done) / file.size), of: 100 };
    }
  }

  return withStatement(open, options, async (statement) => {
    const { table } = statement;
    const dated = { from: Infinity, to: -Infinity };
    await stage(ctx, job.leaseId, linesOf(ctx, job, statement, dated));
    refuseOtherDays(job, dated, options.timeZone);
    if (statement.skipped.count > Math.max(job.tally.records, MAX_ROWS_PASSED_OVER))
      throw new Unreadable("Most rows under the header have neither an id nor a date.", "columns");
    await rememberMapping(ctx, source, table);
    const has = (field: Field) => table.columns[field] !== undefined;
    const listsConverted = table.layout.listsConverted?.(has);
    const provider = providerOf(source);
    return {
      terms: {
        ...termsOf(job, file.createdAt.getTime()),
        listsAuthorized: table.layout.listsAuthorized,
        listsConverted,
        refundGraceMs: provider.records?.statesRefunds ? undefined : provider.retryHorizonMs(source.settings),
      },
      hasAliases: has("intentId"),
      layout: table.layout.title,
      notes: skippedNote(statement.skipped),
      cannotCheck: [
        ...table.layout.cannotCheck(has),
        ...(listsConverted
          ? ["Amounts paid in another currency than the balance's: the report lacks the customer_facing columns."]
          : []),
      ],
    };
  });
}

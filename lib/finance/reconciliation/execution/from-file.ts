import { Readable } from "node:stream";
import type { CopyText } from "@/db/copy-text";
import { withStatement, type Statement } from "@/lib/finance/statements/read";
import { dayOf, spellRange } from "@/lib/kernel/calendar/days";
import type { Context } from "@/lib/kernel/context";
import type { Span } from "@/lib/kernel/tables/dates";
import { plainWord } from "@/lib/kernel/tables/sheet";
import { Unreadable } from "@/lib/kernel/tables/unreadable";
import type { Field } from "@/lib/providers/contract/layout";
import { providerOf } from "@/lib/providers/registry";
import { readFile, requireFile } from "@/lib/registers/files/read";
import { stage, stageMovements } from "../compare/staging";
import type { Job } from "../runs/lease";
import { readOptionsFor, rememberMapping } from "../settings";
import { FileReading } from "./file-reading";
import { termsOf, type Gathered } from "./gathered";

/** More totals and notes than this, and than there are payments, mean that the wrong columns were chosen. */
const MAX_ROWS_PASSED_OVER = 10;
/** A few rows may all straddle the range's edge. More than this, all to one side, are a file for other days. */
const MAX_ROWS_ALL_ASIDE = 10;

async function* writeRows(ctx: Context, job: Job, statement: Statement, reading: FileReading, lines: CopyText) {
  for await (const entries of statement.entries) {
    job.signal.throwIfAborted();
    const movements = reading.take(entries, lines);
    if (job.progress.of === null) job.progress.done = job.tally.records;
    await stageMovements(ctx, job.leaseId, movements);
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

/** A file whose mapping has a type for refunds or disputes lists them, even in a period that has none. */
const mappedParts = ({ types = {} }: Statement["table"]["mapping"]): string[] =>
  Object.values(types).filter((type) => type === "refund" || type === "dispute");

/** Made ids depend on these columns, so two files that agree in them give one row the same id. */
function wayOf({ layout, headers, columns }: Statement["table"]): string {
  const named = (["id", "type", "date", "batch"] as const).map((field) =>
    plainWord(headers[columns[field] ?? -1] ?? ""),
  );
  return [layout.title, ...named].join("|");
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
    const reading = new FileReading(job, file, table.mapping, wayOf(table));
    await stage(ctx, job.leaseId, (lines) => writeRows(ctx, job, statement, reading, lines));
    refuseOtherDays(job, reading.dated, options.timeZone);
    if (reading.notes > Math.max(job.tally.records, MAX_ROWS_PASSED_OVER))
      throw new Unreadable("Most rows under the header have neither an id nor a date.", "columns");
    await rememberMapping(ctx, source, { ...table, mapping: { ...table.mapping, ...statement.shownSigns() } });
    const has = (field: Field) => table.columns[field] !== undefined;
    const listsConverted = table.layout.listsConverted?.(has);
    const provider = providerOf(source);
    return {
      terms: {
        ...termsOf(job, file.createdAt.getTime()),
        listsAuthorized: table.layout.listsAuthorized,
        listsConverted,
        lists: [...new Set([...(table.layout.lists ?? ["payment"]), ...mappedParts(table.mapping), ...reading.kinds])],
        hasOwnPartIds: table.layout.hasOwnPartIds,
        refundGraceMs: provider.records?.statesRefunds ? undefined : provider.retryHorizonMs(source.settings),
      },
      hasAliases: has("intentId"),
      hasOrphans: reading.hasOrphans,
      hasBareCharges: reading.hasBareCharges,
      file: reading,
      layout: table.layout.title,
      notes: [],
      cannotCheck: [
        ...table.layout.cannotCheck(has),
        ...(listsConverted
          ? ["Amounts paid in another currency than the balance's: the report lacks the customer_facing columns."]
          : []),
      ],
    };
  });
}

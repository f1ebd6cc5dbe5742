// Raises the gaps that are about the file itself: rows that cannot be placed, and a total that its rows do not give.
import { and, eq, inArray, like, not } from "drizzle-orm";
import type { Terms } from "@/db/formats/official";
import { gaps } from "@/db/schema/reconciliation";
import { transaction, type Context } from "@/lib/kernel/context";
import { spellAmount } from "@/lib/kernel/money/amount";
import { describePlainGap, type Described } from "../gaps/describe";
import { recordGaps } from "../gaps/record";
import type { Sighting } from "../gaps/sighting";
import { FILE_GAPS } from "../gaps/sight-again";
import { renewLease, type Job } from "../runs/lease";
import type { FileReading, Unplaced } from "./file-reading";

/** Part of these gaps' ids, so that the same file raises each once, and another file's are its own. */
const suffixOf = ({ file }: FileReading): string => ` in file ${file.sha256.slice(0, 12)}`;

function causeOf({ type, fault, currency, count, amount, lines }: Unplaced, fileName: string): string {
  const rows =
    count === 1
      ? `Line ${lines[0]}`
      : `${count} rows (lines ${lines.join(", ")}${count > lines.length ? " and more" : ""})`;
  const sum = currency ? `, of ${spellAmount(amount, currency)},` : "";
  const why = fault ?? `Say what the type "${type}" means, and run the reconciliation again.`;
  return `${rows} of ${fileName}${sum} could not be compared or booked. ${why}`;
}

function describeAll(reading: FileReading, terms: Terms): Described[] {
  const official = { ...terms, records: [], entries: [] };
  const described = [...reading.unplaced.values()].map((rows) => {
    const { type, fault, currency, amount } = rows;
    const name = [fault === undefined ? type : `faulty ${type}`, currency].filter(Boolean).join(" ");
    return describePlainGap("row_unplaced", name + suffixOf(reading), official, {
      cause: causeOf(rows, reading.file.name),
      currency,
      amount: amount,
      amounts: { ours: null, official: currency ? rows : null },
    });
  });
  const wrong = reading.sums.wrongTotal();
  if (!wrong) return described;
  const { line, currency, stated, summed } = wrong;
  const total = describePlainGap("total_differs", `total${suffixOf(reading)}`, official, {
    cause: `Line ${line} of ${reading.file.name} states a total of ${spellAmount(stated, currency)}, and its rows add up to ${spellAmount(summed, currency)}. Rows may have been cut off or changed.`,
    currency,
    amount: stated - summed,
    amounts: { ours: { amount: summed, currency }, official: { amount: stated, currency } },
  });
  return [...described, total];
}

export async function examineFile(ctx: Context, job: Job, reading: FileReading, terms: Terms): Promise<void> {
  const described = describeAll(reading, terms);
  const earlier = await ctx.db
    .select({ externalId: gaps.externalId })
    .from(gaps)
    .where(
      and(
        eq(gaps.sourceId, job.source.id),
        inArray(gaps.kind, FILE_GAPS),
        not(gaps.healed),
        like(gaps.externalId, `%${suffixOf(reading)}`),
      ),
    );
  const sightings = [...new Set([...earlier, ...described].map((gap) => gap.externalId))].map(
    (externalId): Sighting => ({
      externalId,
      origin: "file",
      described: described.filter((gap) => gap.externalId === externalId),
      clears: FILE_GAPS,
      reconciliationId: job.run.id,
      missed: false,
    }),
  );
  if (sightings.length === 0) return;
  job.tally.addGaps(sightings);
  await transaction(ctx, async (tx) => {
    await renewLease(tx, job);
    await recordGaps(tx, job.source, sightings);
  });
}

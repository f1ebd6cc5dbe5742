// Adds to audit entries the records that they are about and the money that they concern.
import { sql } from "drizzle-orm";
import { z } from "zod";
import { arrayOf, isAnyOf } from "@/db/bulk";
import type { Mode } from "@/db/columns";
import { toMicros, type Micros } from "@/db/micros";
import { proposals, type Proposal } from "@/db/schema/approvals";
import { mode } from "@/lib/kernel/api/fields";
import type { Context } from "@/lib/kernel/context";
import { formatAmount, parseAmount } from "@/lib/kernel/money/amount";
import { isUuid, nameRecords, type NamedRecord } from "./records";

const MAX_RECORDS_NAMED = 20;

export const explanationView = z.object({
  records: z
    .array(z.object({ id: z.string(), name: z.string(), link: z.string().nullable().describe("A dashboard path.") }))
    .describe(`What it was done to: the subject, its proposal, and the first ${MAX_RECORDS_NAMED} of a selection.`),
  moreRecords: z
    .int()
    .describe("How many more the selection had. The filter `subject` finds the entry by any of them."),
  amounts: z
    .array(z.object({ amount: z.string(), currency: z.string(), mode: mode.nullable() }))
    .describe("A proposal's largest movement; else the amount that was given; else what was at risk in the records."),
});

type Explanation = z.infer<typeof explanationView>;
type Sum = { amount: Micros; currency: string; mode: Mode | null };
type Entry = { id: string; action: string; subject: string | null; details: string | null };

const text = z.string().optional().catch(undefined);
const givenFields = z
  .object({ proposalId: text, amount: text, currency: text, mode: mode.optional().catch(undefined) })
  .catch({});

async function readSelections(ctx: Context, entryIds: string[]) {
  const rows = await ctx.db.execute<{
    id: string;
    first: string[];
    count: number;
    sums: (Omit<Sum, "amount"> & { amount: string })[] | null;
  }>(sql`
    select entry.id,
      to_json(array(select record_id from audit_records where entry_id = entry.id order by record_id limit ${MAX_RECORDS_NAMED})) as first,
      totals.*
    from unnest(${arrayOf(entryIds, "uuid")}) entry(id), lateral (
      select coalesce(sum(count), 0)::int as count, json_agg(sums) filter (where currency is not null) as sums from (
        select currency, mode, sum(amount)::text as amount, count(*) from audit_records where entry_id = entry.id
        group by currency, mode order by currency, mode) sums) totals`);
  return new Map(rows.map((row) => [row.id, row]));
}

/** A payment, its fee and its allocation are the same money, so movements of different kinds are not added up. */
function largestMovements(effect: Proposal["effect"]): Sum[] {
  const byKind = new Map<string, Sum>();
  for (const { kind, reversal, amount, currency, mode } of effect) {
    const key = `${kind} ${reversal} ${currency} ${mode}`;
    byKind.set(key, { currency, mode, amount: (byKind.get(key)?.amount ?? 0n) + toMicros(amount) });
  }
  const rising = [...byKind.values()].sort((a, b) => Number(a.amount - b.amount));
  return [...new Map(rising.map((sum) => [`${sum.currency} ${sum.mode}`, sum])).values()];
}

function statedAmount(given: z.infer<typeof givenFields>, subject: NamedRecord | undefined): Sum[] {
  const stated = given.amount ?? subject?.amount;
  const amount = stated ? parseAmount(stated) : undefined;
  const currency = subject?.currency ?? given.currency;
  return amount !== undefined && currency ? [{ amount, currency, mode: subject?.mode ?? given.mode ?? null }] : [];
}

const monthOf = ({ action, subject }: Entry) =>
  action.startsWith("months.") && subject && /^\d{4}-\d\d$/.test(subject)
    ? [{ id: subject, name: `Month ${subject}`, link: `/month-end/${subject}` }]
    : [];

export async function explainEntries<Row extends Entry>(ctx: Context, entries: Row[]): Promise<(Row & Explanation)[]> {
  const selections = await readSelections(
    ctx,
    entries.map(({ id }) => id),
  );
  const read = entries.map((entry) => {
    const given = givenFields.parse(JSON.parse(entry.details ?? "{}"));
    const selection = selections.get(entry.id);
    const own = [entry.subject, given.proposalId].flatMap((id) => id ?? []);
    return { entry, given, selection, own, ids: [...new Set([...own, ...(selection?.first ?? [])])] };
  });
  const named = await nameRecords(ctx, [...new Set(read.flatMap(({ ids }) => ids))]);
  const proposed = await ctx.db
    .select({ id: proposals.id, effect: proposals.effect })
    .from(proposals)
    .where(
      isAnyOf(
        proposals.id,
        read.flatMap(({ own }) => own.filter(isUuid)),
      ),
    );
  const effects = new Map(proposed.map(({ id, effect }) => [id, effect]));

  return read.map(({ entry, given, selection, own, ids }) => {
    const candidates = [
      largestMovements(own.map((id) => effects.get(id)).find(Boolean) ?? []),
      statedAmount(given, named.get(entry.subject ?? "")),
      (selection?.sums ?? []).map((sum) => ({ ...sum, amount: toMicros(sum.amount) })),
    ];
    const sums = candidates.find((each) => each.length > 0) ?? [];
    return {
      ...entry,
      records: [...monthOf(entry), ...ids.flatMap((id) => named.get(id) ?? [])],
      moreRecords: selection ? selection.count - selection.first.length : 0,
      amounts: sums.map(({ amount, currency, mode }) => ({ amount: formatAmount(amount, currency), currency, mode })),
    };
  });
}

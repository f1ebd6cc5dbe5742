// Money that is booked on an authorisation's word, where less of it or none may have been captured. Only a statement
// can tell, so a person is told each day's sum until one has checked that day.
import { and, eq, like, min, not, sql } from "drizzle-orm";
import { toMicros } from "@/db/micros";
import { exceptions } from "@/db/schema/exceptions";
import { sources, type Source } from "@/db/schema/sources";
import { readCompany } from "@/lib/kernel/company/read";
import { transaction, type Context } from "@/lib/kernel/context";
import { DAY_MS, later } from "@/lib/kernel/durations";
import { idFloor } from "@/lib/kernel/ids";
import { spellAmount } from "@/lib/kernel/money/amount";
import { providerOf } from "@/lib/providers/registry";
import { EXCEPTION_KINDS } from "@/lib/registers/exceptions/kinds";
import type { ExceptionDraft } from "@/lib/registers/exceptions/raise";
import { raiseOnly } from "@/lib/registers/exceptions/raise-only";

const KIND = "capture_unclear";
const PREFIX = "unproven-captures:";
const WATCH_MS = 60 * DAY_MS;

type Day = Record<"day" | "currency" | "amount" | "example", string> & { count: number };

async function doubtsOf(ctx: Context, source: Source): Promise<ExceptionDraft[]> {
  const doubt = providerOf(source).captureDoubt;
  if (!doubt) return [];
  const [standing] = await ctx.db
    .select({ since: min(exceptions.raisedAt) })
    .from(exceptions)
    .where(and(eq(exceptions.sourceId, source.id), like(exceptions.key, `${PREFIX}%`), not(exceptions.causeGone)));
  // A change of settings mends nothing that is booked already.
  if (!standing?.since && !doubt.arises(providerOf(source).settings.parse(source.settings))) return [];

  const { timeZone } = await readCompany(ctx);
  const recent = (type: string) => sql`notifications
    where source_id = ${source.id} and type = ${type} and id >= ${idFloor(later(standing?.since ?? ctx.now(), -WATCH_MS))}`;
  const isUnproven = doubt.provedBy
    ? sql`exists (select from ${recent(doubt.provedBy)})
        and not exists (select from notifications where payment_id = payments.id and type = ${doubt.provedBy})`
    : sql`true`;
  const days = await ctx.db.execute<Day>(sql`
    select (paid_at at time zone ${timeZone})::date::text as day, currency, sum(received) as amount,
      count(*)::integer as count, min(external_id) as example
    from payments
    where id in (select payment_id from ${recent(doubt.type)} and strpos(facts::text, '"unproven":true') > 0)
      and received > 0 and ${isUnproven} and (paid_at < ${source.booksStartAt}::timestamptz) is not true
      and not exists (
        select from reconciliations run where run.source_id = ${source.id} and run.status = 'done'
          and summary ->> 'layout' is not null and paid_at >= "from" and paid_at < least("to", as_of))
    group by 1, 2`);
  return days.map(({ day, currency, count, example, ...sum }) => {
    const amount = toMicros(sum.amount);
    const which = count === 1 ? example : `${example} and ${count - 1} more`;
    return {
      key: `${PREFIX}${source.id}:${day}:${currency}`,
      kind: KIND,
      fault: EXCEPTION_KINDS[KIND].title,
      cause: `${spellAmount(amount, currency)} is booked on ${day} for ${which}. ${doubt.cause}`,
      amount,
      currency,
      sourceId: source.id,
      link: `/reconciliations/new?source=${source.slug}&first=${day}&last=${day}`,
    };
  });
}

export async function reviewUnprovenCaptures(ctx: Context): Promise<boolean> {
  await transaction(ctx, async (tx) => {
    const drafts = [];
    for (const source of await tx.db.select().from(sources)) drafts.push(...(await doubtsOf(tx, source)));
    await raiseOnly(
      tx,
      PREFIX,
      drafts,
      () => "A statement has checked that day, or later news has settled each payment.",
    );
  });
  return false;
}

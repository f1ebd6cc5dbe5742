import { sql } from "drizzle-orm";
import { readCompany } from "@/lib/kernel/company/read";
import { inStep, queryCheck, SIGNED_AMOUNT, type Check } from "./contract/check";

/** A transfer's two entries are one row, so what could be out of balance is the totals that every report reads. */
export const ledgerCheck: Check = {
  claim: "The ledger balances: each day's debits and credits, account by account, equal that day's entries.",
  kind: "day",
  async step(snapshot, cursor, only) {
    const { timeZone } = await readCompany(snapshot);
    const startOf = (day: ReturnType<typeof sql>) => sql`((${day})::timestamp at time zone ${timeZone})`;
    const from = sql`${cursor ?? "1969-12-30"}::text::date + 1`;
    const [next] = only
      ? [{ day: only[0] }]
      : await snapshot.db.execute<{ day: string | null }>(sql`
      select least(
        (select min(day) from ledger_totals where day >= ${from}),
        (select (min(effective_at) at time zone ${timeZone})::date from transfers where effective_at >= ${startOf(from)})
      )::text as day`);
    if (!next?.day) return { checked: 0, findings: [] };

    const day = sql`${next.day}::text::date`;
    const movement = sql.raw("mode, source_id, kind, reversal, debit, credit, currency");
    // The hours on either side cover a midnight that a clock change repeats or skips.
    const rows = await snapshot.db.execute<{
      movement: string;
      transfers: number;
      excess: string;
      agrees: boolean;
    }>(sql`
      select format('%s, %s to %s, in %s', kind, credit, debit, currency) as movement, sum(transfers)::integer as transfers,
        trim_scale(sum(amount)) as excess, sum(amount) = 0 and sum(count) = 0 as agrees
      from (
        select ${movement}, amount, count, 0 as transfers from ledger_totals where day = ${day}
        union all
        select ${movement}, -amount, -1, 1 from transfers
        where effective_at between ${startOf(day)} - interval '2 hours' and ${startOf(sql`${day} + 1`)} + interval '2 hours'
          and (effective_at at time zone ${timeZone})::date = ${day}
      ) sides group by ${movement}`);
    return {
      checked: rows.reduce((sum, { transfers }) => sum + transfers, 0),
      findings: rows
        .filter(({ agrees }) => !agrees)
        .map(({ movement, excess }) => ({
          record: `The totals of ${next.day}`,
          link: "/ledger",
          fault: `For ${movement}, they differ from the entries by ${excess}.`,
        })),
      next: next.day,
    };
  },
};

export const invoicesCheck = queryCheck(
  "What each invoice shows as paid equals its allocations.",
  (cursor, only) => sql`
    select id as cursor, 'Invoice ' || reference as record, '/invoices/' || id as link,
      case when paid <> allocated then format('It shows %s as paid; the ledger has %s.', trim_scale(paid), trim_scale(allocated)) end as fault
    from invoices, lateral (
      select coalesce(sum(${SIGNED_AMOUNT}), 0) as allocated from transfers where invoice_id = invoices.id and kind = 'invoice_allocation'
    ) ledger
    where ${inStep(sql`id`, cursor, only)} order by id`,
  "invoice",
);

import { sql, type SQL } from "drizzle-orm";
import { inStep, queryCheck } from "../contract/check";
import { isAnswered, money, paidTo } from "./ledger";

const spell = (amount: SQL) => money(amount, sql`i.currency`);

/** One with a decision that an upgrade brought is settled at the next start. */
export const settlementsCheck = queryCheck(
  "Each invoice's status and what it kept or wrote off agree with its decisions, and any other difference has an exception.",
  (cursor, only) => sql`
    select i.id as cursor, 'Invoice ' || i.reference as record, '/invoices/' || i.id as link,
      case
        when decided.unchecked then null
        when (i.kept, i.written_off) <> (decided.kept, decided.written_off)
          then format('It shows %s as kept and %s as written off; its decisions give %s and %s.',
            ${spell(sql`i.kept`)}, ${spell(sql`i.written_off`)}, ${spell(sql`decided.kept`)}, ${spell(sql`decided.written_off`)})
        when i.status <> due.status
          then format('It is %s; its payments and decisions make it %s.', replace(i.status, '_', ' '), replace(due.status, '_', ' '))
        when i.status = 'canceled' then null
        when owed < 0 and not ${isAnswered(sql`'invoice-overpaid:' || i.id`, sql`-owed`)}
          then format('It is overpaid by %s, and no exception says so.', ${spell(sql`-owed`)})
        when owed > 0 and i.due_checked and not ${isAnswered(sql`'invoice-short:' || i.id`, sql`owed`)}
          then format('%s is overdue, and no exception says so.', ${spell(sql`owed`)})
      end as fault
    from invoices i,
    lateral (
      select coalesce(sum(standing) filter (where follows and side = 'debit'), 0) as kept,
        coalesce(sum(standing) filter (where follows and side = 'credit'), 0) as written_off, bool_or(unchecked) as unchecked
      from decisions where invoice_id = i.id
    ) decided,
    lateral (select ${paidTo(sql`i.id`)} as paid offset 0) ledger,
    lateral (select i.amount + decided.kept - decided.written_off - ledger.paid) balance(owed),
    lateral (
      select case
        when i.status = 'canceled' and ledger.paid = 0 then 'canceled'
        when owed < 0 then 'overpaid'
        when owed = 0 then case when decided.written_off > 0 then 'written_off' else 'paid' end
        when ledger.paid > 0 then 'partly_paid'
        else 'open'
      end
    ) due(status)
    where ${inStep(sql`i.id`, cursor, only)} order by i.id`,
  "invoice",
);

// Two statements of the same days must list the same lines. Where they do not, one is wrong, and so may the books be.
import { sql } from "drizzle-orm";
import { arrayOf } from "@/db/bulk";
import { toMicros } from "@/db/micros";
import type { Context, Transaction } from "@/lib/kernel/context";
import { spellAmount } from "@/lib/kernel/money/amount";
import { healExceptions, raiseExceptions, type ExceptionDraft } from "@/lib/registers/exceptions/raise";

type Omission = Record<"periodId" | "statementId" | "ownerId" | "file" | "currency" | "amount", string> & {
  lines: number;
  firstDay: string;
  lastDay: string;
};

const keyOf = (periodId: string): string => `omitted-lines:${periodId}`;

/** A statement's own periods, and those whose omissions it can show or end. */
export async function periodsAround(ctx: Context, statementId: string): Promise<string[]> {
  const rows = await ctx.db.execute<{ id: string }>(sql`
    select distinct near.id from bank_periods own join bank_periods near using (account_id)
    where own.statement_id = ${statementId} and near.last_day >= own.first_day - 1 and near.first_day <= own.last_day`);
  return rows.map(({ id }) => id);
}

const lacks = (period: "own" | "other", line: "line" | "rival") =>
  sql.raw(`${line}.period_id <> ${period}.id and not exists (
    select from bank_repeats where line_id = ${line}.id and period_id = ${period}.id offset 0)`);

/** A file may begin or end in the middle of a day. On those days, balances must show that it reaches the line. */
const BEGINS_BEFORE = sql`(line.booked_on > own.first_day
  or other.first_day = own.first_day and other.opening is not distinct from own.opening)`;

/** An earlier download of the same day is only shorter, so it has no line that the other lacks. */
const ENDS_AFTER = sql`(line.booked_on < own.last_day or other.last_day = own.last_day and other.closing = own.closing
  or exists (
    select from bank_periods next
    where next.account_id = own.account_id and next.first_day = own.last_day + 1 and next.opening = own.closing)
  or (line.booked_on > other.first_day or other.first_day = own.first_day and other.opening is not distinct from own.opening)
    and exists (
      select from bank_lines rival
      where rival.booked_on = line.booked_on and rival.account_id = own.account_id and rival.state <> 'discarded'
        and not (${lacks("own", "rival")}) and ${lacks("other", "rival")}))`;

/**
 * A table without balances may be an export of credits alone, so debits are not missed in it. Nor is a line that its
 * bank has dated outside its own statement's days.
 */
const findOmissions = (ctx: Context, periodIds: string[]) =>
  ctx.db.execute<Omission>(sql`
    select own.id as "periodId", own.statement_id as "statementId", uploaded_by as "ownerId", files.name as file, currency, omitted.*
    from bank_periods own
      join bank_accounts account on account.id = own.account_id
      join bank_statements statement on statement.id = own.statement_id join files on files.id = file_id,
      lateral (
        select sum(lines)::integer as lines, sum(amount) as amount, min(booked_on)::text as "firstDay", max(booked_on)::text as "lastDay"
        from (
          select booked_on, period_id, count(*) as lines, sum(abs(amount)) as amount from bank_lines line
          where account_id = own.account_id and booked_on between own.first_day and own.last_day and state <> 'discarded'
            and (own.closing is not null or amount > 0) and ${lacks("own", "line")}
          group by 1, 2
        ) line join bank_periods other on other.id = line.period_id
        where line.booked_on between other.first_day and other.last_day and ${BEGINS_BEFORE} and ${ENDS_AFTER}
      ) omitted
    where own.id = any(${arrayOf(periodIds, "uuid")}) and omitted.lines > 0`);

function draftOf({ periodId, statementId, ownerId, file, currency, lines, ...omitted }: Omission): ExceptionDraft {
  const { firstDay, lastDay } = omitted;
  const [amount, days] = [toMicros(omitted.amount), firstDay === lastDay ? firstDay : `${firstDay} to ${lastDay}`];
  return {
    key: keyOf(periodId),
    kind: "bank_statements_differ",
    cause: `The statement ${file} lacks ${lines} ${lines === 1 ? "line" : "lines"} of ${spellAmount(amount, currency)} that others list for ${days}. One of them is wrong, so money may be counted twice or may never have come.`,
    fault: "Two bank statements list different lines for the same days.",
    amount,
    currency,
    mode: "live",
    ownerId,
    link: `/bank/statements/${statementId}`,
  };
}

/** Needs `lockReading`. Raises what these periods omit, and ends that of the others, also if they are gone. */
export async function reviewOmissions(tx: Transaction, periodIds: string[]): Promise<Omission[]> {
  const omissions = await findOmissions(tx, periodIds);
  const whole = periodIds.filter((id) => !omissions.some(({ periodId }) => periodId === id));
  await healExceptions(
    tx,
    whole.map((id) => ({ key: keyOf(id), because: "The statements no longer differ." })),
  );
  await raiseExceptions(tx, omissions.map(draftOf));
  return omissions;
}

// Adds a period's staged lines to its account, apart from those that are there already.
import { sql, type SQL } from "drizzle-orm";
import { arrayOf } from "@/db/bulk";
import { toDecimal, toMicros, type Micros } from "@/db/micros";
import { bankAccounts, bankPeriods, type BankPeriod } from "@/db/schema/bank";
import type { Transaction } from "@/lib/kernel/context";
import { newId } from "@/lib/kernel/ids";
import { found } from "@/lib/kernel/refusal";
import type { StagedPeriod } from "./stage";

async function accountIdOf(tx: Transaction, { account, key, currency }: StagedPeriod): Promise<string> {
  const [row] = await tx.db
    .insert(bankAccounts)
    .values({ id: newId(tx.now()), number: account, key, currency, createdAt: tx.now() })
    .onConflictDoUpdate({ target: [bankAccounts.key, bankAccounts.currency], set: { key } })
    .returning({ id: bankAccounts.id });
  return found(row, "account").id;
}

const listedBy = (periodIds: SQL) => sql`(period_id = any(${periodIds}) or exists (
  select from bank_repeats where line_id = bank_lines.id and bank_repeats.period_id = any(${periodIds}) offset 0))`;

/**
 * The stored periods that hold another part of this one's first or last day: their balances lead to its opening, or go
 * on from its closing. Their lines are not its lines, however alike. Lines that cancel out show no such order.
 */
async function otherPartsOfItsDays(tx: Transaction, period: BankPeriod, parts: number[]): Promise<string[]> {
  const { accountId, firstDay, lastDay } = period;
  const rows = await tx.db.execute<{
    id: string;
    opening: string;
    closing: string;
    ends: boolean;
    begins: boolean;
    moved: boolean;
  }>(sql`
    select id, opening, closing, last_day = ${firstDay} as ends, first_day = ${lastDay} as begins, (
      select coalesce(sum(amount), 0) <> 0 from bank_lines where booked_on = p.last_day and ${listedBy(sql`array[p.id]`)}
    ) as moved
    from bank_periods p where account_id = ${accountId} and (last_day = ${firstDay} or first_day = ${lastDay})
      and opening is not null and closing is not null`);
  if (rows.length === 0) return [];
  const [own] = await tx.db.execute<{ moved: boolean }>(sql`
    select coalesce(sum(amount), 0) <> 0 as moved from staged_lines where part = any(${arrayOf(parts, "integer")}) and booked_on = ${lastDay}`);
  const others = new Set<string>();
  function follow(
    balance: Micros | null,
    near: "opening" | "closing",
    far: "opening" | "closing",
    candidates: (typeof rows)[number][],
  ) {
    for (const row of candidates) {
      const isOwnStretch = toMicros(row[far]) === period[far] && period.opening !== period.closing;
      if (others.has(row.id) || toMicros(row[near]) !== balance || isOwnStretch) continue;
      others.add(row.id);
      follow(toMicros(row[far]), near, far, candidates);
    }
  }
  follow(
    period.opening,
    "closing",
    "opening",
    rows.filter(({ ends, moved }) => ends && moved),
  );
  follow(period.closing, "opening", "closing", own?.moved ? rows.filter(({ begins }) => begins) : []);
  return [...others];
}

/**
 * One format may give a batch as one line, and another as its transfers. Of the lines in `sides` that found no equal,
 * a day's credits or debits are the same money if all of one file's add up to the first of the other's: it may go on later.
 */
const BATCHED = sql`
  with unpaired as (
    select *, count(*) over (partition by booked_on, amount, place) = 1 as is_alone from sides
  ), running as materialized (
    select id, their_id, booked_on, amount > 0 as is_credit, row_number() over so_far as lines,
      sum(abs(amount)) over so_far as reached, sum(abs(amount)) over side as whole
    from unpaired where is_alone and may_be_batched
    window side as (partition by booked_on, amount > 0, id is null), so_far as (side order by coalesce(id, their_id))
  ), batches as (
    select booked_on, is_credit, reached as total from running group by booked_on, is_credit, reached
    having min(lines) < max(lines) and bool_or(reached = whole)
  )
  select id, their_id from running join batches using (booked_on, is_credit) where reached <= total`;

/**
 * A line is known by its fingerprint and by how many equal ones precede it, so true twins stay two. Another format
 * spells a line otherwise, so there the day and the amount must do, as they must on days that a balance shows complete.
 * That includes its last day if a stored period ends just as it does, or holds all of that day.
 * Gives how many lines were added, and how many were there already in another division.
 */
export async function storePeriod(tx: Transaction, statementId: string, layout: string, staged: StagedPeriod) {
  const { firstDay, lastDay, opening, closing, parts } = staged;
  const accountId = await accountIdOf(tx, staged);
  const period = { id: newId(tx.now()), statementId, accountId, firstDay, lastDay, opening, closing };
  const otherParts = listedBy(arrayOf(await otherPartsOfItsDays(tx, period, parts), "uuid"));
  await tx.db.insert(bankPeriods).values(period);
  const stored = sql`bank_lines where account_id = ${accountId} and state <> 'discarded'`;
  // A bank may date a line back into the days of the statement before.
  const overlaps = listedBy(sql`array(
    select id from bank_periods where account_id = ${accountId} and first_day <= ${lastDay} and last_day >= ${firstDay})`);
  const holdsLastDay = listedBy(sql`array(
    select id from bank_periods where account_id = ${accountId} and id <> ${period.id} and (
      last_day = ${lastDay} and closing <> opening and closing = ${closing === null ? null : toDecimal(closing)}::numeric
      or last_day > ${lastDay} and closing is not null
        and (first_day < ${lastDay} or first_day = ${firstDay} and opening = ${opening === null ? null : toDecimal(opening)}::numeric)))`);
  const [counts] = await tx.db.execute<{ added: number; batched: number }>(sql`
    with given as materialized (
      select *, md5(${accountId}::text || identity)::uuid as fingerprint from staged_lines where part = any(${arrayOf(parts, "integer")})
    ), taken as materialized (
      select fingerprint, count(*) as twins from ${stored} and booked_on in (${firstDay}, ${lastDay}) and ${otherParts} group by 1
    ), numbered as (
      select given.*, row_number() over (partition by fingerprint order by id) + coalesce(twins, 0) as ordinal
      from given left join taken using (fingerprint)
    ), mine as materialized (
      select *, (
        select id from bank_lines where fingerprint = numbered.fingerprint and ordinal = numbered.ordinal and state <> 'discarded'
      ) as known_id from numbered
    ), theirs as materialized (
      select id, booked_on, amount, layout, layout <> ${layout} or (${closing !== null} and booked_on < ${lastDay} and ${overlaps}) or ${holdsLastDay} as may_pair
      from ${stored} and not ${otherParts} and id = any(array(
        select id from ${stored} and booked_on between least(${firstDay}, (select min(booked_on) from given))
          and greatest(${lastDay}, (select max(booked_on) from given))
        except select known_id from mine))
    ), sides as (
      select id, null::uuid as their_id, booked_on, amount, true as may_be_batched,
        row_number() over (partition by booked_on, amount order by id) as place
      from mine where known_id is null and exists (table theirs)
      union all
      select null, id, booked_on, amount, layout <> ${layout}, row_number() over (partition by booked_on, amount order by id)
      from theirs where may_pair
    ), batched as materialized (${BATCHED}
    ), pairs as materialized (
      select max(id::text)::uuid as id, max(their_id::text)::uuid as their_id from sides group by booked_on, amount, place having count(*) = 2
      union all select id, their_id from batched
    ), repeated as (
      insert into bank_repeats (line_id, period_id)
      select known_id, ${period.id}::uuid from mine where known_id is not null
      union all select their_id, ${period.id} from pairs where their_id is not null
    ), added as (
      insert into bank_lines (id, account_id, statement_id, period_id, fingerprint, ordinal, layout, booked_on, amount, text, name,
        counter_account, reference, returned, state, due, revision)
      select id, ${accountId}, ${statementId}, ${period.id}, fingerprint, ordinal, ${layout}, booked_on, amount, text, name,
        counter_account, reference, returned, 'new', true, 0
      from mine where known_id is null and not (select coalesce(jsonb_object_agg(id, 0), '{}') from pairs where id is not null) ? id::text
      order by id
      returning 1
    )
    select count(*)::integer as added, (select count(id)::integer from batched) as batched from added`);
  return counts ?? { added: 0, batched: 0 };
}

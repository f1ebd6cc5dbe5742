import { sql } from "drizzle-orm";
import { arrayOf } from "@/db/bulk";
import { BEFORE_ANY_ID, inStep, queryCheck, SIGNED_AMOUNT, stretchOf, type Check, type Judged } from "./contract/check";

const INTO_WALLETS = sql.raw("case when credit = 'wallets' then amount else -amount end");

export const walletEntriesCheck = queryCheck(
  "Each wallet entry follows on from the one before it, and equals its ledger entry.",
  (cursor, only) => {
    const [walletId, sequence] = cursor?.split(" ") ?? [BEFORE_ANY_ID, "0"];
    const wanted = only
      ? sql`in (select split_part(key, ' ', 1)::uuid, split_part(key, ' ', 2)::bigint from unnest(${arrayOf(only, "text")}) key)`
      : sql`> (${walletId}::uuid, ${sequence}::bigint)`;
    return sql`
      select e.wallet_id || ' ' || e.sequence as cursor, format('Entry %s of wallet %s', e.sequence, e.wallet_id) as record,
        '/wallets/' || e.wallet_id as link,
        case
          when e.sequence > 1 and earlier.balance is null then 'The entry before it is missing.'
          when (e.balance, e.held) <> (coalesce(earlier.balance, 0) + e.amount, coalesce(earlier.held, 0) + e.held_change)
            then 'Its balance does not follow on from the entry before it.'
          when e.amount <> coalesce(booked.amount, 0)
            then format('It is of %s; the ledger has %s.', trim_scale(e.amount), trim_scale(coalesce(booked.amount, 0)))
        end as fault
      from wallet_entries e
      left join lateral (
        select balance, held from wallet_entries where wallet_id = e.wallet_id and sequence = e.sequence - 1 limit 1
      ) earlier on true
      left join lateral (
        select ${INTO_WALLETS} as amount from transfers where id = e.id and wallet_id = e.wallet_id limit 1
      ) booked on true
      where (e.wallet_id, e.sequence) ${wanted} order by e.wallet_id, e.sequence`;
  },
  "wallet_entry",
);

export const walletsCheck = queryCheck(
  "Each wallet's balance equals its entries, and what it holds equals its open holds.",
  (cursor, only) => sql`
    select w.id as cursor, 'Wallet ' || w.reference as record, '/wallets/' || w.id as link,
      case
        when w.balance <> coalesce(last.balance, 0)
          then format('Its balance is %s; its entries come to %s.', trim_scale(w.balance), trim_scale(coalesce(last.balance, 0)))
        when w.held <> open.held then format('It holds %s; its open holds come to %s.', trim_scale(w.held), trim_scale(open.held))
      end as fault
    from wallets w
    left join lateral (select balance from wallet_entries where wallet_id = w.id order by sequence desc limit 1) last on true
    cross join lateral (select coalesce(sum(amount), 0) as held from holds where wallet_id = w.id and status = 'open') open
    where ${inStep(sql`w.id`, cursor, only)} order by w.id`,
  "wallet",
);

/** Finds a transfer into or out of a wallet that has no entry. */
export const walletsAccountCheck: Check = {
  claim: "The ledger's account for wallets equals the sum of the wallets, in each currency.",
  async step({ db }) {
    const rows = await db.execute<Judged>(sql`
      select format('The %s wallets in %s', mode, currency) as record, '/wallets' as link,
        case when sum(amount) <> 0 then format('The ledger differs from their sum by %s.', trim_scale(sum(amount))) end as fault
      from (
        select mode, currency, ${INTO_WALLETS} as amount from ledger_totals where 'wallets' in (debit, credit)
        union all
        select mode, currency, -balance from wallets
      ) sides group by mode, currency`);
    return { ...stretchOf(rows), next: undefined };
  },
};

/** A record that named only the wallet, or a person, may have brought the money before the key was known. */
const CREDITED_BEFORE_KEY = sql`exists (
  select from transfers where payment_id = t.payment_id and wallet_id = t.wallet_id and kind = 'wallet_allocation'
    and key <> 'top_up:' || t.id offset 0)`;

export const topUpsCheck = queryCheck(
  "Each settled top-up has exactly one credit, and no other has any that it does not record.",
  (cursor, only) => sql`
    select t.id as cursor, 'Top-up ' || t.id as record, '/wallets/' || t.wallet_id as link,
      case
        when credits <> (t.status = 'settled' or t.credited is not null)::integer then format('It is %s and has %s credits.', t.status, credits)
        when booked <> t.credited then format('It records a credit of %s; the ledger has %s.', trim_scale(t.credited), trim_scale(booked))
      end as fault
    from top_ups t, lateral (
      select greatest(count(*), (t.credited is not null and ${CREDITED_BEFORE_KEY})::integer) as credits, sum(${SIGNED_AMOUNT}) as booked
      from transfers
      where kind = 'top_up' and (key = 'top_up:' || t.id or payment_id = t.payment_id)
    ) ledger
    where ${inStep(sql`t.id`, cursor, only)} order by t.id`,
  "top_up",
);

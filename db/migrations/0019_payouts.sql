create table payouts (
  id uuid primary key,
  source_id integer not null constraint payouts_source_id_sources_id_fk references sources (id),
  mode text not null,
  external_id text collate "C" not null,
  movement_id text collate "C",
  return_id text collate "C",
  currency text not null,
  amount numeric(30, 6) not null,
  sent_at timestamp with time zone not null,
  provider_status text,
  told_at timestamp with time zone,
  ended_at timestamp with time zone,
  expected_on date,
  bank_reference text,
  failure_reason text,
  batch text collate "C",
  arrived_amount numeric(30, 6),
  arrived_on date,
  match_due boolean not null,
  constraint payouts_identity unique (external_id, source_id)
);
create index payouts_by_movement on payouts (movement_id);
create index payouts_by_return on payouts (return_id) where return_id is not null;
create index payouts_by_batch on payouts (batch) where batch is not null;
create index payouts_by_time on payouts (sent_at, id);
create index payouts_to_match on payouts (id) where match_due;

create table payout_arrivals (
  line_id uuid not null,
  payout_id uuid not null constraint payout_arrivals_payout_id_payouts_id_fk references payouts (id),
  account_id uuid not null,
  booked_on date not null,
  amount numeric(30, 6) not null,
  constraint payout_arrivals_line_id_payout_id_pk primary key (line_id, payout_id)
);
create index payout_arrivals_by_payout on payout_arrivals (payout_id);

create table payout_items (
  source_id integer not null,
  batch text collate "C" not null,
  external_id text collate "C" not null,
  kind text not null,
  payment text collate "C",
  currency text not null,
  amount numeric(30, 6) not null,
  fee numeric(30, 6) not null,
  constraint payout_items_batch_source_id_external_id_pk primary key (batch, source_id, external_id)
);
create index payout_items_by_payment on payout_items (payment) where payment is not null;

create table batch_readings (
  id uuid primary key,
  reconciliation_id uuid constraint batch_readings_once unique,
  source_id integer not null,
  batches json not null,
  due boolean not null,
  last_line integer not null
);
create index batch_readings_due on batch_readings (id) where due;

create table batch_rows (
  reading_id uuid not null,
  line integer not null,
  batch text collate "C",
  external_id text collate "C" not null,
  kind text not null,
  payment text collate "C",
  currency text not null,
  amount numeric(30, 6) not null,
  fee numeric(30, 6) not null,
  capture json,
  constraint batch_rows_reading_id_line_pk primary key (reading_id, line)
);
create index batch_rows_by_payment on batch_rows (payment) where payment is not null;

alter table gaps drop constraint gaps_kind, add constraint gaps_kind check (kind in (
  'missing_here', 'missing_at_provider', 'currency_differs', 'status_differs', 'amount_differs', 'refund_differs',
  'dispute_differs', 'fee_differs', 'listed_twice', 'capture_unlisted', 'refund_unlisted', 'dispute_unlisted',
  'movement_differs', 'movement_unlisted', 'row_unplaced', 'total_differs'
));

alter table movements add column way text, add column same_as text collate "C", add column earlier json;
create index movements_by_twin on movements (same_as) where same_as is not null;

update movements set way = 'person' where external_id like 'recorded:%';

-- Release 0.1.0 made the ids of Adyen's rows from their amounts, and kept nothing by which a corrected row finds them.
update movements m set way = '0.1.0',
  series = case when m.kind = 'conversion' then m.external_id
    else concat_ws('|', split_part(m.external_id, ':', 1), m.currency, left(t.memo, 200)) end
from sources s, transfers t
where s.id = m.source_id and s.provider = 'adyen' and t.key = 'balance:' || m.source_id || ':' || m.external_id
  and m.series is null;

-- What was booked as a payout becomes a record. No money moves, and nothing is raised.
insert into payouts (id, source_id, mode, external_id, movement_id, currency, amount, sent_at, bank_reference, match_due)
select t.id, m.source_id, t.mode, m.external_id, m.external_id, m.currency, m.amount, m.at,
  case when m.way = 'person' then t.memo else substring(t.memo from 'TX\w+XT') end, true
from movements m join transfers t on t.key = case when m.way = 'person'
  then 'recorded:' || m.source_id || substring(m.external_id from '^recorded(:.*)$')
  else 'balance:' || m.source_id || ':' || m.external_id end
where m.kind = 'payout' and m.amount <> 0;

-- A negative one brought back the last payout of its size.
do $$
declare
  back payouts;
begin
  for back in select * from payouts where amount < 0 order by sent_at, id loop
    update payouts set return_id = back.movement_id, ended_at = back.sent_at,
      provider_status = case when back.movement_id like 'recorded:%' then 'canceled' end
    where id = (
      select id from payouts
      where source_id = back.source_id and currency = back.currency and amount = -back.amount and return_id is null
        and sent_at between back.sent_at - interval '30 days' and back.sent_at
      order by sent_at desc, id desc limit 1);
    if found then delete from payouts where id = back.id; end if;
  end loop;
end $$;

alter table payments add column due_by timestamp with time zone;
create index payments_awaited on payments (due_by) where due_by is not null;
update payments set due_by = created_at + interval '744 hours'
where status = 'authorized' and not exists (
  select from notifications, json_array_elements(facts -> 'payment' -> 'facts') fact
  where payment_id = payments.id and fact ->> 'kind' = 'capture'
);

create table movements (
  external_id text collate "C" not null,
  source_id integer not null constraint movements_source_id_sources_id_fk references sources (id),
  kind text not null,
  currency text not null,
  amount numeric(30, 6) not null,
  at timestamp with time zone not null,
  as_of timestamp with time zone not null,
  revision integer not null,
  listed boolean not null,
  listed_by json,
  series text collate "C",
  constraint movements_external_id_source_id_pk primary key (external_id, source_id)
);
create index movements_by_time on movements (source_id, at) where kind <> 'conversion';
create index movements_by_series on movements (series) where series is not null;
create index movements_unlisted on movements (source_id, at) where not listed;

-- Until now a movement was only its transfer, under the key balance:<source>:<id> or recorded:<source>:<what>.
insert into movements (external_id, source_id, kind, currency, amount, at, as_of, revision, listed)
select regexp_replace(key, '^(balance|recorded):\d+:', case when key like 'recorded:%' then 'recorded:' else '' end),
  source_id, kind, currency, case when reversal then -amount else amount end, coalesce(belongs_at, effective_at),
  recorded_at, 0, key like 'balance:%'
from transfers where key ~ '^(balance|recorded):\d+:' and kind <> 'opening_balance';

create table placed_lines (reconciliation_id uuid primary key, mapping json not null, places bytea not null);

create table listings (
  reconciliation_id uuid not null,
  external_id text collate "C" not null,
  entries json not null,
  constraint listings_reconciliation_id_external_id_pk primary key (reconciliation_id, external_id)
);
create index listings_by_payment on listings (external_id);

create table replaced_gaps (
  replaced_by uuid not null,
  gap_id uuid not null,
  reconciliation_id uuid not null,
  official json not null,
  constraint replaced_gaps_replaced_by_gap_id_pk primary key (replaced_by, gap_id)
);
create index replaced_gaps_by_gap on replaced_gaps (gap_id);

alter table reconciliations add column undoing text;
alter table reconciliations drop constraint reconciliations_status,
  add constraint reconciliations_status check (status in ('running', 'done', 'failed', 'discarded'));
alter table gaps drop constraint gaps_kind, add constraint gaps_kind check (kind in (
  'missing_here', 'missing_at_provider', 'currency_differs', 'status_differs', 'amount_differs', 'refund_differs',
  'dispute_differs', 'fee_differs', 'listed_twice', 'refund_unlisted', 'dispute_unlisted', 'movement_differs',
  'movement_unlisted', 'row_unplaced', 'total_differs'
));

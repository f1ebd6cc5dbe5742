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
  listed_by uuid,
  constraint movements_external_id_source_id_pk primary key (external_id, source_id)
);
create index movements_by_time on movements (source_id, at) where kind <> 'conversion';
create index movements_unlisted on movements (source_id, at) where not listed;

-- Until now a movement was only its transfer, under the key balance:<source>:<id> or recorded:<source>:<what>.
insert into movements (external_id, source_id, kind, currency, amount, at, as_of, revision, listed)
select regexp_replace(key, '^(balance|recorded):\d+:', case when key like 'recorded:%' then 'recorded:' else '' end),
  source_id, kind, currency, case when reversal then -amount else amount end, coalesce(belongs_at, effective_at),
  recorded_at, 0, key like 'balance:%'
from transfers where key ~ '^(balance|recorded):\d+:' and kind <> 'opening_balance';

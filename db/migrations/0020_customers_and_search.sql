alter table payments add column particulars json, add column parts json;

create table detail_backfill (next_id uuid primary key not null);
insert into detail_backfill select id from payments order by id desc limit 1;

create table search_terms (
  record_id uuid not null,
  rank smallint not null,
  personal boolean not null,
  kind text collate "C" not null,
  term text collate "C" not null
);
create index search_terms_by_term on search_terms (kind, personal, term, rank, record_id desc nulls last);
create index search_terms_by_record on search_terms (record_id);

create table search_queue (
  seq bigint primary key generated always as identity,
  record_id uuid not null,
  kind text collate "C" not null
);

-- Each takes the kind of record as its argument.
create function queue_all_for_search() returns trigger language plpgsql as $$
begin
  insert into search_queue (record_id, kind) select id, tg_argv[0] from touched;
  return null;
end $$;

create function queue_one_for_search() returns trigger language plpgsql as $$
begin
  insert into search_queue (record_id, kind) values (new.id, tg_argv[0]);
  return null;
end $$;

create function queue_notification_for_search() returns trigger language plpgsql as $$
begin
  insert into search_queue (record_id, kind) values (new.notification_id, 'notification');
  return null;
end $$;

create trigger search_new after insert on payments
  referencing new table as touched execute function queue_all_for_search('payment');
create trigger search_changed after update of status, merged_into, reference, email, particulars on payments
  for each row when (
    (old.status is null, old.merged_into, old.reference, old.email, old.particulars::text)
    is distinct from (new.status is null, new.merged_into, new.reference, new.email, new.particulars::text)
  ) execute function queue_one_for_search('payment');

create trigger search_new after insert on invoices
  referencing new table as touched execute function queue_all_for_search('invoice');
create trigger search_changed after update of reference, amount on invoices
  for each row when ((old.reference, old.amount) is distinct from (new.reference, new.amount))
  execute function queue_one_for_search('invoice');

create trigger search_new after insert on wallets
  referencing new table as touched execute function queue_all_for_search('wallet');
create trigger search_changed after update of reference, customer on wallets
  for each row when ((old.reference, old.customer) is distinct from (new.reference, new.customer))
  execute function queue_one_for_search('wallet');

create trigger search_new after insert on recurring_charges
  referencing new table as touched execute function queue_all_for_search('charge');

create trigger search_new after insert on gaps
  referencing new table as touched execute function queue_all_for_search('gap');
create trigger search_changed after update of open, holds_record, changed_at on gaps
  for each row when ((old.open, old.holds_record, old.changed_at) is distinct from (new.open, new.holds_record, new.changed_at))
  execute function queue_one_for_search('gap');

create trigger search_new after insert on rejections
  referencing new table as touched execute function queue_all_for_search('rejection');
create trigger search_gone after delete on rejections
  referencing old table as touched execute function queue_all_for_search('rejection');

create trigger search_new after insert on exceptions
  for each row when (new.notification_id is not null) execute function queue_notification_for_search();

-- The queue is worked from its end, so what support needs first comes last.
insert into search_queue (record_id, kind) select id, 'invoice' from invoices order by id;
insert into search_queue (record_id, kind) select id, 'payment' from payments order by id;
insert into search_queue (record_id, kind) select id, 'charge' from recurring_charges;
insert into search_queue (record_id, kind) select id, 'wallet' from wallets;
insert into search_queue (record_id, kind) select id, 'gap' from gaps where open;
insert into search_queue (record_id, kind) select id, 'rejection' from rejections;
insert into search_queue (record_id, kind)
  select distinct notification_id, 'notification' from exceptions where notification_id is not null;

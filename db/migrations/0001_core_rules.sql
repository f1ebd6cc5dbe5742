insert into company default values;

-- Leaves room for a lease on the same page, which then touches no index. The finished, wider rows fill that room.
alter table notifications set (fillfactor = 45, autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 100000);

-- lz4 is several times quicker than the default, but not every build of Postgres has it.
do $$ begin
  alter table receipts alter column body set compression lz4, alter column headers set compression lz4;
exception when feature_not_supported then null;
end $$;

create function refuse_change() returns trigger language plpgsql as $$
begin
  raise exception '% is append-only', tg_table_name using errcode = 'restrict_violation';
end $$;

create trigger append_only before update or delete or truncate on transfers execute function refuse_change();
create trigger append_only before update or delete or truncate on audit_log execute function refuse_change();
create trigger append_only before update or delete or truncate on attempts execute function refuse_change();
create trigger append_only before update or delete or truncate on replays execute function refuse_change();

-- Stored bytes may expire, but are never edited.
create trigger bytes_never_edited before update of body on receipts
  for each row when (new.body is not null) execute function refuse_change();

-- Writers share this lock. Whoever changes the company's calendar takes it alone, and so waits for them.
create function books_open_from() returns timestamptz language plpgsql as $$
begin
  perform pg_advisory_xact_lock_shared(hashtextextended('books', 0));
  return (select closed_until from company);
end $$;

create function total_transfers() returns trigger language plpgsql as $$
declare
  open_from timestamptz := books_open_from();
  zone text := (select time_zone from company);
begin
  if open_from is not null and exists (select from added where effective_at < open_from) then
    raise exception 'a transfer cannot take effect in a closed month' using errcode = 'check_violation';
  end if;
  insert into ledger_totals (day, mode, source_id, kind, reversal, debit, credit, currency, amount, count)
  select (effective_at at time zone zone)::date, mode, source_id, kind, reversal, debit, credit, currency, sum(amount), count(*)
  from added group by 1, 2, 3, 4, 5, 6, 7, 8;
  return null;
end $$;

create trigger total after insert on transfers referencing new table as added execute function total_transfers();

create function retotal_transfers() returns trigger language plpgsql as $$
begin
  perform pg_advisory_xact_lock(hashtextextended('books', 0));
  delete from ledger_totals;
  insert into ledger_totals (day, mode, source_id, kind, reversal, debit, credit, currency, amount, count, folded)
  select (effective_at at time zone new.time_zone)::date, mode, source_id, kind, reversal, debit, credit, currency, sum(amount), count(*), true
  from transfers group by 1, 2, 3, 4, 5, 6, 7, 8;
  return null;
end $$;

create trigger retotal after update of time_zone on company
  for each row when (old.time_zone <> new.time_zone) execute function retotal_transfers();

create function total_new_notifications() returns trigger language plpgsql as $$
begin
  insert into inbox_totals (source_id, bucket, type, state, count)
  select source_id, date_bin('1 minute', received_at, 'epoch'), type, state, count(*) from added group by 1, 2, 3, 4;
  return null;
end $$;

create trigger total_new after insert on notifications
  referencing new table as added execute function total_new_notifications();

create function total_changed_notifications() returns trigger language plpgsql as $$
begin
  insert into inbox_totals (source_id, bucket, type, state, count)
  select source_id, date_bin('1 minute', received_at, 'epoch'), type, state, sum(step)
  from (
    select source_id, received_at, type, state, 1 as step from added
    union all
    select source_id, received_at, type, state, -1 from removed
  ) steps
  group by 1, 2, 3, 4 having sum(step) <> 0;
  return null;
end $$;

create trigger total_changed after update on notifications
  referencing old table as removed new table as added execute function total_changed_notifications();

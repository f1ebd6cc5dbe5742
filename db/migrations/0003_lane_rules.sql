create trigger append_only before update or delete or truncate on exception_events execute function refuse_change();
create trigger append_only before update or delete or truncate on files execute function refuse_change();
create trigger append_only before update or delete or truncate on file_chunks execute function refuse_change();

alter table file_chunks add constraint file_chunks_of_a_file
  foreign key (file_id) references files (id) deferrable initially deferred;

create trigger decided_for_good before update on proposals
  for each row when (old.status <> 'pending') execute function refuse_change();

create function total_new_exceptions() returns trigger language plpgsql as $$
begin
  insert into exception_totals
    (group_id, owner_id, severity, due_at, snoozed_until, bucket, currency, count, amount, first_at, last_at)
  select group_id, owner_id, severity, due_at, snoozed_until, date_bin('15 minutes', raised_at, 'epoch'), currency,
    count(*), coalesce(sum(amount), 0), min(raised_at), max(raised_at)
  from added where status = 'open' group by 1, 2, 3, 4, 5, 6, 7;
  return null;
end $$;

create trigger total_new after insert on exceptions
  referencing new table as added execute function total_new_exceptions();

create function total_changed_exceptions() returns trigger language plpgsql as $$
begin
  insert into exception_totals
    (group_id, owner_id, severity, due_at, snoozed_until, bucket, currency, count, amount, first_at, last_at)
  select group_id, owner_id, severity, due_at, snoozed_until, date_bin('15 minutes', raised_at, 'epoch'), currency,
    sum(step), coalesce(sum(step * amount), 0), min(raised_at), max(raised_at)
  from (
    select group_id, owner_id, severity, due_at, snoozed_until, raised_at, currency, amount, 1 as step
    from added where status = 'open'
    union all
    select group_id, owner_id, severity, due_at, snoozed_until, raised_at, currency, amount, -1
    from removed where status = 'open'
  ) steps
  group by 1, 2, 3, 4, 5, 6, 7 having sum(step) <> 0 or sum(step * amount) <> 0;

  insert into closure_totals (bucket, kind, owner_id, resolution, count, late, seconds_open)
  select date_bin('15 minutes', closed_at, 'epoch'), kind, owner_id, resolution,
    sum(step), coalesce(sum(step) filter (where closed_at > due_at), 0), sum(step * extract(epoch from closed_at - raised_at)::bigint)
  from (
    select closed_at, kind, owner_id, resolution, due_at, raised_at, 1 as step from added where status = 'closed'
    union all
    select closed_at, kind, owner_id, resolution, due_at, raised_at, -1 from removed where status = 'closed'
  ) steps
  group by 1, 2, 3, 4 having sum(step) <> 0;
  return null;
end $$;

create trigger total_changed after update on exceptions
  referencing old table as removed new table as added execute function total_changed_exceptions();

-- A payment and its invoice that are written at one moment cannot see each other. So a batch of payments shares
-- the lock of each reference, and a new invoice takes its own alone. References share 256 locks, to bound their number.
create function reference_lock(reference text) returns bigint language sql immutable
  return hashtextextended('invoice references', 0) # (hashtext(reference) & 255);

-- The second statement has a snapshot of its own, taken once the locks are held.
create function invoices_named(named text[]) returns setof uuid language plpgsql as $$
begin
  perform pg_advisory_xact_lock_shared(lock)
  from (select distinct reference_lock(reference) as lock from unnest(named) reference order by 1) locks;
  return query select id from invoices where reference = any(named) and status <> 'canceled';
end $$;

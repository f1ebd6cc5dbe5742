create table payment_notes (
  id uuid primary key,
  payment_id uuid not null constraint payment_notes_payment_id_payments_id_fk references payments,
  user_id uuid not null constraint payment_notes_user_id_users_id_fk references users,
  at timestamptz not null,
  text text not null
);
create index payment_notes_by_payment on payment_notes (payment_id);

create table absences (
  user_id uuid primary key constraint absences_user_id_users_id_fk references users,
  stand_in_id uuid not null constraint absences_stand_in_id_users_id_fk references users,
  first_day date not null,
  last_day date not null,
  constraint absences_have_another_stand_in check (stand_in_id <> user_id),
  constraint absences_run_forward check (first_day <= last_day)
);

create table digest_readers (
  user_id uuid primary key constraint digest_readers_user_id_users_id_fk references users,
  sent_for date not null
);

create table exception_news (
  event_id uuid not null,
  exception_id uuid not null,
  constraint exception_news_event_id_exception_id_pk primary key (event_id, exception_id)
);

create function queue_exception_news() returns trigger language plpgsql as $$
begin
  if exists (select from endpoints, unnest(types) type where removed_at is null and type like 'exception.%') then
    insert into exception_news select id, exception_id from added;
  end if;
  return null;
end $$;

create trigger queue_news after insert on exception_events
  referencing new table as added execute function queue_exception_news();

create table trend_totals (
  day date not null,
  source_id integer,
  measure text not null,
  under_seconds integer,
  count integer not null,
  folded boolean default false not null
);
create index trend_totals_by_day on trend_totals (day);
create index trend_totals_unfolded on trend_totals (day) where not folded;

-- The first round number of seconds that a delay stays under. Null beyond 30 days.
create function delay_under(delay interval) returns integer language sql immutable
return ('{1,2,5,10,30,60,300,900,3600,14400,86400,172800,604800,2592000}'::integer[])[1 + width_bucket(date_part('epoch', delay),
  '{1,2,5,10,30,60,300,900,3600,14400,86400,172800,604800,2592000}'::float8[])];

create function trend_payments() returns trigger language plpgsql as $$
declare
  zone text;
begin
  -- Keeps a change of time zone, which counts all payments again, from crossing this.
  perform books_open_from();
  zone := (select time_zone from company);
  insert into trend_totals (day, source_id, measure, count)
  select (coalesce(paid_at, created_at) at time zone zone)::date, source_id, status, count(*) * tg_argv[0]::integer
  from counted where status is not null and merged_into is null group by 1, 2, 3;
  return null;
end $$;

create trigger trend_new after insert on payments referencing new table as counted execute function trend_payments(1);
create trigger trend_before after update on payments referencing old table as counted execute function trend_payments('-1');
create trigger trend_after after update on payments referencing new table as counted execute function trend_payments(1);

create function recount_payments(zone text) returns void language sql as $$
  delete from trend_totals where measure not in ('booking', 'delivery', 'closing');
  insert into trend_totals (day, source_id, measure, count, folded)
  select (coalesce(paid_at, created_at) at time zone zone)::date, source_id, status, count(*), true
  from payments where status is not null and merged_into is null group by 1, 2, 3;
$$;

create function retrend_payments() returns trigger language plpgsql as $$
begin
  perform pg_advisory_xact_lock(hashtextextended('books', 0));
  perform recount_payments(new.time_zone);
  return null;
end $$;

create trigger retrend after update of time_zone on company
  for each row when (old.time_zone <> new.time_zone) execute function retrend_payments();

create function trend_bookings() returns trigger language plpgsql as $$
begin
  insert into trend_totals (day, source_id, measure, under_seconds, count)
  select (recorded_at at time zone (select time_zone from company))::date, source_id, 'booking',
    delay_under(recorded_at - coalesce(belongs_at, effective_at)), count(*)
  from added where kind = 'payment' and not reversal group by 1, 2, 4;
  return null;
end $$;

create trigger trend after insert on transfers referencing new table as added execute function trend_bookings();

-- Each row stays one index probe, whatever the planner believed when it first met the statement.
create function trend_deliveries() returns trigger language plpgsql set enable_seqscan = off set jit = off as $$
begin
  insert into trend_totals (day, source_id, measure, under_seconds, count)
  select (at at time zone (select time_zone from company))::date, source_id, 'delivery', delay_under(at - created_at), count(*)
  from added,
    lateral (select subject_id, created_at from messages where (endpoint_id, seq) = (added.endpoint_id, added.seq) limit 1) message,
    lateral (select source_id from payments where id = subject_id limit 1) payment
  where failure is null and (number = 1 or (
    select true from message_attempts earlier where (endpoint_id, seq) = (added.endpoint_id, added.seq)
      and earlier.number < added.number and earlier.failure is null limit 1) is null)
  group by 1, 2, 4;
  return null;
end $$;

create trigger trend after insert on message_attempts referencing new table as added execute function trend_deliveries();

create function trend_closings() returns trigger language plpgsql set enable_seqscan = off set jit = off as $$
begin
  insert into trend_totals (day, source_id, measure, under_seconds, count)
  select (at at time zone (select time_zone from company))::date, source_id, 'closing', delay_under(at - raised_at), count(*)
  from added, lateral (select source_id, raised_at from exceptions where id = exception_id limit 1) exception
  where type = 'closed' group by 1, 2, 4;
  return null;
end $$;

create trigger trend after insert on exception_events referencing new table as added execute function trend_closings();

select recount_payments(time_zone) from company;

insert into trend_totals (day, source_id, measure, under_seconds, count, folded)
select (at at time zone time_zone)::date, source_id, measure, delay_under(at - since), count(*), true
from company, (
  select source_id, 'booking' as measure, coalesce(belongs_at, effective_at) as since, recorded_at as at
  from transfers where kind = 'payment' and not reversal
  union all
  select source_id, 'delivery', messages.created_at, min(at)
  from message_attempts join messages using (endpoint_id, seq) join payments on payments.id = subject_id
  where failure is null group by endpoint_id, seq, source_id, messages.created_at
  union all
  select source_id, 'closing', raised_at, closed_at from exceptions where status = 'closed'
) past
group by 1, 2, 3, 4;

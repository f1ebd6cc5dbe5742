-- A lock on a record is a row here that is never committed: whoever inserts the same key waits for its transaction.
-- Unlike an advisory lock it takes no shared memory, so there may be any number.
create unlogged table record_locks (key bigint primary key) with (vacuum_truncate = false);

create function lock_records(names text[]) returns void language plpgsql set enable_seqscan = off as $$
declare
  taken tid[];
begin
  -- One order for all callers keeps them from deadlocking.
  with inserted as (
    insert into record_locks select distinct hashtextextended(name, 0) from unnest(names) name order by 1 returning ctid
  )
  select array_agg(ctid) into taken from inserted;
  delete from record_locks where ctid = any(taken);
end $$;

-- Takes each lock, and gives it back at once by rolling back.
create function locked_records(names text[]) returns setof text language plpgsql set lock_timeout = 1 as $$
declare
  name text;
begin
  foreach name in array names loop
    begin
      insert into record_locks values (hashtextextended(name, 0));
      raise sqlstate 'QT000';
    exception
      when sqlstate 'QT000' then null;
      when lock_not_available then return next name;
    end;
  end loop;
end $$;

-- A batch shares the lock of each reference in it. With 32 it stays within the 64 that Postgres allots a connection.
create or replace function reference_lock(reference text) returns bigint language sql immutable
  return hashtextextended('invoice references', 0) # (hashtext(reference) & 31);

create table "clock" (
  "id" boolean primary key default true not null,
  "correction_ms" double precision default 0 not null,
  "seen_at" timestamp with time zone,
  "revision" integer default 0 not null,
  constraint "clock_one_row" check ("clock"."id")
);
insert into "clock" default values;

-- The one place where the time is read.
create function database_time() returns timestamptz language sql return clock_timestamp();

alter table "watch" add column "scheduler_seen_at" timestamp with time zone;

create index payments_by_time on payments (source_id, (coalesce(paid_at, created_at)));

-- The default compression would take longer than all the rest of a large statement's reconciliation.
do $$ begin
  alter table file_chunks alter column content set compression lz4;
exception when feature_not_supported then
  alter table file_chunks alter column content set storage external;
end $$;

create trigger signed_for_good before update or delete on reconciliations
  for each row when (old.signed_at is not null) execute function refuse_change();
create trigger signed_for_good before update or delete on reconciliation_gaps
  for each row when (old.signed is not null) execute function refuse_change();

-- A gap is open while its exception is, whoever closes or reopens that.
create function follow_gap_exception() returns trigger language plpgsql as $$
begin
  update gaps set open = (new.status = 'open')
  where id = substr(new.key, length('gap:') + 1)::uuid and open <> (new.status = 'open');
  return null;
end $$;

create trigger follow_gap after update of status on exceptions
  for each row when (old.status <> new.status and new.key ~ '^gap:[0-9a-f-]{36}$') execute function follow_gap_exception();

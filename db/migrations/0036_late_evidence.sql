alter table sessions add column proved_at timestamptz;

alter table erasures
  add column search_until timestamptz,
  add column has_held boolean not null default false,
  add column awaits_held boolean not null default false;

-- An erasure may strike out a note. Nothing else of an exception's history can change.
drop trigger append_only on exception_events;
create trigger append_only before delete or truncate on exception_events execute function refuse_change();
create trigger only_erased before update on exception_events
  for each row when (new.note is distinct from '(erased)' or to_jsonb(new) - 'note' <> to_jsonb(old) - 'note')
  execute function refuse_change();

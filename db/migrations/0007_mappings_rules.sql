-- Attempts name the version that they used, so none may change or go.
create trigger append_only before update or delete or truncate on mapping_versions execute function refuse_change();

-- A source's first mapping comes with the source itself.
create function record_first_mapping() returns trigger language plpgsql as $$
begin
  insert into mapping_versions (source_id, version, mapping, saved_at)
  values (new.id, (new.settings ->> 'version')::integer, (new.settings -> 'mapping')::json, new.created_at);
  return null;
end $$;

create trigger sources_first_mapping after insert on sources
for each row when (new.provider = 'configurable') execute function record_first_mapping();

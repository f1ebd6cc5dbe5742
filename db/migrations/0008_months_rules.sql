create trigger append_only before update or delete or truncate on closings execute function refuse_change();
create trigger append_only before update or delete or truncate on provider_figures execute function refuse_change();

create function refuse_reopening() returns trigger language plpgsql as $$
begin
  raise exception 'a closed month cannot be opened or moved' using errcode = 'restrict_violation';
end $$;

create trigger closed_stays_closed before update on company for each row
  when (old.closed_until is not null
    and (new.closed_until is null or new.closed_until < old.closed_until or new.time_zone <> old.time_zone))
  execute function refuse_reopening();

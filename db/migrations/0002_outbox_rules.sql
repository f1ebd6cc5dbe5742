-- Every message passes through the backlog, so it is vacuumed by the number of dead rows, not by their share.
alter table backlog set (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 20000);

-- Leaves room for a sender to renew its lease on the same page.
alter table endpoints set (fillfactor = 50);

create trigger append_only before update or delete or truncate on message_replays execute function refuse_change();

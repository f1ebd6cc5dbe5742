-- A busy wallet's row changes with every batch; room on its page keeps that from touching its indexes.
alter table wallets set (fillfactor = 50);

create trigger append_only before update or delete or truncate on wallet_entries execute function refuse_change();
create trigger append_only before update or delete or truncate on top_up_steps execute function refuse_change();
create trigger never_deleted before delete or truncate on top_ups execute function refuse_change();

-- Entries are the only way to move a wallet. Each must follow on from the one before, or from the wallet's row.
create function apply_wallet_entries() returns trigger language plpgsql as $$
declare
  broken bigint;
begin
  with steps as (
    select wallet_id, sequence, amount, held_change,
      sequence - row_number() over run as sequence_before,
      balance - sum(amount) over run as balance_before,
      held - sum(held_change) over run as held_before
    from added window run as (partition by wallet_id order by sequence)
  ), runs as (
    select wallet_id, sequence_before, balance_before, held_before,
      count(*) as entries, sum(amount) as amount, sum(held_change) as held_change
    from steps group by 1, 2, 3, 4
  ), applied as (
    update wallets
    set last_sequence = last_sequence + entries, balance = balance + amount, held = held + held_change
    from runs
    where id = wallet_id and last_sequence = sequence_before and balance = balance_before and held = held_before
    returning id
  )
  select (select count(*) from runs) - count(*) into broken from applied;
  if broken > 0 then
    raise exception 'an entry does not follow on from its wallet''s balance' using errcode = 'check_violation';
  end if;
  return null;
end $$;

create trigger apply after insert on wallet_entries
  referencing new table as added execute function apply_wallet_entries();

create trigger moved_only_by_entries before update of balance, held, last_sequence on wallets
  for each row when (pg_trigger_depth() = 0) execute function refuse_change();

create trigger closes_once before update on holds
  for each row when (old.status <> 'open') execute function refuse_change();

-- What is charged never changes, an outcome is final, and a credit is made once.
create trigger fixed_once_opened before update on top_ups for each row when (
  (new.wallet_id, new.source_id, new.amount, new.currency, new.parameters::text)
    <> (old.wallet_id, old.source_id, old.amount, old.currency, old.parameters::text)
  or new.sends < old.sends
  or (new.status <> old.status and (old.status in ('settled', 'declined') or new.status = 'pending'))
  or (old.credited is not null and new.credited is distinct from old.credited)
) execute function refuse_change();

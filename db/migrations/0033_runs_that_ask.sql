alter table reconciliations add column disagreement json, add column confirmed_at timestamptz;
alter table reconciliations drop constraint reconciliations_status,
  add constraint reconciliations_status check (status in ('running', 'waiting', 'done', 'failed', 'discarded')),
  add constraint reconciliations_waiting_for_an_answer
    check (status <> 'waiting' or (disagreement is not null and confirmed_at is null));

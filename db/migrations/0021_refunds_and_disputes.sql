create table refunds (
  id uuid primary key not null,
  payment_id uuid not null constraint refunds_payment_id_payments_id_fk references payments (id),
  source_id integer not null,
  external_id text collate "C" not null,
  amount numeric(30, 6) not null,
  currency text not null,
  moved boolean not null,
  reason text,
  revision integer not null,
  created_at timestamp with time zone not null,
  status_at timestamp with time zone not null,
  status text collate "C" not null,
  bank_reference text collate "C",
  due_by timestamp with time zone,
  constraint refunds_business_identity unique (payment_id, external_id),
  constraint refunds_status check (status in ('pending', 'succeeded', 'failed', 'canceled'))
);
create index refunds_by_time on refunds (created_at, id);
create index refunds_by_status on refunds (status, created_at, id);
create index refunds_by_external_id on refunds (external_id);
create index refunds_by_bank_reference on refunds (bank_reference) where bank_reference is not null;
create index refunds_awaited on refunds (due_by) where due_by is not null;

create table disputes (
  id uuid primary key not null,
  payment_id uuid not null constraint disputes_payment_id_payments_id_fk references payments (id),
  source_id integer not null,
  external_id text collate "C" not null,
  amount numeric(30, 6) not null,
  currency text not null,
  moved boolean not null,
  reason text,
  revision integer not null,
  created_at timestamp with time zone not null,
  status_at timestamp with time zone not null,
  status text collate "C" not null,
  respond_by timestamp with time zone,
  constraint disputes_business_identity unique (payment_id, external_id),
  constraint disputes_status check (status in ('needs_response', 'under_review', 'withheld', 'won', 'lost', 'closed'))
);
create index disputes_by_time on disputes (created_at, id);
create index disputes_by_status on disputes (status, created_at, id);
create index disputes_by_external_id on disputes (external_id);

alter table sources add column references_repeat boolean not null default false;

create table double_checks (id uuid primary key not null, payment_ids uuid[] not null);

-- A double payment may span two sources, so all that stand are checked again.
create function recheck_doubles() returns trigger language plpgsql as $$
begin
  insert into double_checks
  select gen_random_uuid(), array_agg(payment_id) from (
    select payment_id, row_number() over () / 500 as batch from exceptions
    where group_id in (select id from exception_groups where kind = 'paid_twice') and not cause_gone
  ) standing group by batch;
  return null;
end $$;
create trigger recheck_doubles after update of references_repeat on sources
  for each row when (new.references_repeat and not old.references_repeat) execute function recheck_doubles();

-- The last week's payments are checked. Further back, a source whose references repeat would flood its owner.
insert into double_checks
select gen_random_uuid(), array_agg(id) from (
  select id, row_number() over () / 500 as batch from (
    select id, count(*) over (partition by reference, currency, received) as alike from payments
    where reference is not null and paid_at > (select max(updated_at) from payments) - interval '7 days'
  ) recent where alike > 1
) repeated group by batch;

create table case_backlog (
  kind text not null,
  id uuid not null,
  constraint case_backlog_kind_id_pk primary key (kind, id)
);

create temporary table with_parts on commit drop as
select n.id, n.payment_id, n.origin, sources.provider from notifications n join sources on sources.id = n.source_id
where n.payment_id is not null and n.facts::text ~ '"kind": ?"(refund|dispute|refund_total)"';

-- Stored facts have the provider's word for a refund's or a dispute's state, and outlive their bodies.
create temporary table part_states (provider, kind, word, state, progress) on commit drop as values
  ('stripe', 'refund', 'requires_action', 'pending', null::integer),
  ('stripe', 'refund', 'pending', 'pending', null),
  ('stripe', 'refund', 'succeeded', 'succeeded', null),
  ('stripe', 'refund', 'failed', 'failed', null),
  ('stripe', 'refund', 'canceled', 'canceled', null),
  ('stripe', 'dispute', 'warning_needs_response', 'needs_response', null),
  ('stripe', 'dispute', 'needs_response', 'needs_response', null),
  ('stripe', 'dispute', 'appeal_needs_response', 'needs_response', null),
  ('stripe', 'dispute', 'warning_under_review', 'under_review', null),
  ('stripe', 'dispute', 'under_review', 'under_review', null),
  ('stripe', 'dispute', 'appeal_under_review', 'under_review', null),
  ('stripe', 'dispute', 'warning_closed', 'closed', null),
  ('stripe', 'dispute', 'prevented', 'closed', null),
  ('stripe', 'dispute', 'charge_refunded', 'closed', null),
  ('stripe', 'dispute', 'won', 'won', null),
  ('stripe', 'dispute', 'lost', 'lost', null),
  ('paymentic', 'refund', 'CREATED', 'pending', null),
  ('paymentic', 'refund', 'ACCEPTED', 'pending', null),
  ('paymentic', 'refund', 'PENDING', 'pending', null),
  ('paymentic', 'refund', 'DONE', 'succeeded', null),
  ('paymentic', 'refund', 'REJECTED', 'failed', null),
  ('paymentic', 'refund', 'CANCELLED', 'canceled', null),
  ('paymentic', 'refund', 'CANCELED', 'canceled', null),
  ('adyen', 'refund', 'REFUND', 'succeeded', null),
  ('adyen', 'refund', 'REFUND_WITH_DATA', 'succeeded', null),
  ('adyen', 'refund', 'CANCEL_OR_REFUND', 'succeeded', null),
  ('adyen', 'refund', 'VOID_PENDING_REFUND', 'canceled', null),
  ('adyen', 'refund', 'REFUND_FAILED', 'failed', null),
  ('adyen', 'refund', 'REFUNDED_REVERSED', 'failed', null),
  ('adyen', 'dispute', 'NOTIFICATION_OF_CHARGEBACK', 'needs_response', 2),
  ('adyen', 'dispute', 'CHARGEBACK', 'withheld', 3),
  ('adyen', 'dispute', 'CHARGEBACK_REVERSED', 'under_review', 6),
  ('adyen', 'dispute', 'SECOND_CHARGEBACK', 'lost', 10),
  -- A mapping's words are its own, but the stage is the place of their meaning.
  ('configurable', 'refund', '0', 'pending', null),
  ('configurable', 'dispute', '0', 'needs_response', null),
  ('configurable', 'dispute', '3', 'lost', null);

update notifications n set facts = jsonb_set(n.facts::jsonb, '{payment,facts}', (
  select jsonb_agg(fact || jsonb_strip_nulls(jsonb_build_object('state', state, 'progress', progress)) order by place)
  from jsonb_array_elements(n.facts::jsonb #> '{payment,facts}') with ordinality as said (fact, place)
  left join part_states known on known.provider = with_parts.provider and known.kind = fact ->> 'kind' and word =
    case when known.provider <> 'configurable' then fact ->> 'status' when n.origin = 'webhook' then fact ->> 'stage' end
))::json
from with_parts where with_parts.id = n.id;

insert into case_backlog
select 'payment', payment_id from with_parts
union select 'notification', id from with_parts where origin = 'webhook'
-- These were ignored, since they move no money.
union select 'notification', n.id from notifications n join sources on sources.id = n.source_id
where n.state = 'ignored' and n.facts is null and n.origin = 'webhook' and case sources.provider
  when 'stripe' then n.type like 'radar.early\_fraud\_warning.%'
  when 'adyen' then n.type ~ 'REFUND|INFORMATION|FRAUD|ARBITRATION|DISPUTE|ISSUER_RESPONSE'
end;

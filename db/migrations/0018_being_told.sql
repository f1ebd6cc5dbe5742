alter table rejections add column dismissed_tries integer not null default 0;

create table "audit_records" (
  "entry_id" uuid not null,
  "record_id" uuid not null,
  "amount" numeric(30, 6),
  "currency" text,
  "mode" text,
  constraint "audit_records_entry_id_record_id_pk" primary key ("entry_id", "record_id")
);
create index "audit_records_by_record" on "audit_records" using btree ("record_id");
create trigger append_only before update or delete or truncate on audit_records execute function refuse_change();

alter table corrections add column proposal_id uuid;
create index "corrections_by_proposal" on "corrections" using btree ("proposal_id", "id");
update corrections set proposal_id = closure.proposal_id
from exceptions join exception_events closure on closure.exception_id = exceptions.id and closure.resolution = 'corrected'
where exceptions.notification_id = corrections.notification_id and closure.user_id = corrections.user_id
  and closure.note = corrections.reason and closure.at between corrections.at and corrections.at + interval '10 minutes';

create table "statement_bookings" (
  "notification_id" uuid primary key not null,
  "reconciliation_id" uuid not null
);
create index "gaps_by_notification" on "gaps" using btree ("notification_id") where "gaps"."notification_id" is not null;

alter table sources add column api_client_id text, add column sealed_further_keys bytea;

alter table notifications add column answer_id uuid;

create table "calls" (
  "id" uuid primary key not null,
  "source_id" integer not null,
  "subject" text collate "C",
  "notification_id" uuid,
  "rank" smallint not null,
  "asked_at" timestamp with time zone not null,
  "due_at" timestamp with time zone,
  "lease_id" uuid,
  "lease_until" timestamp with time zone,
  "tries" integer default 0 not null,
  "setbacks" json default '[]'::json not null,
  "last_news" text,
  "fruitless" integer default 0 not null,
  "kept_answer" "bytea",
  "kept_at" timestamp with time zone,
  "forget_at" timestamp with time zone,
  constraint "calls_one_per_subject" unique("source_id", "subject"),
  constraint "calls_one_per_notification" unique("notification_id"),
  constraint "calls_about_one_thing" check (("calls"."subject" is null) <> ("calls"."notification_id" is null)),
  constraint "calls_source_id_sources_id_fk" foreign key ("source_id") references "sources"("id"),
  constraint "calls_notification_id_notifications_id_fk" foreign key ("notification_id") references "notifications"("id")
);
create index "calls_due" on "calls" using btree ("source_id", "rank", "due_at") where "calls"."due_at" is not null;

create table "held_requests" (
  "id" uuid primary key not null,
  "call_id" uuid not null,
  "digest" text not null,
  "received_at" timestamp with time zone not null,
  "last_received_at" timestamp with time zone not null,
  "times" integer not null,
  "size" integer not null,
  "sealed_headers" "bytea" not null,
  "body" "bytea" not null,
  constraint "held_requests_one_per_request" unique("call_id", "digest"),
  constraint "held_requests_call_id_calls_id_fk" foreign key ("call_id") references "calls"("id")
);

create table "call_budgets" (
  "source_id" integer primary key not null,
  "rest_until" timestamp with time zone,
  "misses" integer default 0 not null,
  "misses_until" timestamp with time zone,
  "listed_at" timestamp with time zone,
  constraint "call_budgets_source_id_sources_id_fk" foreign key ("source_id") references "sources"("id")
);

create table "call_attempts" (
  "notification_id" uuid not null,
  "id" uuid not null,
  "at" timestamp with time zone not null,
  "outcome" text not null,
  "note" text not null,
  "body" "bytea",
  constraint "call_attempts_notification_id_id_pk" primary key("notification_id", "id"),
  constraint "call_attempts_notification_id_notifications_id_fk" foreign key ("notification_id") references "notifications"("id")
);
create trigger bytes_never_edited before update of body on call_attempts
  for each row when (new.body is not null) execute function refuse_change();
create trigger append_only before delete or truncate on call_attempts execute function refuse_change();

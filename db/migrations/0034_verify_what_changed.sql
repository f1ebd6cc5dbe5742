alter table "verifications"
  add column "changed_since" timestamp with time zone,
  add column "since_xid" text,
  add column "oldest_xid" text,
  add column "written_by" text,
  add column "search_cursor" text;

create table "verification_keys" (
  "verification_id" uuid not null,
  "kind" text not null,
  "key" text collate "C" not null,
  constraint "verification_keys_verification_id_kind_key_pk" primary key ("verification_id", "kind", "key")
);

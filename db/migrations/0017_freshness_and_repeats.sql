-- Rises with every statement that changes a table. A sequence, unlike a row, makes no writer wait for another.
create sequence change_count;

create function count_change() returns trigger language plpgsql as $$
begin
  perform nextval('change_count');
  return null;
end $$;

create table "request_replies" (
  "key" "bytea" primary key not null,
  "sealed_reply" "bytea",
  "created_at" timestamp with time zone not null
);
create index "request_replies_by_age" on "request_replies" using btree ("created_at");

CREATE TABLE "bank_accounts" (
	"id" uuid PRIMARY KEY NOT NULL,
	"number" text NOT NULL,
	"key" text collate "C" NOT NULL,
	"currency" text NOT NULL,
	"name" text,
	"created_at" timestamp with time zone NOT NULL,
	CONSTRAINT "bank_accounts_identity" UNIQUE("key","currency")
);

CREATE TABLE "bank_lines" (
	"id" uuid PRIMARY KEY NOT NULL,
	"account_id" uuid NOT NULL,
	"statement_id" uuid NOT NULL,
	"period_id" uuid NOT NULL,
	"fingerprint" uuid NOT NULL,
	"ordinal" integer NOT NULL,
	"layout" text NOT NULL,
	"booked_on" date NOT NULL,
	"amount" numeric(30, 6) NOT NULL,
	"text" text NOT NULL,
	"name" text,
	"counter_account" text,
	"reference" text,
	"returned" boolean NOT NULL,
	"state" text NOT NULL,
	"note" text,
	"rule_id" uuid,
	"decision_id" uuid,
	"due" boolean NOT NULL,
	"booked" text,
	"revision" integer NOT NULL,
	CONSTRAINT "bank_lines_state" CHECK ("bank_lines"."state" in ('new', 'unmatched', 'payout', 'payment', 'return', 'aside', 'discarded'))
);

CREATE TABLE "bank_periods" (
	"id" uuid PRIMARY KEY NOT NULL,
	"statement_id" uuid NOT NULL,
	"account_id" uuid NOT NULL,
	"first_day" date NOT NULL,
	"last_day" date NOT NULL,
	"opening" numeric(30, 6),
	"closing" numeric(30, 6),
	CONSTRAINT "bank_periods_days_in_order" CHECK ("bank_periods"."first_day" <= "bank_periods"."last_day")
);

CREATE TABLE "bank_repeats" (
	"line_id" uuid NOT NULL,
	"period_id" uuid NOT NULL,
	CONSTRAINT "bank_repeats_line_id_period_id_pk" PRIMARY KEY("line_id","period_id")
);

CREATE TABLE "bank_rules" (
	"id" uuid PRIMARY KEY NOT NULL,
	"direction" text NOT NULL,
	"text" text,
	"name" text,
	"counter_account" text,
	"reason" text NOT NULL,
	"created_by" uuid NOT NULL,
	"created_at" timestamp with time zone NOT NULL,
	CONSTRAINT "bank_rules_have_a_condition" CHECK (num_nonnulls("bank_rules"."text", "bank_rules"."name", "bank_rules"."counter_account") > 0)
);

CREATE TABLE "bank_shares" (
	"line_id" uuid NOT NULL,
	"target_id" uuid NOT NULL,
	"kind" text NOT NULL,
	"amount" numeric(30, 6) NOT NULL,
	CONSTRAINT "bank_shares_line_id_target_id_pk" PRIMARY KEY("line_id","target_id")
);

CREATE TABLE "bank_statements" (
	"id" uuid PRIMARY KEY NOT NULL,
	"file_id" uuid NOT NULL,
	"mapping" json NOT NULL,
	"status" text NOT NULL,
	"tries" integer DEFAULT 0 NOT NULL,
	"format" text,
	"layout" text,
	"error" text,
	"question" text,
	"warning" text,
	"lines" integer,
	"added" integer,
	"asks" boolean DEFAULT false NOT NULL,
	"proposal_id" uuid,
	"approved_at" timestamp with time zone,
	"uploaded_by" uuid NOT NULL,
	"created_at" timestamp with time zone NOT NULL,
	CONSTRAINT "bank_statements_status" CHECK ("bank_statements"."status" in ('running', 'done', 'failed', 'discarded'))
);

CREATE TABLE "payable_names" (
	"target_id" uuid PRIMARY KEY NOT NULL,
	"anchor" text collate "C" NOT NULL,
	"fresh" boolean NOT NULL
);

ALTER TABLE "bank_periods" ADD CONSTRAINT "bank_periods_statement_id_bank_statements_id_fk" FOREIGN KEY ("statement_id") REFERENCES "bank_statements"("id") ON DELETE no action ON UPDATE no action;
ALTER TABLE "bank_periods" ADD CONSTRAINT "bank_periods_account_id_bank_accounts_id_fk" FOREIGN KEY ("account_id") REFERENCES "bank_accounts"("id") ON DELETE no action ON UPDATE no action;
ALTER TABLE "bank_rules" ADD CONSTRAINT "bank_rules_created_by_users_id_fk" FOREIGN KEY ("created_by") REFERENCES "users"("id") ON DELETE no action ON UPDATE no action;
ALTER TABLE "bank_statements" ADD CONSTRAINT "bank_statements_file_id_files_id_fk" FOREIGN KEY ("file_id") REFERENCES "files"("id") ON DELETE no action ON UPDATE no action;
ALTER TABLE "bank_statements" ADD CONSTRAINT "bank_statements_uploaded_by_users_id_fk" FOREIGN KEY ("uploaded_by") REFERENCES "users"("id") ON DELETE no action ON UPDATE no action;
CREATE UNIQUE INDEX "bank_lines_identity" ON "bank_lines" USING btree ("fingerprint","ordinal") WHERE "bank_lines"."state" <> 'discarded';
CREATE INDEX "bank_lines_by_day" ON "bank_lines" USING btree ("booked_on","id");
CREATE INDEX "bank_lines_by_amount" ON "bank_lines" USING btree ("amount","booked_on");
CREATE INDEX "bank_lines_by_statement" ON "bank_lines" USING btree ("statement_id");
CREATE INDEX "bank_lines_due" ON "bank_lines" USING btree ("id") WHERE "bank_lines"."due";
CREATE INDEX "bank_lines_unmatched" ON "bank_lines" USING btree ("booked_on","id") WHERE "bank_lines"."state" = 'unmatched';
CREATE INDEX "bank_periods_by_account" ON "bank_periods" USING btree ("account_id","last_day");
CREATE INDEX "bank_periods_by_statement" ON "bank_periods" USING btree ("statement_id");
CREATE INDEX "bank_repeats_by_period" ON "bank_repeats" USING btree ("period_id");
CREATE INDEX "bank_shares_by_target" ON "bank_shares" USING btree ("target_id");
CREATE INDEX "bank_statements_unfinished" ON "bank_statements" USING btree ("id") WHERE "bank_statements"."status" = 'running' or "bank_statements"."asks";
CREATE INDEX "payable_names_by_anchor" ON "payable_names" USING btree ("anchor");
CREATE INDEX "payable_names_fresh" ON "payable_names" USING btree ("target_id") WHERE "payable_names"."fresh";

alter table invoices add column customer text, add column issued_on date;
create index invoices_by_customer on invoices ((lower(customer) collate "C")) where customer is not null;

create function anchor_of(reference text) returns text language sql immutable as $$
  select left(coalesce(
    nullif(regexp_replace(reference collate "C", '[^0-9]', '', 'g'), ''),
    upper(regexp_replace(reference collate "C", '[^A-Za-z]', '', 'g'))), 16)
$$;

insert into payable_names (target_id, anchor, fresh)
select id, anchor_of(reference), false from invoices where mode = 'live'
union all
select id, anchor_of(reference), false from wallets where mode = 'live';

create function keep_payable_name() returns trigger language plpgsql as $$
begin
  insert into payable_names (target_id, anchor, fresh) values (new.id, anchor_of(new.reference), true)
  on conflict (target_id) do update set anchor = excluded.anchor, fresh = true;
  return null;
end $$;

create trigger name_new after insert on invoices for each row when (new.mode = 'live') execute function keep_payable_name();
create trigger name_new after insert on wallets for each row when (new.mode = 'live') execute function keep_payable_name();
-- An invoice that is paid in full gives no unmatched line a new chance, so the usual payment does not come here.
create trigger name_changed after update on invoices for each row
when (new.status in ('open', 'partly_paid') and new.mode = 'live'
  and (new.paid, new.written_off, new.customer) is distinct from (old.paid, old.written_off, old.customer))
execute function keep_payable_name();

alter table payments add column shares json;

alter table decisions drop constraint decisions_kind, add constraint decisions_kind
  check (kind in ('match', 'credit', 'grant', 'adjustment', 'write_off', 'acceptance', 'line_match', 'set_aside'));
create index bank_lines_by_decision on bank_lines (decision_id) where decision_id is not null;

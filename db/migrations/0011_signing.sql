CREATE TABLE "waiting_subjects" (
	"subject" text PRIMARY KEY NOT NULL,
	"proposal_id" uuid NOT NULL
);
--> statement-breakpoint
CREATE TABLE "waiting_links" (
	"link" text NOT NULL,
	"proposal_id" uuid NOT NULL,
	CONSTRAINT "waiting_links_link_proposal_id_pk" PRIMARY KEY("link","proposal_id")
);
--> statement-breakpoint
CREATE INDEX "waiting_subjects_by_proposal" ON "waiting_subjects" USING btree ("proposal_id");--> statement-breakpoint
CREATE INDEX "waiting_links_by_proposal" ON "waiting_links" USING btree ("proposal_id");--> statement-breakpoint
ALTER TABLE "proposals" ADD COLUMN "replaced_by" uuid;--> statement-breakpoint

create function release_proposal() returns trigger language plpgsql as $$
begin
  delete from waiting_subjects where proposal_id = new.id;
  delete from waiting_links where proposal_id = new.id;
  return null;
end $$;
--> statement-breakpoint
create trigger released_when_decided after insert or update of status on proposals
  for each row when (new.status <> 'pending') execute function release_proposal();
--> statement-breakpoint

-- What each waiting proposal is about. A gap is now named by its exception, and a group by its members.
create temporary table named_subjects as
  select coalesce('exception:' || e.id, p.subject) as subject, p.id as proposal_id
  from proposals p left join exceptions e on p.subject like 'gap:%' and e.key = p.subject
  where p.status = 'pending' and p.subject not like 'exceptions:%'
  union
  select 'exception:' || told.exception_id, p.id
  from proposals p join exception_events told on told.proposal_id = p.id
  where p.status = 'pending';
--> statement-breakpoint
update proposals set status = 'withdrawn', input = null, details = '[]', decided_at = now(), replaced_by = newer.id,
  decided_because = 'A newer proposal about the same thing was waiting too.'
from (
  select older.proposal_id as older_id, max(later.proposal_id::text)::uuid as id
  from named_subjects older join named_subjects later on later.subject = older.subject and later.proposal_id > older.proposal_id
  group by 1
) newer
where proposals.id = newer.older_id;
--> statement-breakpoint
insert into waiting_subjects
  select named.subject, proposal_id from named_subjects named join proposals on id = proposal_id where status = 'pending';
--> statement-breakpoint
insert into waiting_links
  select link, id from proposals where status = 'pending' and link is not null
  union
  select '/exceptions/' || substr(subject, 11), proposal_id from waiting_subjects where subject like 'exception:%'
  union
  select '/payments/' || substr(subject, 9), proposal_id from waiting_subjects where subject like 'payment:%';
--> statement-breakpoint
drop table named_subjects;--> statement-breakpoint
ALTER TABLE "proposals" DROP COLUMN "subject";
--> statement-breakpoint

CREATE TABLE "replaced_bookings" (
	"reconciliation_id" uuid PRIMARY KEY NOT NULL,
	"replaced_by" uuid NOT NULL
);
--> statement-breakpoint
CREATE TABLE "kept_gaps" (
	"month" text NOT NULL,
	"reconciliation_id" uuid NOT NULL,
	"gap_id" uuid NOT NULL,
	"gap" json NOT NULL,
	CONSTRAINT "kept_gaps_month_reconciliation_id_gap_id_pk" PRIMARY KEY("month","reconciliation_id","gap_id")
);
--> statement-breakpoint
CREATE TABLE "kept_exceptions" (
	"month" text NOT NULL,
	"exception_id" uuid NOT NULL,
	"kind" text NOT NULL,
	"cause" text NOT NULL,
	"currency" text,
	"amount" numeric(30, 6),
	CONSTRAINT "kept_exceptions_month_exception_id_pk" PRIMARY KEY("month","exception_id")
);
--> statement-breakpoint
create trigger append_only before update or delete or truncate on kept_gaps execute function refuse_change();
--> statement-breakpoint
create trigger append_only before update or delete or truncate on kept_exceptions execute function refuse_change();
--> statement-breakpoint

-- The packs of the months that are closed already are fixed as they read now.
insert into kept_gaps
  select month, seen.reconciliation_id, gap_id, coalesce(seen.signed, json_build_object(
    'externalId', g.external_id, 'kind', g.kind, 'cause', g.cause, 'amount', g.amount::text, 'currency', g.currency,
    'ours', g.sides -> 'ours', 'official', g.sides -> 'official',
    'resolution', e.resolution, 'closedBecause', e.closed_because, 'closedAt', e.closed_at,
    'closedBy', (select email from users where users.id = e.closed_by),
    'evidence', (
      select json_agg(json_build_object('text', event.evidence, 'fileId', event.file_id) order by event.id)
      from exception_events event where event.exception_id = e.id and num_nonnulls(event.evidence, event.file_id) > 0
    )
  ))
  from closings cross join json_each(closings.reconciliations) kept
  join reconciliations runs on runs.id = kept.key::uuid and runs.signed_report ->> 'json' is distinct from kept.value ->> 'json'
  join reconciliation_gaps seen on seen.reconciliation_id = runs.id
  join gaps g on g.id = gap_id
  join exceptions e on e.key = 'gap:' || g.id;
--> statement-breakpoint
insert into kept_exceptions
  select month, e.id, e.kind, e.cause, e.currency, e.amount
  from closings cross join company join exceptions e on exists (
    select from exception_events event where event.exception_id = e.id and event.type = 'closed'
      and event.at between ((month || '-01')::timestamp at time zone company.time_zone) and closings.closed_at);
--> statement-breakpoint

CREATE TABLE "app_credits" (
	"api_key_id" uuid NOT NULL,
	"currency" text NOT NULL,
	"count" integer NOT NULL,
	"amount" numeric(30, 6) NOT NULL,
	"reported" numeric(30, 6) NOT NULL,
	"reported_at" timestamp with time zone,
	CONSTRAINT "app_credits_api_key_id_currency_pk" PRIMARY KEY("api_key_id","currency")
);
--> statement-breakpoint
create function count_app_credit() returns trigger language plpgsql as $$
begin
  insert into app_credits (api_key_id, currency, count, amount, reported)
  select api_keys.id, wallets.currency, 1, new.amount, 0 from api_keys, wallets
  where api_keys.id = new.api_key_id and api_keys.role = 'app' and wallets.id = new.wallet_id and wallets.mode = 'live'
  on conflict (api_key_id, currency) do update set count = app_credits.count + 1, amount = app_credits.amount + new.amount;
  return null;
end $$;
--> statement-breakpoint
create trigger counted after insert on wallet_entries
  for each row when (new.kind = 'credit' and new.api_key_id is not null) execute function count_app_credit();

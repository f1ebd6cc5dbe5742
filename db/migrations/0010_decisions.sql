CREATE TABLE "decisions" (
	"id" uuid PRIMARY KEY NOT NULL,
	"kind" text NOT NULL,
	"mode" text,
	"currency" text NOT NULL,
	"amount" numeric(30, 6),
	"standing" numeric(30, 6) NOT NULL,
	"revision" integer NOT NULL,
	"source_id" integer,
	"payment_id" uuid,
	"invoice_id" uuid,
	"wallet_id" uuid,
	"exception_id" uuid,
	"exception_kind" text,
	"account" text,
	"side" text,
	"follows" boolean DEFAULT false NOT NULL,
	"external_id" text collate "C",
	"parts" json,
	"official" numeric(30, 6),
	"transfer_key" text collate "C",
	"effective_at" timestamp with time zone NOT NULL,
	"reason" text NOT NULL,
	"evidence" text,
	"file_id" uuid,
	"proposal_id" uuid,
	"decided_by" uuid,
	"decided_at" timestamp with time zone NOT NULL,
	"reversed_by" uuid,
	"reversed_at" timestamp with time zone,
	"reversed_because" text,
	"reversal_id" uuid,
	"unchecked" boolean DEFAULT false NOT NULL,
	CONSTRAINT "decisions_kind" CHECK ("decisions"."kind" in ('match', 'credit', 'grant', 'adjustment', 'write_off', 'acceptance')),
	CONSTRAINT "decisions_standing_within_amount" CHECK ("decisions"."standing" between 0 and coalesce("decisions"."amount", "decisions"."standing")),
	CONSTRAINT "decisions_reversed_have_no_effect" CHECK ("decisions"."reversed_at" is null or "decisions"."standing" = 0)
);
--> statement-breakpoint
ALTER TABLE "decisions" ADD CONSTRAINT "decisions_exception_id_exceptions_id_fk" FOREIGN KEY ("exception_id") REFERENCES "public"."exceptions"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "decisions" ADD CONSTRAINT "decisions_file_id_files_id_fk" FOREIGN KEY ("file_id") REFERENCES "public"."files"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "decisions" ADD CONSTRAINT "decisions_decided_by_users_id_fk" FOREIGN KEY ("decided_by") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "decisions" ADD CONSTRAINT "decisions_reversed_by_users_id_fk" FOREIGN KEY ("reversed_by") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "decisions_by_payment" ON "decisions" USING btree ("payment_id") WHERE "decisions"."payment_id" is not null;--> statement-breakpoint
CREATE INDEX "decisions_by_invoice" ON "decisions" USING btree ("invoice_id") WHERE "decisions"."invoice_id" is not null;--> statement-breakpoint
CREATE INDEX "decisions_by_wallet" ON "decisions" USING btree ("wallet_id") WHERE "decisions"."wallet_id" is not null;--> statement-breakpoint
CREATE INDEX "decisions_by_exception" ON "decisions" USING btree ("exception_id") WHERE "decisions"."exception_id" is not null;--> statement-breakpoint
CREATE INDEX "decisions_by_external_id" ON "decisions" USING btree ("external_id") WHERE "decisions"."external_id" is not null;--> statement-breakpoint
CREATE INDEX "decisions_unchecked" ON "decisions" USING btree ("id") WHERE "decisions"."unchecked";--> statement-breakpoint
ALTER TABLE "invoices" DROP CONSTRAINT "invoices_status";--> statement-breakpoint
ALTER TABLE "invoices" DROP CONSTRAINT "invoices_amounts";--> statement-breakpoint
ALTER TABLE "invoices" ADD COLUMN "kept" numeric(30, 6) DEFAULT 0 NOT NULL;--> statement-breakpoint
ALTER TABLE "invoices" ALTER COLUMN "kept" DROP DEFAULT;--> statement-breakpoint
ALTER TABLE "invoices" ADD CONSTRAINT "invoices_status" CHECK ("invoices"."status" in ('open', 'partly_paid', 'paid', 'overpaid', 'written_off', 'canceled'));--> statement-breakpoint
ALTER TABLE "invoices" ADD CONSTRAINT "invoices_amounts" CHECK ("invoices"."amount" > 0 and "invoices"."paid" >= 0 and least("invoices"."written_off", "invoices"."kept") >= 0);--> statement-breakpoint

create trigger never_removed before delete or truncate on decisions execute function refuse_change();
create trigger as_decided before update of kind, amount, reason, decided_by on decisions execute function refuse_change();

create function lapse_acceptance() returns trigger language plpgsql as $$
begin
  update decisions set standing = 0 where exception_id = new.id and kind = 'acceptance' and standing > 0;
  return null;
end $$;

create trigger lapse_acceptance after update of status, cause_gone on exceptions
  for each row when (old.resolution in ('dismissed', 'accepted', 'resolved') and (new.status = 'open' or new.cause_gone))
  execute function lapse_acceptance();

-- What people decided under 0.1.0 becomes decisions. No money moves: the next start compares the unchecked ones with
-- the evidence, and raises those that do not fit.
create function pg_temp.id_at(at timestamptz) returns uuid language sql
  return (lpad(to_hex((extract(epoch from at) * 1000)::bigint), 12, '0') || '7'
    || substr(replace(gen_random_uuid()::text, '-', ''), 14))::uuid;

insert into decisions (id, kind, mode, currency, amount, standing, revision, source_id, payment_id, invoice_id,
  exception_id, exception_kind, account, side, transfer_key, effective_at, reason, evidence, file_id, proposal_id,
  decided_by, decided_at, unchecked)
select t.id, t.kind, t.mode, t.currency, t.amount, t.amount, 1, t.source_id, t.payment_id, t.invoice_id,
  e.id, e.kind, case when t.reversal then t.debit else t.credit end, case when t.reversal then 'debit' else 'credit' end,
  t.key, coalesce(t.belongs_at, t.effective_at), p.reason, p.evidence, p.file_id, p.id, p.proposed_by, t.recorded_at, true
from transfers t
join proposals p on p.id::text = split_part(t.key, ':', 2)
join exceptions e on e.id::text = split_part(t.key, ':', 3)
where t.kind in ('adjustment', 'write_off') and t.key like 'proposal:%';

create temporary table carried_out on commit drop as
  select * from proposals where status in ('approved', 'unreviewed') and kind in ('invoice_match', 'wallet_credit');

insert into decisions (id, kind, mode, currency, amount, standing, revision, wallet_id, effective_at, reason, evidence,
  file_id, proposal_id, decided_by, decided_at)
select entry.id, 'grant', w.mode, w.currency, entry.amount, entry.amount, 0, w.id, entry.at, p.reason, p.evidence,
  p.file_id, p.id, p.proposed_by, entry.at
from carried_out p
join wallets w on p.link = '/wallets/' || w.id
join wallet_entries entry on entry.wallet_id = w.id and entry.idempotency_key = substr(p.subject, length('wallet_credit:' || w.id) + 2)
where p.kind = 'wallet_credit' and entry.kind = 'credit';

insert into decisions (id, kind, mode, currency, amount, standing, revision, source_id, payment_id, invoice_id, wallet_id,
  exception_id, exception_kind, effective_at, reason, evidence, file_id, decided_by, decided_at)
select pg_temp.id_at(e.closed_at), 'acceptance', coalesce(s.mode, g.mode), e.currency, e.amount,
  case when e.cause_gone then 0 else e.amount end, 0, e.source_id, e.payment_id, e.invoice_id, e.wallet_id,
  e.id, e.kind, e.closed_at, e.closed_because, closure.evidence, closure.file_id, e.closed_by, e.closed_at
from exceptions e
join exception_groups g on g.id = e.group_id
left join sources s on s.id = e.source_id
left join lateral (
  select evidence, file_id from exception_events where exception_id = e.id and type = 'closed' order by id desc limit 1
) closure on true
where e.closed_by is not null and e.amount > 0
  and (e.resolution in ('dismissed', 'accepted', 'resolved') or e.kind = 'wallet_not_credited')
  and e.kind not in ('message_undelivered', 'top_up_declined', 'top_up_capped', 'wallet_suspended', 'approval_waiting', 'source_rejecting');

-- A link to an invoice that the reference did not make is a match. One that a merge undid is kept as reversed.
insert into decisions (id, kind, mode, currency, amount, standing, revision, source_id, payment_id, invoice_id,
  effective_at, reason, evidence, file_id, proposal_id, decided_by, decided_at, reversed_at, reversed_because, unchecked)
select pg_temp.id_at(at), 'match', i.mode, i.currency, case when lost then p.received - p.refunded - p.disputed end,
  case when lost then 0 else p.allocated end, 0, p.source_id, p.id, i.id,
  at, coalesce(made.reason, 'It was matched before the upgrade.'), made.evidence, made.file_id, made.id, made.proposed_by, at,
  case when lost then p.updated_at end, case when lost then 'A merge of two records of the payment undid it.' end, lost
from (
  select id as payment_id, external_id, invoice_id, false as lost from payments where invoice_id is not null and wallet_id is null
  union
  select survivor.id, twin.external_id, t.invoice_id, true
  from payments twin
  join payments survivor on survivor.id = twin.merged_into
  join transfers t on t.payment_id = twin.id and t.kind = 'invoice_allocation' and not t.reversal and t.notification_id is null
  join invoices owed on owed.id = t.invoice_id and owed.status in ('open', 'partly_paid')
  where survivor.allocated = 0 and survivor.received > survivor.refunded + survivor.disputed
) link
join payments p on p.id = link.payment_id
join invoices i on i.id = link.invoice_id and i.status <> 'canceled' and i.reference is distinct from p.reference
left join (
  select distinct on (link, split_part(summary, ' ', 3)) *, split_part(summary, ' ', 3) as external_id
  from carried_out where kind = 'invoice_match' order by link, split_part(summary, ' ', 3), decided_at desc
) made on made.link = '/invoices/' || i.id and made.external_id = link.external_id
cross join lateral (select coalesce(made.decided_at, p.updated_at)) moment(at);

-- A payment stayed in the first wallet that it credited. Where its facts would now put it elsewhere, a credit holds it.
insert into decisions (id, kind, mode, currency, standing, revision, source_id, payment_id, wallet_id, effective_at,
  reason, decided_at, unchecked)
select pg_temp.id_at(p.updated_at), 'credit', w.mode, w.currency, p.allocated, 0, p.source_id, p.id, w.id, p.updated_at,
  'It was credited to this wallet before the upgrade.', p.updated_at,
  p.allocated > 0 and (not named or exists (
    select from decisions granted where granted.kind = 'grant' and granted.wallet_id = w.id and closed is not null
      and granted.decided_at >= coalesce(p.paid_at, p.created_at)))
from payments p
join wallets w on w.id = p.wallet_id and w.currency = p.currency
left join top_ups t on t.id::text = lower(p.top_up_key)
cross join lateral (
  select coalesce(p.wallet_reference in (w.reference, w.id::text) and t.id is null, false),
    (select min(decided_at) from decisions where payment_id = p.id and exception_kind = 'wallet_not_credited' and kind = 'acceptance')
) facts(named, closed)
where p.merged_into is null and t.payment_id is distinct from p.id and (not named or closed is not null);

drop function pg_temp.id_at;

update invoices set status = 'written_off', paid_at = null where status = 'paid' and written_off > 0;
-- One that was refunded after its due date is overdue.
update invoices set due_checked = false where due_checked and not short and status in ('open', 'partly_paid');

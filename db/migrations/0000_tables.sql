CREATE TABLE "alerts" (
	"group_id" uuid NOT NULL,
	"owner_id" uuid NOT NULL,
	"stage" text NOT NULL,
	"count" integer NOT NULL,
	"told_at" timestamp with time zone NOT NULL,
	"times_told" integer NOT NULL,
	"admins_told" boolean NOT NULL,
	CONSTRAINT "alerts_group_id_owner_id_pk" PRIMARY KEY("group_id","owner_id"),
	CONSTRAINT "alerts_stage" CHECK ("alerts"."stage" in ('assigned', 'urgent', 'overdue'))
);
--> statement-breakpoint
CREATE TABLE "source_watches" (
	"source_id" integer PRIMARY KEY NOT NULL,
	"heard_at" timestamp with time zone,
	"checked_at" timestamp with time zone,
	"quiet_hours" integer
);
--> statement-breakpoint
CREATE TABLE "watch" (
	"id" boolean PRIMARY KEY DEFAULT true NOT NULL,
	"worker_seen_at" timestamp with time zone,
	"watched_since" timestamp with time zone,
	"worker_minutes" integer DEFAULT 2 NOT NULL,
	"backlog_minutes" integer DEFAULT 5 NOT NULL,
	CONSTRAINT "watch_one_row" CHECK ("watch"."id")
);
--> statement-breakpoint
CREATE TABLE "proposals" (
	"id" uuid PRIMARY KEY NOT NULL,
	"kind" text NOT NULL,
	"input" text,
	"subject" text,
	"summary" text NOT NULL,
	"details" json NOT NULL,
	"link" text,
	"exception_id" uuid,
	"effect" json NOT NULL,
	"reason" text NOT NULL,
	"evidence" text,
	"file_id" uuid,
	"status" text NOT NULL,
	"proposed_by" uuid NOT NULL,
	"proposed_at" timestamp with time zone NOT NULL,
	"decided_by" uuid,
	"decided_at" timestamp with time zone,
	"decided_because" text,
	CONSTRAINT "proposals_status" CHECK ("proposals"."status" in ('pending', 'approved', 'unreviewed', 'declined', 'withdrawn')),
	CONSTRAINT "proposals_second_person" CHECK ("proposals"."status" <> 'approved' or coalesce("proposals"."decided_by" <> "proposals"."proposed_by", false))
);
--> statement-breakpoint
CREATE TABLE "backups" (
	"id" uuid PRIMARY KEY NOT NULL,
	"taken_at" timestamp with time zone NOT NULL,
	"key_hash" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "company" (
	"id" boolean PRIMARY KEY DEFAULT true NOT NULL,
	"name" text DEFAULT '' NOT NULL,
	"time_zone" text DEFAULT 'UTC' NOT NULL,
	"key_check" "bytea",
	"closed_until" timestamp with time zone,
	"top_ups_stopped" boolean DEFAULT false NOT NULL,
	"outbox_paused" boolean DEFAULT false NOT NULL,
	CONSTRAINT "company_one_row" CHECK ("company"."id")
);
--> statement-breakpoint
CREATE TABLE "closure_totals" (
	"bucket" timestamp with time zone NOT NULL,
	"kind" text NOT NULL,
	"owner_id" uuid NOT NULL,
	"resolution" text NOT NULL,
	"count" integer NOT NULL,
	"late" integer NOT NULL,
	"seconds_open" bigint NOT NULL,
	"folded" boolean DEFAULT false NOT NULL
);
--> statement-breakpoint
CREATE TABLE "exception_events" (
	"exception_id" uuid NOT NULL,
	"id" uuid NOT NULL,
	"at" timestamp with time zone NOT NULL,
	"type" text NOT NULL,
	"user_id" uuid,
	"note" text,
	"owner_id" uuid,
	"severity" text,
	"until" timestamp with time zone,
	"resolution" text,
	"evidence" text,
	"file_id" uuid,
	"proposal_id" uuid,
	CONSTRAINT "exception_events_exception_id_id_pk" PRIMARY KEY("exception_id","id"),
	CONSTRAINT "exception_events_closure_has_evidence" CHECK ("exception_events"."type" <> 'closed' or "exception_events"."user_id" is null
        or ("exception_events"."note" is not null and num_nonnulls("exception_events"."evidence", "exception_events"."file_id") > 0))
);
--> statement-breakpoint
CREATE TABLE "exception_groups" (
	"id" uuid PRIMARY KEY NOT NULL,
	"kind" text NOT NULL,
	"source_id" integer,
	"mode" text,
	"fault" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "exception_totals" (
	"group_id" uuid NOT NULL,
	"owner_id" uuid NOT NULL,
	"severity" text NOT NULL,
	"due_at" timestamp with time zone NOT NULL,
	"snoozed_until" timestamp with time zone,
	"bucket" timestamp with time zone NOT NULL,
	"currency" text,
	"count" integer NOT NULL,
	"amount" numeric(30, 6) NOT NULL,
	"first_at" timestamp with time zone NOT NULL,
	"last_at" timestamp with time zone NOT NULL,
	"folded" boolean DEFAULT false NOT NULL
);
--> statement-breakpoint
CREATE TABLE "exceptions" (
	"id" uuid PRIMARY KEY NOT NULL,
	"key" text collate "C" NOT NULL,
	"group_id" uuid NOT NULL,
	"kind" text NOT NULL,
	"cause" text NOT NULL,
	"status" text NOT NULL,
	"severity" text NOT NULL,
	"owner_id" uuid NOT NULL,
	"source_id" integer,
	"notification_id" uuid,
	"payment_id" uuid,
	"invoice_id" uuid,
	"wallet_id" uuid,
	"link" text,
	"amount" numeric(30, 6),
	"currency" text,
	"raised_at" timestamp with time zone NOT NULL,
	"due_at" timestamp with time zone NOT NULL,
	"snoozed_until" timestamp with time zone,
	"reopenings" integer DEFAULT 0 NOT NULL,
	"closed_at" timestamp with time zone,
	"closed_by" uuid,
	"resolution" text,
	"closed_because" text,
	"cause_gone" boolean DEFAULT false NOT NULL,
	"shares_payment" boolean DEFAULT false NOT NULL,
	CONSTRAINT "exceptions_key_unique" UNIQUE("key"),
	CONSTRAINT "exceptions_severity" CHECK ("exceptions"."severity" in ('low', 'normal', 'urgent')),
	CONSTRAINT "exceptions_closed_with_a_reason" CHECK (num_nonnulls("exceptions"."closed_at", "exceptions"."resolution", "exceptions"."closed_because")
          = case "exceptions"."status" when 'closed' then 3 when 'open' then 0 else -1 end)
);
--> statement-breakpoint
CREATE TABLE "file_chunks" (
	"file_id" uuid NOT NULL,
	"number" integer NOT NULL,
	"content" "bytea" NOT NULL,
	CONSTRAINT "file_chunks_file_id_number_pk" PRIMARY KEY("file_id","number")
);
--> statement-breakpoint
CREATE TABLE "files" (
	"id" uuid PRIMARY KEY NOT NULL,
	"name" text NOT NULL,
	"size" bigint NOT NULL,
	"sha256" text NOT NULL,
	"user_id" uuid NOT NULL,
	"created_at" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "attempts" (
	"notification_id" uuid NOT NULL,
	"number" integer NOT NULL,
	"at" timestamp with time zone NOT NULL,
	"outcome" text NOT NULL,
	"note" text,
	"mapping_version" integer,
	CONSTRAINT "attempts_notification_id_number_pk" PRIMARY KEY("notification_id","number")
);
--> statement-breakpoint
CREATE TABLE "corrections" (
	"id" uuid PRIMARY KEY NOT NULL,
	"notification_id" uuid NOT NULL,
	"at" timestamp with time zone NOT NULL,
	"user_id" uuid NOT NULL,
	"reason" text NOT NULL,
	"body" "bytea"
);
--> statement-breakpoint
CREATE TABLE "inbox_totals" (
	"source_id" integer NOT NULL,
	"bucket" timestamp with time zone NOT NULL,
	"type" text collate "C" NOT NULL,
	"state" text collate "C" NOT NULL,
	"count" integer NOT NULL,
	"folded" boolean DEFAULT false NOT NULL
);
--> statement-breakpoint
CREATE TABLE "notifications" (
	"id" uuid PRIMARY KEY NOT NULL,
	"source_id" integer NOT NULL,
	"external_id" text collate "C" NOT NULL,
	"type" text collate "C" NOT NULL,
	"origin" text NOT NULL,
	"fingerprint" text NOT NULL,
	"body_bytes" integer NOT NULL,
	"received_at" timestamp with time zone NOT NULL,
	"sent_at" timestamp with time zone,
	"state" text collate "C" NOT NULL,
	"due_at" timestamp with time zone,
	"background" boolean DEFAULT false NOT NULL,
	"lease_id" uuid,
	"lease_until" timestamp with time zone,
	"tries" integer DEFAULT 0 NOT NULL,
	"attempts" integer DEFAULT 0 NOT NULL,
	"processed_at" timestamp with time zone,
	"applied_at" timestamp with time zone,
	"awaits_payment" boolean DEFAULT false NOT NULL,
	"facts" json,
	"payment_id" uuid,
	"correction_id" uuid,
	"owner_id" uuid,
	CONSTRAINT "notifications_delivery_identity" UNIQUE("external_id","source_id"),
	CONSTRAINT "notifications_state" CHECK ("notifications"."state" in ('queued', 'retrying', 'waiting', 'applied', 'unchanged', 'ignored', 'exception')),
	CONSTRAINT "notifications_due_until_finished" CHECK (("notifications"."state" in ('queued', 'retrying', 'waiting')) = ("notifications"."due_at" is not null))
);
--> statement-breakpoint
CREATE TABLE "receipts" (
	"notification_id" uuid NOT NULL,
	"id" uuid NOT NULL,
	"source_id" integer NOT NULL,
	"kind" text NOT NULL,
	"received_at" timestamp with time zone NOT NULL,
	"sent_at" timestamp with time zone,
	"headers" text,
	"body" "bytea",
	CONSTRAINT "receipts_notification_id_id_pk" PRIMARY KEY("notification_id","id")
);
--> statement-breakpoint
CREATE TABLE "replays" (
	"notification_id" uuid NOT NULL,
	"after_attempt" integer NOT NULL,
	"id" uuid NOT NULL,
	"at" timestamp with time zone NOT NULL,
	"user_id" uuid NOT NULL,
	"owner_id" uuid NOT NULL,
	"reason" text NOT NULL,
	"bulk_replay_id" uuid,
	CONSTRAINT "replays_notification_id_id_pk" PRIMARY KEY("notification_id","id")
);
--> statement-breakpoint
CREATE TABLE "invoices" (
	"id" uuid PRIMARY KEY NOT NULL,
	"reference" text collate "C" NOT NULL,
	"mode" text NOT NULL,
	"description" text,
	"currency" text NOT NULL,
	"amount" numeric(30, 6) NOT NULL,
	"paid" numeric(30, 6) NOT NULL,
	"written_off" numeric(30, 6) NOT NULL,
	"status" text NOT NULL,
	"due_at" timestamp with time zone,
	"due_checked" boolean DEFAULT false NOT NULL,
	"short" boolean DEFAULT false NOT NULL,
	"matching" boolean DEFAULT false NOT NULL,
	"source_id" integer,
	"owner_id" uuid NOT NULL,
	"revision" integer NOT NULL,
	"created_at" timestamp with time zone NOT NULL,
	"paid_at" timestamp with time zone,
	CONSTRAINT "invoices_mode" CHECK ("invoices"."mode" in ('live', 'test')),
	CONSTRAINT "invoices_status" CHECK ("invoices"."status" in ('open', 'partly_paid', 'paid', 'overpaid', 'canceled')),
	CONSTRAINT "invoices_amounts" CHECK ("invoices"."amount" > 0 and "invoices"."paid" >= 0 and "invoices"."written_off" >= 0)
);
--> statement-breakpoint
CREATE TABLE "ledger_totals" (
	"day" date NOT NULL,
	"mode" text NOT NULL,
	"source_id" integer,
	"kind" text NOT NULL,
	"reversal" boolean NOT NULL,
	"debit" text NOT NULL,
	"credit" text NOT NULL,
	"currency" text NOT NULL,
	"amount" numeric(30, 6) NOT NULL,
	"count" integer NOT NULL,
	"folded" boolean DEFAULT false NOT NULL
);
--> statement-breakpoint
CREATE TABLE "transfers" (
	"id" uuid PRIMARY KEY NOT NULL,
	"key" text collate "C" NOT NULL,
	"mode" text NOT NULL,
	"source_id" integer,
	"kind" text NOT NULL,
	"reversal" boolean NOT NULL,
	"debit" text NOT NULL,
	"credit" text NOT NULL,
	"currency" text NOT NULL,
	"amount" numeric(30, 6) NOT NULL,
	"effective_at" timestamp with time zone NOT NULL,
	"recorded_at" timestamp with time zone NOT NULL,
	"belongs_at" timestamp with time zone,
	"payment_id" uuid,
	"notification_id" uuid,
	"invoice_id" uuid,
	"wallet_id" uuid,
	"memo" text,
	CONSTRAINT "transfers_key_unique" UNIQUE("key"),
	CONSTRAINT "transfers_positive" CHECK ("transfers"."amount" > 0),
	CONSTRAINT "transfers_two_accounts" CHECK ("transfers"."debit" <> "transfers"."credit"),
	CONSTRAINT "transfers_mode" CHECK ("transfers"."mode" in ('live', 'test')),
	CONSTRAINT "transfers_name_their_source" CHECK ("transfers"."source_id" is not null or 'provider_balance' not in ("transfers"."debit", "transfers"."credit")),
	CONSTRAINT "transfers_name_their_wallet" CHECK ("transfers"."wallet_id" is not null or 'wallets' not in ("transfers"."debit", "transfers"."credit"))
);
--> statement-breakpoint
CREATE TABLE "mapping_versions" (
	"source_id" integer NOT NULL,
	"version" integer NOT NULL,
	"mapping" json NOT NULL,
	"saved_at" timestamp with time zone NOT NULL,
	"user_id" uuid,
	"reason" text,
	CONSTRAINT "mapping_versions_source_id_version_pk" PRIMARY KEY("source_id","version")
);
--> statement-breakpoint
CREATE TABLE "account_codes" (
	"account" text NOT NULL,
	"source_id" integer,
	"code" text NOT NULL,
	CONSTRAINT "account_codes_one_each" UNIQUE NULLS NOT DISTINCT("account","source_id")
);
--> statement-breakpoint
CREATE TABLE "closings" (
	"month" text PRIMARY KEY NOT NULL,
	"closed_at" timestamp with time zone NOT NULL,
	"closed_by" uuid NOT NULL,
	"sign_off" json NOT NULL,
	"reports" json NOT NULL,
	"reconciliations" json NOT NULL
);
--> statement-breakpoint
CREATE TABLE "provider_figures" (
	"id" uuid PRIMARY KEY NOT NULL,
	"source_id" integer NOT NULL,
	"day" date NOT NULL,
	"currency" text NOT NULL,
	"amount" numeric(30, 6) NOT NULL,
	"origin" text NOT NULL,
	"evidence" text,
	"file_id" uuid
);
--> statement-breakpoint
CREATE TABLE "backlog" (
	"seq" bigint PRIMARY KEY NOT NULL,
	"endpoint_id" uuid NOT NULL,
	"subject_id" uuid NOT NULL,
	"state" text DEFAULT 'queued' NOT NULL,
	"attempts" integer DEFAULT 0 NOT NULL,
	"ready" boolean DEFAULT true NOT NULL,
	"due_at" timestamp with time zone,
	"failed_at" timestamp with time zone,
	"hurried" boolean DEFAULT false NOT NULL,
	"urgent" boolean DEFAULT false NOT NULL,
	"acknowledged" boolean DEFAULT false NOT NULL,
	"owner_id" uuid,
	CONSTRAINT "backlog_state" CHECK ("backlog"."state" in ('queued', 'retrying', 'undelivered')),
	CONSTRAINT "backlog_ready_or_due" CHECK (not ("backlog"."ready" and "backlog"."due_at" is not null)),
	CONSTRAINT "backlog_undelivered_rests" CHECK ("backlog"."state" <> 'undelivered' or (not "backlog"."ready" and "backlog"."due_at" is null))
);
--> statement-breakpoint
CREATE TABLE "endpoint_hours" (
	"endpoint_id" uuid NOT NULL,
	"hour" timestamp with time zone NOT NULL,
	"acknowledged" integer NOT NULL,
	"failed" integer NOT NULL,
	"duration_ms" bigint NOT NULL,
	CONSTRAINT "endpoint_hours_endpoint_id_hour_pk" PRIMARY KEY("endpoint_id","hour")
);
--> statement-breakpoint
CREATE TABLE "endpoints" (
	"id" uuid PRIMARY KEY NOT NULL,
	"kind" text NOT NULL,
	"name" text NOT NULL,
	"url" text NOT NULL,
	"mode" text NOT NULL,
	"source_ids" integer[] DEFAULT '{}' NOT NULL,
	"types" text[] DEFAULT '{}' NOT NULL,
	"originals" boolean DEFAULT false NOT NULL,
	"ack" text DEFAULT 'exact' NOT NULL,
	"strict_order" boolean DEFAULT false NOT NULL,
	"paused" boolean DEFAULT false NOT NULL,
	"owner_id" uuid NOT NULL,
	"sealed_secret" "bytea" NOT NULL,
	"sealed_previous_secret" "bytea",
	"previous_secret_until" timestamp with time zone,
	"created_at" timestamp with time zone NOT NULL,
	"removed_at" timestamp with time zone,
	"lease_id" uuid,
	"lease_until" timestamp with time zone,
	"failures" integer DEFAULT 0 NOT NULL,
	"failing_since" timestamp with time zone,
	"last_failure" text,
	"rest_until" timestamp with time zone,
	CONSTRAINT "endpoints_kind" CHECK ("endpoints"."kind" in ('webhook', 'email', 'slack')),
	CONSTRAINT "endpoints_mode" CHECK ("endpoints"."mode" in ('live', 'test')),
	CONSTRAINT "endpoints_ack" CHECK ("endpoints"."ack" in ('exact', 'any_2xx'))
);
--> statement-breakpoint
CREATE TABLE "message_attempts" (
	"endpoint_id" uuid NOT NULL,
	"seq" bigint NOT NULL,
	"number" integer NOT NULL,
	"at" timestamp with time zone NOT NULL,
	"duration_ms" integer NOT NULL,
	"status" integer,
	"content_type" text,
	"reply" text,
	"failure" text,
	CONSTRAINT "message_attempts_endpoint_id_seq_number_pk" PRIMARY KEY("endpoint_id","seq","number")
);
--> statement-breakpoint
CREATE TABLE "message_replays" (
	"seq" bigint NOT NULL,
	"at" timestamp with time zone NOT NULL,
	"user_id" uuid NOT NULL,
	"reason" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "messages" (
	"endpoint_id" uuid NOT NULL,
	"seq" bigint GENERATED ALWAYS AS IDENTITY (sequence name "messages_seq_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 9223372036854775807 START WITH 1 CACHE 1),
	"id" text collate "C" NOT NULL,
	"type" text NOT NULL,
	"subject_id" uuid NOT NULL,
	"body" text,
	"created_at" timestamp with time zone NOT NULL,
	CONSTRAINT "messages_endpoint_id_seq_pk" PRIMARY KEY("endpoint_id","seq"),
	CONSTRAINT "messages_id_unique" UNIQUE("id")
);
--> statement-breakpoint
CREATE TABLE "payment_aliases" (
	"alias" text collate "C" NOT NULL,
	"source_id" integer NOT NULL,
	"payment_id" uuid NOT NULL,
	"shared" boolean NOT NULL,
	CONSTRAINT "payment_aliases_alias_source_id_payment_id_pk" PRIMARY KEY("alias","source_id","payment_id")
);
--> statement-breakpoint
CREATE TABLE "payments" (
	"id" uuid PRIMARY KEY NOT NULL,
	"source_id" integer NOT NULL,
	"external_id" text collate "C" NOT NULL,
	"status" text collate "C",
	"currency" text,
	"amount" numeric(30, 6) NOT NULL,
	"received" numeric(30, 6) NOT NULL,
	"refunded" numeric(30, 6) NOT NULL,
	"disputed" numeric(30, 6) NOT NULL,
	"fees" json,
	"reference" text collate "C",
	"email" text collate "C",
	"wallet_reference" text,
	"top_up_key" text,
	"allocated" numeric(30, 6) NOT NULL,
	"invoice_id" uuid,
	"wallet_id" uuid,
	"merged_into" uuid,
	"revision" integer NOT NULL,
	"created_at" timestamp with time zone NOT NULL,
	"paid_at" timestamp with time zone,
	"updated_at" timestamp with time zone NOT NULL,
	CONSTRAINT "payments_business_identity" UNIQUE("external_id","source_id"),
	CONSTRAINT "payments_status" CHECK ("payments"."status" in ('pending', 'failed', 'authorized', 'expired', 'canceled', 'paid')),
	CONSTRAINT "payments_not_negative" CHECK (least("payments"."received", "payments"."refunded", "payments"."disputed") >= 0),
	CONSTRAINT "payments_allocated_within_received" CHECK ("payments"."allocated" between 0 and greatest("payments"."received" - "payments"."refunded" - "payments"."disputed", 0))
);
--> statement-breakpoint
CREATE TABLE "api_keys" (
	"id" uuid PRIMARY KEY NOT NULL,
	"user_id" uuid NOT NULL,
	"name" text NOT NULL,
	"role" text NOT NULL,
	"hash" "bytea" NOT NULL,
	"ending" text,
	"created_at" timestamp with time zone NOT NULL,
	"last_used_at" timestamp with time zone,
	"revoked_at" timestamp with time zone,
	CONSTRAINT "api_keys_hash_unique" UNIQUE("hash"),
	CONSTRAINT "api_keys_role" CHECK ("api_keys"."role" in ('admin', 'finance', 'support', 'viewer', 'app'))
);
--> statement-breakpoint
CREATE TABLE "audit_log" (
	"id" uuid PRIMARY KEY NOT NULL,
	"at" timestamp with time zone NOT NULL,
	"user_id" uuid,
	"key_id" uuid,
	"by_app" boolean DEFAULT false NOT NULL,
	"action" text collate "C" NOT NULL,
	"subject" text collate "C",
	"reason" text,
	"details" text
);
--> statement-breakpoint
CREATE TABLE "credentials" (
	"id" uuid PRIMARY KEY NOT NULL,
	"user_id" uuid NOT NULL,
	"account_id" text NOT NULL,
	"provider_id" text NOT NULL,
	"password" text NOT NULL,
	"created_at" timestamp with time zone NOT NULL,
	"updated_at" timestamp with time zone NOT NULL,
	CONSTRAINT "credentials_userId_unique" UNIQUE("user_id")
);
--> statement-breakpoint
CREATE TABLE "join_links" (
	"hash" "bytea" PRIMARY KEY NOT NULL,
	"purpose" text NOT NULL,
	"user_id" uuid,
	"expires_at" timestamp with time zone NOT NULL,
	CONSTRAINT "join_links_name_a_user" CHECK ("join_links"."user_id" is not null or "join_links"."purpose" = 'set_up')
);
--> statement-breakpoint
CREATE TABLE "password_tries" (
	"name" text PRIMARY KEY NOT NULL,
	"count" integer NOT NULL,
	"until" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "sessions" (
	"id" uuid PRIMARY KEY NOT NULL,
	"user_id" uuid NOT NULL,
	"token" text NOT NULL,
	"expires_at" timestamp with time zone NOT NULL,
	"ip_address" text,
	"user_agent" text,
	"created_at" timestamp with time zone NOT NULL,
	"updated_at" timestamp with time zone NOT NULL,
	CONSTRAINT "sessions_token_unique" UNIQUE("token")
);
--> statement-breakpoint
CREATE TABLE "users" (
	"id" uuid PRIMARY KEY NOT NULL,
	"email" text NOT NULL,
	"name" text NOT NULL,
	"role" text NOT NULL,
	"email_verified" boolean DEFAULT false NOT NULL,
	"image" text,
	"created_at" timestamp with time zone NOT NULL,
	"updated_at" timestamp with time zone NOT NULL,
	"removed_at" timestamp with time zone,
	CONSTRAINT "users_email_unique" UNIQUE("email"),
	CONSTRAINT "users_role" CHECK ("users"."role" in ('admin', 'finance', 'support', 'viewer'))
);
--> statement-breakpoint
CREATE TABLE "intake_heartbeat" (
	"id" boolean PRIMARY KEY DEFAULT true NOT NULL,
	"at" timestamp with time zone NOT NULL,
	CONSTRAINT "intake_heartbeat_one_row" CHECK ("intake_heartbeat"."id")
);
--> statement-breakpoint
CREATE TABLE "outages" (
	"id" uuid PRIMARY KEY NOT NULL,
	"source_id" integer NOT NULL,
	"cause" text NOT NULL,
	"from" timestamp with time zone NOT NULL,
	"to" timestamp with time zone,
	"reconciliation_id" uuid,
	"followed_up" boolean DEFAULT false NOT NULL
);
--> statement-breakpoint
CREATE TABLE "reconciliation_bookings" (
	"id" uuid PRIMARY KEY NOT NULL,
	"reconciliation_id" uuid NOT NULL,
	"record" json NOT NULL,
	"released" boolean DEFAULT false NOT NULL
);
--> statement-breakpoint
CREATE TABLE "gaps" (
	"id" uuid PRIMARY KEY NOT NULL,
	"source_id" integer NOT NULL,
	"external_id" text collate "C" NOT NULL,
	"kind" text NOT NULL,
	"origin" text NOT NULL,
	"reconciliation_id" uuid NOT NULL,
	"missed" boolean NOT NULL,
	"at" timestamp with time zone NOT NULL,
	"cause" text NOT NULL,
	"currency" text NOT NULL,
	"amount" numeric(30, 6) NOT NULL,
	"official" json NOT NULL,
	"holds_record" boolean NOT NULL,
	"sides" json NOT NULL,
	"fix" json,
	"payment_id" uuid,
	"seen_revision" integer,
	"changed_at" timestamp with time zone NOT NULL,
	"open" boolean NOT NULL,
	"healed" boolean NOT NULL,
	"applied_at" timestamp with time zone,
	"notification_id" uuid,
	CONSTRAINT "gaps_raised_once" UNIQUE("external_id","source_id","kind"),
	CONSTRAINT "gaps_kind" CHECK ("gaps"."kind" in ('missing_here', 'missing_at_provider', 'currency_differs', 'status_differs', 'amount_differs', 'refund_differs', 'dispute_differs', 'fee_differs', 'listed_twice'))
);
--> statement-breakpoint
CREATE TABLE "payment_lookups" (
	"payment_id" uuid PRIMARY KEY NOT NULL,
	"tries" integer NOT NULL,
	"due_at" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "reconciliation_gaps" (
	"reconciliation_id" uuid NOT NULL,
	"gap_id" uuid NOT NULL,
	"signed" json,
	CONSTRAINT "reconciliation_gaps_reconciliation_id_gap_id_pk" PRIMARY KEY("reconciliation_id","gap_id")
);
--> statement-breakpoint
CREATE TABLE "reconciliation_settings" (
	"source_id" integer PRIMARY KEY NOT NULL,
	"daily" boolean DEFAULT true NOT NULL,
	"readers" json DEFAULT '[]'::json NOT NULL,
	"urgent_above" numeric(30, 6)
);
--> statement-breakpoint
CREATE TABLE "reconciliations" (
	"id" uuid PRIMARY KEY NOT NULL,
	"source_id" integer NOT NULL,
	"occasion" text NOT NULL,
	"from" timestamp with time zone NOT NULL,
	"to" timestamp with time zone NOT NULL,
	"file_id" uuid,
	"mapping" json,
	"requested_by" uuid,
	"created_at" timestamp with time zone NOT NULL,
	"status" text NOT NULL,
	"lease_id" uuid,
	"lease_until" timestamp with time zone,
	"tries" integer DEFAULT 0 NOT NULL,
	"progress" json,
	"error" text,
	"question" text,
	"as_of" timestamp with time zone,
	"finished_at" timestamp with time zone,
	"summary" json,
	"signed_at" timestamp with time zone,
	"signed_by" uuid,
	"signed_report" json,
	CONSTRAINT "reconciliations_status" CHECK ("reconciliations"."status" in ('running', 'done', 'failed')),
	CONSTRAINT "reconciliations_range" CHECK ("reconciliations"."from" < "reconciliations"."to"),
	CONSTRAINT "reconciliations_signed_when_done" CHECK ("reconciliations"."signed_at" is null or "reconciliations"."status" = 'done')
);
--> statement-breakpoint
CREATE TABLE "statement_mappings" (
	"source_id" integer NOT NULL,
	"signature" text NOT NULL,
	"mapping" json NOT NULL,
	CONSTRAINT "statement_mappings_source_id_signature_pk" PRIMARY KEY("source_id","signature")
);
--> statement-breakpoint
CREATE TABLE "rejection_totals" (
	"source_id" integer NOT NULL,
	"hour" timestamp with time zone NOT NULL,
	"count" integer NOT NULL,
	"dropped" integer NOT NULL,
	CONSTRAINT "rejection_totals_source_id_hour_pk" PRIMARY KEY("source_id","hour")
);
--> statement-breakpoint
CREATE TABLE "rejections" (
	"id" uuid PRIMARY KEY NOT NULL,
	"source_id" integer NOT NULL,
	"digest" text NOT NULL,
	"external_id" text,
	"type" text,
	"first_received_at" timestamp with time zone NOT NULL,
	"received_at" timestamp with time zone NOT NULL,
	"tries" integer NOT NULL,
	"cause" text NOT NULL,
	"fault" text NOT NULL,
	"size" integer NOT NULL,
	"sealed_headers" "bytea" NOT NULL,
	"body" "bytea" NOT NULL,
	CONSTRAINT "rejections_one_per_request" UNIQUE("source_id","digest")
);
--> statement-breakpoint
CREATE TABLE "bulk_replay_items" (
	"bulk_replay_id" uuid NOT NULL,
	"notification_id" uuid NOT NULL,
	"result" text NOT NULL,
	"note" text,
	CONSTRAINT "bulk_replay_items_bulk_replay_id_notification_id_pk" PRIMARY KEY("bulk_replay_id","notification_id")
);
--> statement-breakpoint
CREATE TABLE "bulk_replays" (
	"id" uuid PRIMARY KEY NOT NULL,
	"user_id" uuid NOT NULL,
	"owner_id" uuid NOT NULL,
	"reason" text NOT NULL,
	"scope" text NOT NULL,
	"status" text NOT NULL,
	"total" integer NOT NULL,
	"counts" json NOT NULL,
	"started_at" timestamp with time zone NOT NULL,
	"finished_at" timestamp with time zone
);
--> statement-breakpoint
CREATE TABLE "bodies_to_drop" (
	"notification_id" uuid PRIMARY KEY NOT NULL,
	"erasure_id" uuid
);
--> statement-breakpoint
CREATE TABLE "erasures" (
	"id" uuid PRIMARY KEY NOT NULL,
	"user_id" uuid NOT NULL,
	"reason" text NOT NULL,
	"requested_at" timestamp with time zone NOT NULL,
	"sealed_email" "bytea",
	"searched_through" uuid NOT NULL,
	"erased" integer DEFAULT 0 NOT NULL
);
--> statement-breakpoint
CREATE TABLE "retention_policies" (
	"source_id" integer PRIMARY KEY NOT NULL,
	"days" integer NOT NULL,
	"swept_before" uuid NOT NULL,
	CONSTRAINT "retention_policies_days" CHECK ("retention_policies"."days" > 0)
);
--> statement-breakpoint
CREATE TABLE "sources" (
	"id" integer PRIMARY KEY GENERATED ALWAYS AS IDENTITY (sequence name "sources_id_seq" INCREMENT BY 1 MINVALUE 1 MAXVALUE 2147483647 START WITH 1 CACHE 1),
	"slug" text NOT NULL,
	"name" text NOT NULL,
	"provider" text NOT NULL,
	"mode" text NOT NULL,
	"settings" jsonb NOT NULL,
	"sealed_secret" "bytea" NOT NULL,
	"sealed_previous_secret" "bytea",
	"previous_secret_until" timestamp with time zone,
	"api_base_url" text,
	"api_point_id" text,
	"sealed_api_key" "bytea",
	"support_owner_id" uuid NOT NULL,
	"finance_owner_id" uuid NOT NULL,
	"books_start_at" timestamp with time zone,
	"created_at" timestamp with time zone NOT NULL,
	CONSTRAINT "sources_slug_unique" UNIQUE("slug"),
	CONSTRAINT "sources_mode" CHECK ("sources"."mode" in ('live', 'test'))
);
--> statement-breakpoint
CREATE TABLE "verifications" (
	"id" uuid PRIMARY KEY NOT NULL,
	"started_at" timestamp with time zone NOT NULL,
	"finished_at" timestamp with time zone,
	"steps" integer NOT NULL,
	"cursor" text,
	"results" json NOT NULL
);
--> statement-breakpoint
CREATE TABLE "top_up_steps" (
	"id" uuid PRIMARY KEY NOT NULL,
	"top_up_key" uuid NOT NULL,
	"at" timestamp with time zone NOT NULL,
	"kind" text NOT NULL,
	"detail" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "top_ups" (
	"id" uuid PRIMARY KEY NOT NULL,
	"wallet_id" uuid NOT NULL,
	"source_id" integer NOT NULL,
	"simulated" boolean NOT NULL,
	"status" text NOT NULL,
	"amount" numeric(30, 6) NOT NULL,
	"currency" text NOT NULL,
	"customer" text NOT NULL,
	"payment_method" text NOT NULL,
	"parameters" json NOT NULL,
	"cause" text NOT NULL,
	"entry_sequence" bigint,
	"refused_amount" numeric(30, 6),
	"available" numeric(30, 6) NOT NULL,
	"upcoming" numeric(30, 6) NOT NULL,
	"floor" numeric(30, 6) NOT NULL,
	"target" numeric(30, 6) NOT NULL,
	"sends" integer NOT NULL,
	"tries" integer NOT NULL,
	"next_try_at" timestamp with time zone,
	"alarm" text,
	"external_id" text,
	"payment_id" uuid,
	"failing" boolean NOT NULL,
	"decline_code" text,
	"decline_reason" text,
	"credited" numeric(30, 6),
	"opened_at" timestamp with time zone NOT NULL,
	"closed_at" timestamp with time zone,
	CONSTRAINT "top_ups_status" CHECK ("top_ups"."status" in ('pending', 'verified', 'settled', 'declined')),
	CONSTRAINT "top_ups_positive" CHECK ("top_ups"."amount" > 0),
	CONSTRAINT "top_ups_due_while_open" CHECK (("top_ups"."status" in ('pending', 'verified')) = ("top_ups"."next_try_at" is not null)),
	CONSTRAINT "top_ups_settled_is_credited" CHECK ("top_ups"."status" <> 'settled' or "top_ups"."credited" is not null),
	CONSTRAINT "top_ups_credit_has_payment" CHECK ("top_ups"."credited" is null or "top_ups"."payment_id" is not null)
);
--> statement-breakpoint
CREATE TABLE "holds" (
	"id" uuid PRIMARY KEY NOT NULL,
	"wallet_id" uuid NOT NULL,
	"status" text NOT NULL,
	"amount" numeric(30, 6) NOT NULL,
	"captured" numeric(30, 6) NOT NULL,
	"reason" text,
	"usage_reference" text collate "C",
	"created_at" timestamp with time zone NOT NULL,
	"expires_at" timestamp with time zone NOT NULL,
	CONSTRAINT "holds_status" CHECK ("holds"."status" in ('open', 'captured', 'released', 'expired')),
	CONSTRAINT "holds_captured_within_amount" CHECK ("holds"."amount" > 0 and "holds"."captured" between 0 and "holds"."amount")
);
--> statement-breakpoint
CREATE TABLE "recurring_charges" (
	"id" uuid PRIMARY KEY NOT NULL,
	"wallet_id" uuid NOT NULL,
	"reference" text collate "C" NOT NULL,
	"amount" numeric(30, 6) NOT NULL,
	"day_of_month" smallint NOT NULL,
	"next_due_on" date NOT NULL,
	"ended_on" date,
	CONSTRAINT "recurring_charges_positive" CHECK ("recurring_charges"."amount" > 0),
	CONSTRAINT "recurring_charges_day" CHECK ("recurring_charges"."day_of_month" between 1 and 31)
);
--> statement-breakpoint
CREATE TABLE "wallet_entries" (
	"wallet_id" uuid NOT NULL,
	"sequence" bigint NOT NULL,
	"id" uuid NOT NULL,
	"at" timestamp with time zone NOT NULL,
	"kind" text NOT NULL,
	"amount" numeric(30, 6) NOT NULL,
	"held_change" numeric(30, 6) NOT NULL,
	"balance" numeric(30, 6) NOT NULL,
	"held" numeric(30, 6) NOT NULL,
	"crossed_floor" boolean NOT NULL,
	"idempotency_key" text collate "C",
	"fingerprint" text,
	"reason" text,
	"usage_reference" text collate "C",
	"hold_id" uuid,
	"top_up_key" uuid,
	"payment_id" uuid,
	"user_id" uuid,
	"api_key_id" uuid,
	CONSTRAINT "wallet_entries_wallet_id_sequence_pk" PRIMARY KEY("wallet_id","sequence"),
	CONSTRAINT "wallet_entries_kind" CHECK ("wallet_entries"."kind" in ('opening_balance', 'credit', 'payment', 'top_up', 'take_back', 'debit', 'recurring_charge', 'hold', 'capture', 'release', 'expiry')),
	CONSTRAINT "wallet_entries_never_overdraw" CHECK (not "wallet_entries"."kind" in ('debit', 'hold', 'recurring_charge') or "wallet_entries"."balance" >= "wallet_entries"."held"),
	CONSTRAINT "wallet_entries_capture_within_hold" CHECK ("wallet_entries"."kind" <> 'capture' or "wallet_entries"."amount" >= "wallet_entries"."held_change")
);
--> statement-breakpoint
CREATE TABLE "wallets" (
	"id" uuid PRIMARY KEY NOT NULL,
	"reference" text collate "C" NOT NULL,
	"mode" text NOT NULL,
	"currency" text NOT NULL,
	"balance" numeric(30, 6) NOT NULL,
	"held" numeric(30, 6) NOT NULL,
	"last_sequence" bigint NOT NULL,
	"last_entry_at" timestamp with time zone NOT NULL,
	"revision" integer NOT NULL,
	"created_at" timestamp with time zone NOT NULL,
	"imported" boolean NOT NULL,
	"floor" numeric(30, 6),
	"target" numeric(30, 6),
	"top_ups_on" boolean NOT NULL,
	"source_id" integer,
	"simulated" boolean NOT NULL,
	"customer" text,
	"payment_method" text,
	"daily_cap" numeric(30, 6),
	"monthly_cap" numeric(30, 6),
	"open_top_up_key" uuid,
	"paused_because" text,
	"resume_at" timestamp with time zone,
	"declines_in_a_row" integer NOT NULL,
	"spending_limit" numeric(30, 6),
	"spent" numeric(30, 6) NOT NULL,
	"spent_in" text,
	"upcoming" numeric(30, 6) NOT NULL,
	"arrears" numeric(30, 6) NOT NULL,
	"charges_check_at" timestamp with time zone,
	"grace_days" integer NOT NULL,
	"grace_ends_at" timestamp with time zone,
	"suspended_at" timestamp with time zone,
	"totals_after" bigint NOT NULL,
	"usage_count" bigint NOT NULL,
	"usage_amount" numeric(30, 6) NOT NULL,
	"delivered_count" bigint NOT NULL,
	"failed_count" bigint NOT NULL,
	"attention" smallint GENERATED ALWAYS AS (case when suspended_at is not null then 0 when grace_ends_at is not null then 1 when balance < held then 2
          when top_ups_on and paused_because is not null then 3 when open_top_up_key is not null then 4
          when balance - held <= coalesce(floor, 0) then 5 else 6 end) STORED NOT NULL,
	CONSTRAINT "wallets_reference" UNIQUE("reference","mode"),
	CONSTRAINT "wallets_mode" CHECK ("wallets"."mode" in ('live', 'test')),
	CONSTRAINT "wallets_held_not_negative" CHECK ("wallets"."held" >= 0),
	CONSTRAINT "wallets_target_above_floor" CHECK ("wallets"."target" > "wallets"."floor"),
	CONSTRAINT "wallets_live_is_not_simulated" CHECK (not "wallets"."simulated" or "wallets"."mode" = 'test'),
	CONSTRAINT "wallets_top_ups_are_set_up" CHECK (not "wallets"."top_ups_on" or num_nulls("wallets"."floor", "wallets"."target", "wallets"."source_id", "wallets"."customer", "wallets"."payment_method") = 0)
);
--> statement-breakpoint
ALTER TABLE "alerts" ADD CONSTRAINT "alerts_owner_id_users_id_fk" FOREIGN KEY ("owner_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "source_watches" ADD CONSTRAINT "source_watches_source_id_sources_id_fk" FOREIGN KEY ("source_id") REFERENCES "public"."sources"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "proposals" ADD CONSTRAINT "proposals_file_id_files_id_fk" FOREIGN KEY ("file_id") REFERENCES "public"."files"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "proposals" ADD CONSTRAINT "proposals_proposed_by_users_id_fk" FOREIGN KEY ("proposed_by") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "proposals" ADD CONSTRAINT "proposals_decided_by_users_id_fk" FOREIGN KEY ("decided_by") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "exception_events" ADD CONSTRAINT "exception_events_file_id_files_id_fk" FOREIGN KEY ("file_id") REFERENCES "public"."files"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "exception_groups" ADD CONSTRAINT "exception_groups_source_id_sources_id_fk" FOREIGN KEY ("source_id") REFERENCES "public"."sources"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "exceptions" ADD CONSTRAINT "exceptions_owner_id_users_id_fk" FOREIGN KEY ("owner_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "files" ADD CONSTRAINT "files_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "attempts" ADD CONSTRAINT "attempts_notification_id_notifications_id_fk" FOREIGN KEY ("notification_id") REFERENCES "public"."notifications"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "corrections" ADD CONSTRAINT "corrections_notification_id_notifications_id_fk" FOREIGN KEY ("notification_id") REFERENCES "public"."notifications"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "corrections" ADD CONSTRAINT "corrections_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "notifications" ADD CONSTRAINT "notifications_source_id_sources_id_fk" FOREIGN KEY ("source_id") REFERENCES "public"."sources"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "receipts" ADD CONSTRAINT "receipts_notification_id_notifications_id_fk" FOREIGN KEY ("notification_id") REFERENCES "public"."notifications"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "replays" ADD CONSTRAINT "replays_notification_id_notifications_id_fk" FOREIGN KEY ("notification_id") REFERENCES "public"."notifications"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "invoices" ADD CONSTRAINT "invoices_owner_id_users_id_fk" FOREIGN KEY ("owner_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "transfers" ADD CONSTRAINT "transfers_payment_id_payments_id_fk" FOREIGN KEY ("payment_id") REFERENCES "public"."payments"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "mapping_versions" ADD CONSTRAINT "mapping_versions_source_id_sources_id_fk" FOREIGN KEY ("source_id") REFERENCES "public"."sources"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "mapping_versions" ADD CONSTRAINT "mapping_versions_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "account_codes" ADD CONSTRAINT "account_codes_source_id_sources_id_fk" FOREIGN KEY ("source_id") REFERENCES "public"."sources"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "closings" ADD CONSTRAINT "closings_closed_by_users_id_fk" FOREIGN KEY ("closed_by") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "provider_figures" ADD CONSTRAINT "provider_figures_source_id_sources_id_fk" FOREIGN KEY ("source_id") REFERENCES "public"."sources"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "provider_figures" ADD CONSTRAINT "provider_figures_file_id_files_id_fk" FOREIGN KEY ("file_id") REFERENCES "public"."files"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "endpoint_hours" ADD CONSTRAINT "endpoint_hours_endpoint_id_endpoints_id_fk" FOREIGN KEY ("endpoint_id") REFERENCES "public"."endpoints"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "endpoints" ADD CONSTRAINT "endpoints_owner_id_users_id_fk" FOREIGN KEY ("owner_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "message_replays" ADD CONSTRAINT "message_replays_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "payment_aliases" ADD CONSTRAINT "payment_aliases_payment_id_payments_id_fk" FOREIGN KEY ("payment_id") REFERENCES "public"."payments"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "payments" ADD CONSTRAINT "payments_source_id_sources_id_fk" FOREIGN KEY ("source_id") REFERENCES "public"."sources"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "api_keys" ADD CONSTRAINT "api_keys_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "audit_log" ADD CONSTRAINT "audit_log_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "audit_log" ADD CONSTRAINT "audit_log_key_id_api_keys_id_fk" FOREIGN KEY ("key_id") REFERENCES "public"."api_keys"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "credentials" ADD CONSTRAINT "credentials_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "join_links" ADD CONSTRAINT "join_links_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "sessions" ADD CONSTRAINT "sessions_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "outages" ADD CONSTRAINT "outages_source_id_sources_id_fk" FOREIGN KEY ("source_id") REFERENCES "public"."sources"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "outages" ADD CONSTRAINT "outages_reconciliation_id_reconciliations_id_fk" FOREIGN KEY ("reconciliation_id") REFERENCES "public"."reconciliations"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "reconciliation_settings" ADD CONSTRAINT "reconciliation_settings_source_id_sources_id_fk" FOREIGN KEY ("source_id") REFERENCES "public"."sources"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "reconciliations" ADD CONSTRAINT "reconciliations_source_id_sources_id_fk" FOREIGN KEY ("source_id") REFERENCES "public"."sources"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "reconciliations" ADD CONSTRAINT "reconciliations_file_id_files_id_fk" FOREIGN KEY ("file_id") REFERENCES "public"."files"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "reconciliations" ADD CONSTRAINT "reconciliations_requested_by_users_id_fk" FOREIGN KEY ("requested_by") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "reconciliations" ADD CONSTRAINT "reconciliations_signed_by_users_id_fk" FOREIGN KEY ("signed_by") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "statement_mappings" ADD CONSTRAINT "statement_mappings_source_id_sources_id_fk" FOREIGN KEY ("source_id") REFERENCES "public"."sources"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "rejections" ADD CONSTRAINT "rejections_source_id_sources_id_fk" FOREIGN KEY ("source_id") REFERENCES "public"."sources"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "bulk_replays" ADD CONSTRAINT "bulk_replays_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "bulk_replays" ADD CONSTRAINT "bulk_replays_owner_id_users_id_fk" FOREIGN KEY ("owner_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "bodies_to_drop" ADD CONSTRAINT "bodies_to_drop_notification_id_notifications_id_fk" FOREIGN KEY ("notification_id") REFERENCES "public"."notifications"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "bodies_to_drop" ADD CONSTRAINT "bodies_to_drop_erasure_id_erasures_id_fk" FOREIGN KEY ("erasure_id") REFERENCES "public"."erasures"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "erasures" ADD CONSTRAINT "erasures_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "retention_policies" ADD CONSTRAINT "retention_policies_source_id_sources_id_fk" FOREIGN KEY ("source_id") REFERENCES "public"."sources"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "sources" ADD CONSTRAINT "sources_support_owner_id_users_id_fk" FOREIGN KEY ("support_owner_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "sources" ADD CONSTRAINT "sources_finance_owner_id_users_id_fk" FOREIGN KEY ("finance_owner_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "top_up_steps" ADD CONSTRAINT "top_up_steps_top_up_key_top_ups_id_fk" FOREIGN KEY ("top_up_key") REFERENCES "public"."top_ups"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "top_ups" ADD CONSTRAINT "top_ups_wallet_id_wallets_id_fk" FOREIGN KEY ("wallet_id") REFERENCES "public"."wallets"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "top_ups" ADD CONSTRAINT "top_ups_source_id_sources_id_fk" FOREIGN KEY ("source_id") REFERENCES "public"."sources"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "holds" ADD CONSTRAINT "holds_wallet_id_wallets_id_fk" FOREIGN KEY ("wallet_id") REFERENCES "public"."wallets"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "recurring_charges" ADD CONSTRAINT "recurring_charges_wallet_id_wallets_id_fk" FOREIGN KEY ("wallet_id") REFERENCES "public"."wallets"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "wallets" ADD CONSTRAINT "wallets_source_id_sources_id_fk" FOREIGN KEY ("source_id") REFERENCES "public"."sources"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "proposals_by_status" ON "proposals" USING btree ("status","id");--> statement-breakpoint
CREATE UNIQUE INDEX "proposals_one_waiting" ON "proposals" USING btree ("subject") WHERE "proposals"."status" = 'pending';--> statement-breakpoint
CREATE INDEX "closure_totals_by_time" ON "closure_totals" USING btree ("bucket");--> statement-breakpoint
CREATE INDEX "closure_totals_unfolded" ON "closure_totals" USING btree ("bucket") WHERE not "closure_totals"."folded";--> statement-breakpoint
CREATE INDEX "exception_totals_by_group" ON "exception_totals" USING btree ("group_id");--> statement-breakpoint
CREATE INDEX "exception_totals_unfolded" ON "exception_totals" USING btree ("group_id") WHERE not "exception_totals"."folded";--> statement-breakpoint
CREATE INDEX "exceptions_open" ON "exceptions" USING btree ("due_at","id") WHERE "exceptions"."status" = 'open';--> statement-breakpoint
CREATE INDEX "exceptions_open_by_group" ON "exceptions" USING btree ("group_id","due_at","id") WHERE "exceptions"."status" = 'open';--> statement-breakpoint
CREATE INDEX "exceptions_open_by_owner" ON "exceptions" USING btree ("owner_id","due_at","id") WHERE "exceptions"."status" = 'open';--> statement-breakpoint
CREATE INDEX "exceptions_urgent" ON "exceptions" USING btree ("due_at","id") WHERE "exceptions"."status" = 'open' and "exceptions"."severity" = 'urgent';--> statement-breakpoint
CREATE INDEX "exceptions_snoozed" ON "exceptions" USING btree ("due_at","id") WHERE "exceptions"."status" = 'open' and "exceptions"."snoozed_until" is not null;--> statement-breakpoint
CREATE INDEX "exceptions_sharing_payment" ON "exceptions" USING btree ("payment_id") WHERE "exceptions"."status" = 'open' and "exceptions"."shares_payment";--> statement-breakpoint
CREATE INDEX "exceptions_closed" ON "exceptions" USING btree ("closed_at","id") WHERE "exceptions"."status" = 'closed';--> statement-breakpoint
CREATE INDEX "exceptions_closed_by_group" ON "exceptions" USING btree ("group_id","closed_at","id") WHERE "exceptions"."status" = 'closed';--> statement-breakpoint
CREATE INDEX "exceptions_by_link" ON "exceptions" USING btree ("link") WHERE "exceptions"."link" is not null;--> statement-breakpoint
CREATE INDEX "exceptions_by_group" ON "exceptions" USING btree ("group_id","id");--> statement-breakpoint
CREATE INDEX "exceptions_by_notification" ON "exceptions" USING btree ("notification_id","id") WHERE "exceptions"."notification_id" is not null;--> statement-breakpoint
CREATE INDEX "exceptions_by_payment" ON "exceptions" USING btree ("payment_id","id") WHERE "exceptions"."payment_id" is not null;--> statement-breakpoint
CREATE INDEX "exceptions_by_invoice" ON "exceptions" USING btree ("invoice_id","id") WHERE "exceptions"."invoice_id" is not null;--> statement-breakpoint
CREATE INDEX "exceptions_by_wallet" ON "exceptions" USING btree ("wallet_id","id") WHERE "exceptions"."wallet_id" is not null;--> statement-breakpoint
CREATE INDEX "corrections_by_notification" ON "corrections" USING btree ("notification_id");--> statement-breakpoint
CREATE INDEX "inbox_totals_by_time" ON "inbox_totals" USING btree ("bucket");--> statement-breakpoint
CREATE INDEX "inbox_totals_unfolded" ON "inbox_totals" USING btree ("bucket") WHERE not "inbox_totals"."folded";--> statement-breakpoint
CREATE INDEX "notifications_due" ON "notifications" USING btree ("background","due_at") WHERE "notifications"."due_at" is not null;--> statement-breakpoint
CREATE INDEX "notifications_by_state" ON "notifications" USING btree ("source_id","state","id");--> statement-breakpoint
CREATE INDEX "notifications_by_type" ON "notifications" USING btree ("source_id","type","state","id");--> statement-breakpoint
CREATE INDEX "notifications_by_payment" ON "notifications" USING btree ("payment_id") WHERE "notifications"."payment_id" is not null;--> statement-breakpoint
CREATE INDEX "receipts_repeated" ON "receipts" USING btree ("source_id","id") WHERE "receipts"."kind" <> 'first';--> statement-breakpoint
CREATE INDEX "replays_by_bulk_replay" ON "replays" USING btree ("bulk_replay_id","notification_id") WHERE "replays"."bulk_replay_id" is not null;--> statement-breakpoint
CREATE UNIQUE INDEX "invoices_one_per_reference" ON "invoices" USING btree ("reference","mode") WHERE "invoices"."status" <> 'canceled';--> statement-breakpoint
CREATE INDEX "invoices_by_reference" ON "invoices" USING btree ("reference");--> statement-breakpoint
CREATE INDEX "invoices_by_status" ON "invoices" USING btree ("status","id");--> statement-breakpoint
CREATE INDEX "invoices_short" ON "invoices" USING btree ("id") WHERE "invoices"."short";--> statement-breakpoint
CREATE INDEX "invoices_due" ON "invoices" USING btree ("due_at") WHERE not "invoices"."due_checked" and "invoices"."due_at" is not null;--> statement-breakpoint
CREATE INDEX "invoices_matching" ON "invoices" USING btree ("id") WHERE "invoices"."matching";--> statement-breakpoint
CREATE INDEX "ledger_totals_by_day" ON "ledger_totals" USING btree ("day");--> statement-breakpoint
CREATE INDEX "ledger_totals_by_source" ON "ledger_totals" USING btree ("source_id");--> statement-breakpoint
CREATE INDEX "ledger_totals_unfolded" ON "ledger_totals" USING btree ("day") WHERE not "ledger_totals"."folded";--> statement-breakpoint
CREATE INDEX "transfers_by_time" ON "transfers" USING btree ("effective_at","id");--> statement-breakpoint
CREATE INDEX "transfers_by_payment" ON "transfers" USING btree ("payment_id") WHERE "transfers"."payment_id" is not null;--> statement-breakpoint
CREATE INDEX "transfers_by_invoice" ON "transfers" USING btree ("invoice_id") WHERE "transfers"."invoice_id" is not null;--> statement-breakpoint
CREATE INDEX "transfers_by_notification" ON "transfers" USING btree ("notification_id") WHERE "transfers"."payment_id" is null and "transfers"."notification_id" is not null;--> statement-breakpoint
CREATE INDEX "transfers_uncommon" ON "transfers" USING btree ("effective_at","id") WHERE "transfers"."kind" not in ('payment', 'fee', 'invoice_allocation', 'usage');--> statement-breakpoint
CREATE INDEX "transfers_late" ON "transfers" USING btree ("effective_at","id") WHERE "transfers"."belongs_at" is not null;--> statement-breakpoint
CREATE INDEX "provider_figures_by_day" ON "provider_figures" USING btree ("day","source_id");--> statement-breakpoint
CREATE INDEX "backlog_by_state" ON "backlog" USING btree ("endpoint_id","state","seq");--> statement-breakpoint
CREATE INDEX "backlog_by_subject" ON "backlog" USING btree ("endpoint_id","subject_id","seq");--> statement-breakpoint
CREATE INDEX "backlog_ready" ON "backlog" USING btree ("endpoint_id","seq") WHERE "backlog"."ready";--> statement-breakpoint
CREATE INDEX "backlog_urgent" ON "backlog" USING btree ("endpoint_id","seq") WHERE "backlog"."urgent";--> statement-breakpoint
CREATE INDEX "backlog_due" ON "backlog" USING btree ("endpoint_id","due_at") WHERE "backlog"."due_at" is not null;--> statement-breakpoint
CREATE INDEX "backlog_to_hurry" ON "backlog" USING btree ("endpoint_id") WHERE "backlog"."due_at" is not null and not "backlog"."hurried";--> statement-breakpoint
CREATE UNIQUE INDEX "endpoints_one_channel_of_a_kind" ON "endpoints" USING btree ("kind") WHERE "endpoints"."kind" <> 'webhook' and "endpoints"."removed_at" is null;--> statement-breakpoint
CREATE INDEX "message_replays_by_message" ON "message_replays" USING btree ("seq");--> statement-breakpoint
CREATE INDEX "messages_by_subject" ON "messages" USING btree ("subject_id");--> statement-breakpoint
CREATE INDEX "messages_with_body" ON "messages" USING btree ("created_at") WHERE "messages"."body" is not null;--> statement-breakpoint
CREATE INDEX "payments_by_status" ON "payments" USING btree ("source_id","status","id");--> statement-breakpoint
CREATE INDEX "payments_by_amount" ON "payments" USING btree ("amount","id");--> statement-breakpoint
CREATE INDEX "payments_by_currency" ON "payments" USING btree ("currency","amount","id");--> statement-breakpoint
CREATE INDEX "payments_by_reference" ON "payments" USING btree ("reference") WHERE "payments"."reference" is not null;--> statement-breakpoint
CREATE INDEX "payments_by_email" ON "payments" USING btree ("email") WHERE "payments"."email" is not null;--> statement-breakpoint
CREATE INDEX "audit_log_of_people" ON "audit_log" USING btree ("id") WHERE not "audit_log"."by_app";--> statement-breakpoint
CREATE INDEX "audit_log_by_user" ON "audit_log" USING btree ("user_id","id");--> statement-breakpoint
CREATE INDEX "audit_log_by_action" ON "audit_log" USING btree ("action","id");--> statement-breakpoint
CREATE INDEX "audit_log_by_subject" ON "audit_log" USING btree ("subject","id");--> statement-breakpoint
CREATE INDEX "sessions_by_user" ON "sessions" USING btree ("user_id");--> statement-breakpoint
CREATE INDEX "outages_by_source" ON "outages" USING btree ("source_id","to");--> statement-breakpoint
CREATE UNIQUE INDEX "outages_one_lasting" ON "outages" USING btree ("source_id") WHERE "outages"."to" is null;--> statement-breakpoint
CREATE INDEX "reconciliation_bookings_by_reconciliation" ON "reconciliation_bookings" USING btree ("reconciliation_id");--> statement-breakpoint
CREATE INDEX "reconciliation_bookings_released" ON "reconciliation_bookings" USING btree ("id") WHERE "reconciliation_bookings"."released";--> statement-breakpoint
CREATE INDEX "gaps_open" ON "gaps" USING btree ("id") WHERE "gaps"."open";--> statement-breakpoint
CREATE INDEX "gaps_open_by_time" ON "gaps" USING btree ("source_id","at") WHERE "gaps"."open";--> statement-breakpoint
CREATE INDEX "gaps_by_kind" ON "gaps" USING btree ("source_id","kind","open","id");--> statement-breakpoint
CREATE INDEX "gaps_applied" ON "gaps" USING btree ("id") WHERE "gaps"."open" and "gaps"."notification_id" is not null;--> statement-breakpoint
CREATE INDEX "gaps_to_apply" ON "gaps" USING btree ("id") WHERE "gaps"."applied_at" is not null and "gaps"."notification_id" is null;--> statement-breakpoint
CREATE INDEX "gaps_to_forget" ON "gaps" USING btree ("id") WHERE "gaps"."holds_record" and not "gaps"."open";--> statement-breakpoint
CREATE INDEX "reconciliation_gaps_by_gap" ON "reconciliation_gaps" USING btree ("gap_id");--> statement-breakpoint
CREATE INDEX "reconciliations_by_source" ON "reconciliations" USING btree ("source_id","id");--> statement-breakpoint
CREATE INDEX "reconciliations_by_range" ON "reconciliations" USING btree ("source_id","to");--> statement-breakpoint
CREATE INDEX "reconciliations_running" ON "reconciliations" USING btree ("id") WHERE "reconciliations"."status" = 'running';--> statement-breakpoint
CREATE INDEX "rejections_by_source" ON "rejections" USING btree ("source_id","id");--> statement-breakpoint
CREATE INDEX "bulk_replay_items_by_result" ON "bulk_replay_items" USING btree ("bulk_replay_id","result","notification_id");--> statement-breakpoint
CREATE INDEX "bulk_replays_unfinished" ON "bulk_replays" USING btree ("id") WHERE "bulk_replays"."finished_at" is null;--> statement-breakpoint
CREATE INDEX "bodies_to_drop_by_erasure" ON "bodies_to_drop" USING btree ("erasure_id");--> statement-breakpoint
CREATE UNIQUE INDEX "verifications_one_running" ON "verifications" USING btree (("finished_at" is null)) WHERE "verifications"."finished_at" is null;--> statement-breakpoint
CREATE INDEX "top_up_steps_by_top_up" ON "top_up_steps" USING btree ("top_up_key","id");--> statement-breakpoint
CREATE UNIQUE INDEX "top_ups_one_open" ON "top_ups" USING btree ("wallet_id") WHERE "top_ups"."status" in ('pending', 'verified');--> statement-breakpoint
CREATE INDEX "top_ups_by_wallet" ON "top_ups" USING btree ("wallet_id","id");--> statement-breakpoint
CREATE INDEX "top_ups_due" ON "top_ups" USING btree ("next_try_at") WHERE "top_ups"."next_try_at" is not null;--> statement-breakpoint
CREATE UNIQUE INDEX "holds_usage_reference" ON "holds" USING btree ("wallet_id","usage_reference") WHERE "holds"."usage_reference" is not null;--> statement-breakpoint
CREATE INDEX "holds_by_wallet" ON "holds" USING btree ("wallet_id","status","id");--> statement-breakpoint
CREATE INDEX "holds_expiring" ON "holds" USING btree ("expires_at") WHERE "holds"."status" = 'open';--> statement-breakpoint
CREATE UNIQUE INDEX "recurring_charges_reference" ON "recurring_charges" USING btree ("wallet_id","reference") WHERE "recurring_charges"."ended_on" is null;--> statement-breakpoint
CREATE INDEX "recurring_charges_by_wallet" ON "recurring_charges" USING btree ("wallet_id","id");--> statement-breakpoint
CREATE UNIQUE INDEX "wallet_entries_idempotency" ON "wallet_entries" USING btree ("wallet_id","idempotency_key") WHERE "wallet_entries"."idempotency_key" is not null;--> statement-breakpoint
CREATE INDEX "wallet_entries_by_time" ON "wallet_entries" USING btree ("wallet_id","at","sequence");--> statement-breakpoint
CREATE INDEX "wallet_entries_by_usage" ON "wallet_entries" USING btree ("wallet_id","usage_reference") WHERE "wallet_entries"."usage_reference" is not null;--> statement-breakpoint
CREATE INDEX "wallet_entries_crossings" ON "wallet_entries" USING btree ("wallet_id","sequence") WHERE "wallet_entries"."crossed_floor";--> statement-breakpoint
CREATE INDEX "wallet_entries_credits" ON "wallet_entries" USING btree ("wallet_id","sequence") WHERE "wallet_entries"."amount" > 0;--> statement-breakpoint
CREATE INDEX "wallets_by_attention" ON "wallets" USING btree ("attention","id");--> statement-breakpoint
CREATE INDEX "wallets_by_mode" ON "wallets" USING btree ("mode","attention","id");--> statement-breakpoint
CREATE INDEX "wallets_charges_due" ON "wallets" USING btree ("charges_check_at") WHERE "wallets"."charges_check_at" is not null;--> statement-breakpoint
CREATE INDEX "wallets_paused" ON "wallets" USING btree ("paused_because","resume_at") WHERE "wallets"."paused_because" is not null;
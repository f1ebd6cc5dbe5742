ALTER TABLE "backups" ADD COLUMN "occasion" text DEFAULT 'command' NOT NULL;--> statement-breakpoint
ALTER TABLE "backups" ADD COLUMN "status" text DEFAULT 'done' NOT NULL;--> statement-breakpoint
ALTER TABLE "backups" ADD COLUMN "file" text;--> statement-breakpoint
ALTER TABLE "backups" ADD COLUMN "bytes" bigint;--> statement-breakpoint
ALTER TABLE "backups" ADD COLUMN "error" text;--> statement-breakpoint
ALTER TABLE "backups" ADD COLUMN "lease_until" timestamp with time zone;--> statement-breakpoint
ALTER TABLE "backups" ADD COLUMN "finished_at" timestamp with time zone;--> statement-breakpoint
ALTER TABLE "backups" ADD CONSTRAINT "backups_status" CHECK ("backups"."status" in ('running', 'done', 'failed', 'removed', 'missing'));--> statement-breakpoint
CREATE TABLE "backup_schedule" (
	"id" boolean PRIMARY KEY DEFAULT true NOT NULL,
	"every_hours" integer,
	"keep" integer DEFAULT 7 NOT NULL,
	"since" timestamp with time zone,
	"is_requested" boolean DEFAULT false NOT NULL,
	CONSTRAINT "backup_schedule_one_row" CHECK ("backup_schedule"."id"),
	CONSTRAINT "backup_schedule_keeps_one" CHECK ("backup_schedule"."keep" > 0)
);--> statement-breakpoint
INSERT INTO "backup_schedule" DEFAULT VALUES;--> statement-breakpoint
CREATE TABLE "own_relations" (
	"name" text PRIMARY KEY NOT NULL
);--> statement-breakpoint
CREATE TABLE "shadow_comparisons" (
	"id" uuid PRIMARY KEY NOT NULL,
	"mode" text NOT NULL,
	"source_id" integer,
	"from" timestamp with time zone NOT NULL,
	"to" timestamp with time zone NOT NULL,
	"file_name" text,
	"orders" integer NOT NULL,
	"owner_id" uuid NOT NULL,
	"created_at" timestamp with time zone NOT NULL,
	"discarded_at" timestamp with time zone,
	CONSTRAINT "shadow_comparisons_range" CHECK ("shadow_comparisons"."from" < "shadow_comparisons"."to")
);--> statement-breakpoint
CREATE TABLE "shadow_orders" (
	"reference" text collate "C" NOT NULL,
	"comparison_id" uuid NOT NULL,
	"currency" text NOT NULL,
	"amount" numeric(30, 6) NOT NULL,
	"times" integer NOT NULL,
	CONSTRAINT "shadow_orders_reference_comparison_id_pk" PRIMARY KEY("reference","comparison_id")
);--> statement-breakpoint
CREATE TABLE "shadow_gaps" (
	"id" uuid PRIMARY KEY NOT NULL,
	"scope" text NOT NULL,
	"reference" text collate "C" NOT NULL,
	"comparison_id" uuid NOT NULL,
	"kind" text NOT NULL,
	"fulfilled" numeric(30, 6),
	"fulfilled_currency" text,
	"paid" numeric(30, 6),
	"paid_currency" text,
	CONSTRAINT "shadow_gaps_raised_once" UNIQUE("reference","scope")
);--> statement-breakpoint
CREATE TABLE "shadow_watch" (
	"id" boolean PRIMARY KEY DEFAULT true NOT NULL,
	"checked_at" timestamp with time zone NOT NULL,
	CONSTRAINT "shadow_watch_one_row" CHECK ("shadow_watch"."id")
);--> statement-breakpoint
ALTER TABLE "shadow_comparisons" ADD CONSTRAINT "shadow_comparisons_source_id_sources_id_fk" FOREIGN KEY ("source_id") REFERENCES "public"."sources"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "shadow_comparisons" ADD CONSTRAINT "shadow_comparisons_owner_id_users_id_fk" FOREIGN KEY ("owner_id") REFERENCES "public"."users"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "shadow_gaps" ADD CONSTRAINT "shadow_gaps_id_exceptions_id_fk" FOREIGN KEY ("id") REFERENCES "public"."exceptions"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "shadow_gaps" ADD CONSTRAINT "shadow_gaps_comparison_id_shadow_comparisons_id_fk" FOREIGN KEY ("comparison_id") REFERENCES "public"."shadow_comparisons"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
CREATE INDEX "shadow_orders_by_comparison" ON "shadow_orders" USING btree ("comparison_id");--> statement-breakpoint
CREATE INDEX "shadow_gaps_by_comparison" ON "shadow_gaps" USING btree ("comparison_id","id");--> statement-breakpoint
ALTER TABLE "sources" ADD COLUMN "archived_at" timestamp with time zone;

ALTER TABLE "endpoints"
  ADD COLUMN "format" text DEFAULT 'quittance' NOT NULL,
  ADD COLUMN "borrows_secret" boolean DEFAULT false NOT NULL,
  ADD COLUMN "sealed_headers" bytea,
  ADD COLUMN "rate_limit" integer,
  ADD COLUMN "listens_until" timestamp with time zone,
  ADD CONSTRAINT "endpoints_format" CHECK ("endpoints"."format" in ('quittance', 'provider')),
  ADD CONSTRAINT "endpoints_provider_of_one_source" CHECK ("endpoints"."format" <> 'provider' or cardinality("endpoints"."source_ids") = 1),
  ADD CONSTRAINT "endpoints_listen_in_test" CHECK ("endpoints"."listens_until" is null or "endpoints"."mode" = 'test');
--> statement-breakpoint
ALTER TABLE "messages"
  ADD COLUMN "origin" text,
  ADD COLUMN "notification_id" uuid,
  ADD COLUMN "news_key" text COLLATE "C";
--> statement-breakpoint
CREATE UNIQUE INDEX "messages_news_once" ON "messages" USING btree ("news_key") WHERE "messages"."news_key" is not null;
--> statement-breakpoint
ALTER TABLE "backlog" ADD COLUMN "background" boolean DEFAULT false NOT NULL;
--> statement-breakpoint
CREATE INDEX "backlog_background" ON "backlog" USING btree ("endpoint_id") WHERE "backlog"."background";
--> statement-breakpoint
CREATE TABLE "backfills" (
  "id" uuid PRIMARY KEY NOT NULL,
  "endpoint_id" uuid NOT NULL,
  "since" timestamp with time zone NOT NULL,
  "user_id" uuid NOT NULL,
  "reason" text NOT NULL,
  "requested_at" timestamp with time zone NOT NULL,
  "stage" text NOT NULL,
  "read_through" uuid NOT NULL,
  "written" integer DEFAULT 0 NOT NULL,
  "expired" integer DEFAULT 0 NOT NULL,
  "ended_at" timestamp with time zone,
  "stopped" boolean DEFAULT false NOT NULL,
  CONSTRAINT "backfills_endpoint_id_endpoints_id_fk" FOREIGN KEY ("endpoint_id") REFERENCES "endpoints"("id"),
  CONSTRAINT "backfills_user_id_users_id_fk" FOREIGN KEY ("user_id") REFERENCES "users"("id")
);
--> statement-breakpoint
CREATE TABLE "missed_notifications" (
  "payment_id" uuid NOT NULL,
  "endpoint_id" uuid NOT NULL,
  "since" timestamp with time zone NOT NULL,
  "background" boolean DEFAULT false NOT NULL,
  "due_at" timestamp with time zone,
  "tries" integer DEFAULT 0 NOT NULL,
  "cause" text,
  CONSTRAINT "missed_notifications_payment_id_endpoint_id_pk" PRIMARY KEY ("payment_id", "endpoint_id"),
  CONSTRAINT "missed_notifications_endpoint_id_endpoints_id_fk" FOREIGN KEY ("endpoint_id") REFERENCES "endpoints"("id")
);
--> statement-breakpoint
CREATE INDEX "missed_notifications_due" ON "missed_notifications" USING btree ("due_at") WHERE "missed_notifications"."due_at" is not null;

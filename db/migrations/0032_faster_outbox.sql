ALTER TABLE "endpoints" ADD COLUMN "max_in_flight" integer DEFAULT 32 NOT NULL;
--> statement-breakpoint
ALTER TABLE "backfills" ADD COLUMN "moments_through" bigint DEFAULT 0 NOT NULL;
--> statement-breakpoint
CREATE TABLE "moments" (
  "seq" bigint PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
  "at" timestamp with time zone NOT NULL,
  "type" text NOT NULL,
  "mode" text NOT NULL,
  "source_id" integer,
  "subject_id" uuid NOT NULL,
  "revision" integer NOT NULL,
  "data" text NOT NULL
);
--> statement-breakpoint
CREATE INDEX "moments_by_subject" ON "moments" USING btree ("subject_id","seq");
--> statement-breakpoint
CREATE INDEX "moments_by_time" ON "moments" USING btree ("at");

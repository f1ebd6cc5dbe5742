CREATE TABLE "event_lists" (
  "source_id" integer PRIMARY KEY NOT NULL,
  "read_through" timestamp with time zone NOT NULL,
  "due_at" timestamp with time zone NOT NULL,
  "failures" integer DEFAULT 0 NOT NULL,
  CONSTRAINT "event_lists_source_id_sources_id_fk" FOREIGN KEY ("source_id") REFERENCES "sources"("id")
);

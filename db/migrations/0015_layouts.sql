ALTER TABLE "payments" ADD COLUMN "tax" numeric(30, 6);--> statement-breakpoint
ALTER TABLE "payments" ADD COLUMN "account" text collate "C";--> statement-breakpoint
CREATE INDEX "payments_by_account" ON "payments" USING btree ("source_id","account") WHERE "payments"."account" is not null;

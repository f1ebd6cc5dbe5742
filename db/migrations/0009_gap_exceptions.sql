ALTER TABLE "gaps" ADD COLUMN "exception_id" uuid;--> statement-breakpoint
update gaps set exception_id = exceptions.id from exceptions where exceptions.key = 'gap:' || gaps.id;--> statement-breakpoint
ALTER TABLE "gaps" ALTER COLUMN "exception_id" SET NOT NULL;--> statement-breakpoint
ALTER TABLE "gaps" ADD CONSTRAINT "gaps_exception_id_exceptions_id_fk" FOREIGN KEY ("exception_id") REFERENCES "public"."exceptions"("id") ON DELETE no action ON UPDATE no action;--> statement-breakpoint
ALTER TABLE "gaps" ADD CONSTRAINT "gaps_exceptionId_unique" UNIQUE("exception_id");--> statement-breakpoint

create or replace function follow_gap_exception() returns trigger language plpgsql as $$
begin
  update gaps set open = (new.status = 'open') where exception_id = new.id and open <> (new.status = 'open');
  return null;
end $$;
--> statement-breakpoint
create or replace trigger follow_gap after update of status on exceptions
  for each row when (old.status <> new.status and new.kind in ('gap', 'missed_notification'))
  execute function follow_gap_exception();

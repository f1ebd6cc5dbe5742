alter table gaps add column claims json, add column place smallint not null default 0,
  drop constraint gaps_raised_once, add constraint gaps_raised_once unique (external_id, source_id, kind, place);
--> statement-breakpoint
alter table decisions add column claims json;
--> statement-breakpoint
alter table movements add column rival numeric(30, 6);
--> statement-breakpoint
create index movements_with_rival on movements (source_id) where rival is not null;

alter table sources add column secret_verified boolean not null default false;
-- Which secret let a notification in was not recorded, so any of them vouches for the present one.
update sources set secret_verified = true
where exists (select from notifications where source_id = sources.id and origin = 'webhook');

alter table rejections
  add column earlier_tries text[] not null default '{}',
  add column claims_money boolean not null default false,
  add column amount numeric(30, 6),
  add column currency text;
-- These were not read when they came, so each that names an event may be about money.
update rejections set claims_money = true where external_id is not null and type is not null;

alter table erasures
  add column sealed_references bytea,
  add column files_searched_through uuid,
  add column files_left uuid[] not null default '{}',
  add column files_unsearched integer not null default 0;

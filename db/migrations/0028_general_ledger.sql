alter table company add column home_currency text;

alter table account_codes
  alter column code drop not null,
  add column currency text,
  add column movement text,
  add column name text,
  add column tax_code text,
  drop constraint account_codes_one_each,
  add constraint account_codes_one_each unique nulls not distinct (account, source_id, currency, movement);

create table journal_setup (
  id boolean primary key default true not null,
  settings json not null,
  fetched_at timestamp with time zone,
  fetch_error text,
  constraint journal_setup_one_row check (id)
);
insert into journal_setup (settings) values ('{}');

create table exchange_rates (
  day date not null,
  origin text not null,
  base text not null,
  quote text not null,
  rate numeric not null,
  table_number text,
  way text not null,
  constraint exchange_rates_pk primary key (day, origin, base, quote),
  constraint exchange_rates_positive check (rate > 0)
);

create table journal_editions (
  month text not null,
  number integer not null,
  fixed_at timestamp with time zone not null,
  fixed_by uuid not null constraint journal_editions_fixed_by_users_id_fk references users (id),
  reason text not null,
  valuation json not null,
  presentation json not null,
  constraint journal_editions_month_number_pk primary key (month, number)
);

create table journal_files (
  month text not null,
  edition integer not null,
  variant text not null,
  name text not null,
  content bytea not null,
  constraint journal_files_month_edition_variant_pk primary key (month, edition, variant)
);

create table journal_exports (
  id uuid primary key not null,
  at timestamp with time zone not null,
  user_id uuid not null constraint journal_exports_user_id_users_id_fk references users (id),
  month text not null,
  edition integer,
  format text not null,
  summed_by text not null,
  name text not null,
  sha256 text not null
);
create index journal_exports_by_month on journal_exports (month, id);

create trigger append_only before update or delete or truncate on journal_editions execute function refuse_change();
create trigger append_only before update or delete or truncate on journal_files execute function refuse_change();
create trigger append_only before update or delete or truncate on journal_exports execute function refuse_change();

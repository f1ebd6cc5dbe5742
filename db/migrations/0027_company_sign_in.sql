alter table users
  drop constraint users_role,
  add constraint users_role check (role in ('admin', 'finance', 'support', 'auditor', 'viewer'));

alter table api_keys
  drop constraint api_keys_role,
  add constraint api_keys_role check (role in ('admin', 'finance', 'support', 'auditor', 'viewer', 'app'));

alter table users
  add two_factor_enabled boolean default false not null,
  add role_from_groups boolean default false not null,
  add last_day date,
  add constraint users_with_work_have_no_last_day check (last_day is null or role in ('auditor', 'viewer'));

alter table api_keys add expires_at timestamptz;

alter table sessions
  add method text,
  add signed_in_at timestamptz;
update sessions set method = 'password', signed_in_at = created_at;

create table sign_in_rules (
  id boolean primary key default true,
  passwords boolean default true not null,
  second_factor text default 'optional' not null,
  constraint sign_in_rules_one_row check (id),
  constraint sign_in_rules_second_factor check (second_factor in ('optional', 'approvers', 'everyone'))
);
insert into sign_in_rules default values;

create table sso_connection (
  id boolean primary key default true,
  kind text not null,
  label text not null,
  issuer text not null,
  tenant text,
  client_id text not null,
  sealed_secret bytea not null,
  extra_scopes text not null,
  groups_claim text not null,
  connected_at timestamptz not null,
  constraint sso_connection_one_row check (id),
  constraint sso_connection_names_a_tenant check (kind = 'other' or tenant is not null)
);

create table sso_groups (
  name text primary key,
  role text not null,
  mapped_by uuid not null constraint sso_groups_mapped_by_users_id_fk references users,
  constraint sso_groups_role check (role in ('admin', 'finance', 'support', 'auditor', 'viewer'))
);

create table sso_identities (
  user_id uuid primary key constraint sso_identities_user_id_users_id_fk references users,
  issuer text not null,
  subject text not null,
  email text,
  signed_in_at timestamptz not null,
  ended_at timestamptz,
  constraint sso_identities_are_one_person unique (issuer, subject)
);

create table sign_in_challenges (
  id uuid primary key,
  identifier text not null,
  value text not null,
  expires_at timestamptz not null,
  created_at timestamptz not null,
  updated_at timestamptz not null
);
create index sign_in_challenges_by_identifier on sign_in_challenges (identifier);

create table authenticator_apps (
  id uuid primary key,
  user_id uuid not null constraint authenticator_apps_user_id_users_id_fk references users,
  secret text not null,
  backup_codes text not null,
  verified boolean not null,
  failed_verification_count integer default 0 not null,
  locked_until timestamptz,
  constraint authenticator_apps_one_each unique (user_id)
);

create table used_codes (
  user_id uuid not null constraint used_codes_user_id_users_id_fk references users,
  code text not null,
  used_at timestamptz not null,
  constraint used_codes_user_id_code_pk primary key (user_id, code)
);

create table passkeys (
  id uuid primary key,
  user_id uuid not null constraint passkeys_user_id_users_id_fk references users,
  name text,
  public_key text not null,
  credential_id text not null,
  counter bigint not null,
  device_type text not null,
  backed_up boolean not null,
  transports text,
  aaguid text,
  created_at timestamptz not null,
  constraint passkeys_are_one_persons unique (credential_id)
);
create index passkeys_by_user on passkeys (user_id);

alter table rejections add column dismissed_tries integer not null default 0;

alter table movements add column fee_of text collate "C";
create index movements_fees_of_payments on movements (source_id, fee_of) where fee_of is not null;

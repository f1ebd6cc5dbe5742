CREATE INDEX "wallet_entries_not_debits" ON "wallet_entries" USING btree ("wallet_id","sequence") WHERE "kind" <> 'debit';

create trigger search_customer_changed after update of customer on invoices
  for each row when (old.customer is distinct from new.customer) execute function queue_one_for_search('invoice');

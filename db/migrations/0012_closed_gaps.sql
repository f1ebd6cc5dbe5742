create index gaps_closed_unhealed on gaps (id) where not open and not healed;

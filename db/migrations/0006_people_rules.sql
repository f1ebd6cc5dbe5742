insert into watch default values;

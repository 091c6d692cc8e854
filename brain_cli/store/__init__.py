"""The only SQL. `store.Store` gathers a class for each table over one connection."""

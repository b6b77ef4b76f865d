"""The count clock: there are no rounds, and whoever has the lowest count is up next."""

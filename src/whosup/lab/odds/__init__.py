"""Exact odds, worked out over every way that the dice can fall."""

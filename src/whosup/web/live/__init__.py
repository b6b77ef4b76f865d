"""Keeping every screen up to date: drawing its regions, and sending those that changed."""

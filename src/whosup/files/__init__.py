"""Rosters in, and logs and tables out."""

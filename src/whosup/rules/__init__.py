"""Rule files: their format, their checks, and the built-in ones."""

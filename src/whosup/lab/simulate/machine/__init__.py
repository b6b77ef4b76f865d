"""A small computer that knows no game. Each of its instructions works on many fights at once."""

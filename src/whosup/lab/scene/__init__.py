"""What the lab studies: a fight as far as its start, lined up under a rule."""

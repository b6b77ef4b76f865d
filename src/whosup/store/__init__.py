"""What is kept on disk. This layer knows events, not rules."""

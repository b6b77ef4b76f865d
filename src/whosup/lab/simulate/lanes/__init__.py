"""A fight, written as a program for the kernel. It follows `engine/` step for step."""


class NeedsTheEngine(Exception):
    """The kernel cannot play this fight, and why."""

"""Starting one of whosup's own modules in a process of its own."""

import os
import sys
from types import ModuleType


def command(module: ModuleType) -> list[str]:
    """In a bundle `sys.executable` is whosup itself, which answers to these arguments as Python does."""
    # -P keeps a file in the user's folder from standing in for a module.
    return [sys.executable, "-P", "-m", module.__name__]


def environment() -> dict[str, str]:
    """With this, the child finds its modules wherever this process does."""
    return os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}

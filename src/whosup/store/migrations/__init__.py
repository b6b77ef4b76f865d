"""Upgrades from each saved format to the next, by the format that they start from.

They read and write plain JSON and SQL, never the engine's records, so that changing a record cannot
change what an old upgrade does. Once released, an upgrade is only ever corrected.
"""

from whosup.store.migrations import from_1

STORE_UPGRADES = {1: from_1.upgrade_store}
EXPORT_UPGRADES = {1: from_1.upgrade_export}

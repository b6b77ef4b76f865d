"""A fight as one JSON file: its rule's text, its seed, and its whole log with undo and redo."""

import json
from dataclasses import dataclass
from hashlib import sha256
from typing import Any
from uuid import uuid4

from whosup.errors import Refused
from whosup.store import codec
from whosup.store.database import FORMAT
from whosup.store.fights import Heading
from whosup.store.library import Link

SIZE_LIMIT = 200 * 1024 * 1024
"""This is far above the limit on other files, since whatever can be exported must come back."""

_KIND = "whosup fight"


@dataclass(frozen=True)
class Export:
    heading: Heading
    events: list[str]
    """As JSON."""
    links: list[Link]


def _compact(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"))


def _checksum(fight: Any) -> str:
    return sha256(json.dumps(fight, sort_keys=True).encode()).hexdigest()


def dumps(export: Export) -> str:
    fight = {
        "seed": str(export.heading.seed),
        "rule": {"name": export.heading.rule_name, "text": export.heading.rule_text},
        "events": json.loads(f"[{','.join(export.events)}]"),
        "links": [json.loads(codec.record_json(link)) for link in export.links],
    }
    return (
        _compact(
            {
                "kind": _KIND,
                "format": FORMAT,
                "name": export.heading.name,
                "sha256": _checksum(fight),
                "fight": fight,
            }
        )
        + "\n"
    )


def loads(text: str) -> Export:
    from whosup.store.migrations import EXPORT_UPGRADES

    try:
        export = json.loads(text)
        if export["kind"] != _KIND or export["format"] < 1:
            raise ValueError
        if export["format"] > FORMAT:
            raise Refused("this fight was exported by a later whosup; update this one")
        # Events are outcomes that nothing checks again, so an edited one could break the fight later.
        if export["sha256"] != _checksum(fight := export["fight"]):
            raise Refused("this export has been edited or damaged since it was written")
        for version in range(export["format"], FORMAT):
            fight = EXPORT_UPGRADES[version](fight)
        if fight.keys() - {"seed", "rule", "events", "links"} or fight["rule"].keys() - {"name", "text"}:
            raise codec.written_later()
        rule = str(fight["rule"]["name"]), str(fight["rule"]["text"])
        heading = Heading(uuid4().hex, str(export["name"]), int(fight["seed"]), *rule)
        links = [codec.read_record(Link, _compact(link)) for link in fight["links"]]
        return Export(heading, [_compact(event) for event in fight["events"]], links)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise Refused("this is not a whole fight as whosup exports them") from None

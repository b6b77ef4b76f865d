"""A fight as one JSON file: its rule's text, its seed, and its whole log with undo and redo."""

import json
from hashlib import sha256
from typing import Any
from uuid import uuid4

from pydantic import TypeAdapter

from whosup.errors import Refused
from whosup.fight.events import Event
from whosup.store.fights import Heading, event_format
from whosup.store.library import Link

FORMAT = 1
SIZE_LIMIT = 200 * 1024 * 1024
"""Far above the limit on other files, since whatever can be exported must come back."""

_KIND = "whosup fight"


def _links() -> TypeAdapter[list[Link]]:
    return TypeAdapter(list[Link])


def _checksum(fight: Any) -> str:
    return sha256(json.dumps(fight, sort_keys=True).encode()).hexdigest()


def dumps(heading: Heading, events: list[Event], links: list[Link]) -> str:
    fight = {
        "seed": str(heading.seed),
        "rule": {"name": heading.rule_name, "text": heading.rule_text},
        "events": [event_format().dump_python(event, mode="json", exclude_defaults=True) for event in events],
    }
    export = {
        "kind": _KIND,
        "format": FORMAT,
        "name": heading.name,
        "sha256": _checksum(fight),
        "fight": fight,
        "links": _links().dump_python(links, mode="json", exclude_defaults=True),
    }
    return json.dumps(export, separators=(",", ":")) + "\n"


def loads(text: str) -> tuple[Heading, list[Event], list[Link]]:
    try:
        export = json.loads(text)
        if export["kind"] != _KIND or export["format"] < 1:
            raise ValueError
        if export["format"] != FORMAT:
            raise Refused("this fight was exported by a later whosup; update this one")
        fight = export["fight"]
        # Events are outcomes that nothing checks again, so an edited one could break the fight later.
        if export["sha256"] != _checksum(fight):
            raise Refused("this export has been edited or damaged since it was written")
        rule = str(fight["rule"]["name"]), str(fight["rule"]["text"])
        heading = Heading(uuid4().hex, str(export["name"]), int(fight["seed"]), *rule)
        events = [event_format().validate_python(event) for event in fight["events"]]
        return heading, events, _links().validate_python(export.get("links", []))
    except (ValueError, KeyError, TypeError, RecursionError):
        raise Refused("this is not a whole fight as whosup exports them") from None

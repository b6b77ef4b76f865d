"""Exporting a saved fight, and importing one."""

from collections.abc import Iterable
from dataclasses import replace

from whosup.campaign import wounds
from whosup.campaign.table import Table, empty_history
from whosup.engine.history import History
from whosup.errors import Refused
from whosup.store import codec, export
from whosup.store.database import Database
from whosup.store.fights import Fights, Heading
from whosup.store.library import Library
from whosup.text import checked_name


def export_fight(database: Database, name: str) -> str:
    heading = (fights := Fights(database)).require(name)
    return export.dumps(
        export.Export(heading, fights.events(heading.uid), Library(database).links(heading.uid))
    )


def replayed(heading: Heading, events: Iterable[str]) -> History | None:
    """The fight that these events make, or None if they make none."""
    history = empty_history(heading)
    try:
        for event in events:
            history.add(codec.read_event(event))
    except (LookupError, TypeError):
        return None
    return history if history.done else None


def import_fight(database: Database, text: str, name: str | None = None) -> str:
    """Returns the name that the fight is saved under, which is never that of another fight."""
    read, fights = export.loads(text), Fights(database)
    if (history := replayed(read.heading, read.events)) is None:
        raise Refused("this export holds no fight")
    with database.writing():
        name = fights.free_name(checked_name(read.heading.name)) if name is None else checked_name(name)
        fights.create(replace(read.heading, name=name))
        fights.append(read.heading.uid, 0, list(map(codec.event_json, history.log)))
        for link in read.links:
            Library(database).link(read.heading.uid, link)
    return name


def import_warning(database: Database, name: str) -> str:
    """What the GM must know of a fight that has just been imported, if anything."""
    table, library = Table(database, name), Library(database)
    names = wounds.uncarried(library, table.uid, table.history.board)
    if not names or not (library.links(table.uid) or any(group.party for group in library.all())):
        return ""
    who = ", ".join(names[:6]) + " and others" * (len(names) > 6)
    return f"The wounds of {who} will not reach the library until you choose Keep in library."

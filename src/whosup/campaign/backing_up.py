"""Gathering all that a GM keeps. Each kind of thing is asked for by name, so no token or seat comes along."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from whosup.campaign import last_settings
from whosup.campaign.exports import replayed
from whosup.engine.loading import load
from whosup.errors import Refused, quoted
from whosup.store import codec, folders
from whosup.store.backup import BackedUpFight, BackedUpSettings, Backup
from whosup.store.checksums import damaged
from whosup.store.database import Database
from whosup.store.fights import Fights, ListedFight
from whosup.store.library import Library
from whosup.store.rules import SavedRules
from whosup.store.server import ServerSettings
from whosup.text import plural


def gather(home: Path) -> Backup:
    """All that is saved in a data folder at one moment. It changes nothing, and others may be playing.

    Whatever could not be restored is left out and named, so that one damaged fight does not cost the rest.
    """
    if not (source := Database(home)).path.is_file():
        raise Refused(f"nothing has been saved in {home}")
    with source.snapshot() as database:
        backup, rules, library = Backup(), SavedRules(database), Library(database)
        for name in rules.names():
            with _or_left_out(backup, f"the rule {quoted(name)}"):
                backup.rules[name] = check_rule(name, rules.text(name))
        for key, settings in last_settings.all_stored(ServerSettings(database)).items():
            backup.settings[key] = BackedUpSettings(*settings)
        for id, key in library.ids().items():
            with _or_left_out(backup, f"the party or group {quoted(key)}"):
                if (group := library.linked(id)) is None:
                    raise damaged(key)
                backup.groups.append(group)
        for listed in reversed(Fights(database).listed()):
            with _or_left_out(backup, f"the fight {quoted(listed.name)}"):
                backup.fights.append(check_fight(_fight(database, listed)))
        backup.left_out.extend(f"whatever is damaged in {what}" for what in database.damage)
    return backup


@contextmanager
def _or_left_out(backup: Backup, what: str) -> Iterator[None]:
    try:
        yield
    except Refused:
        backup.left_out.append(f"{what}, which is damaged or was saved by a later whosup")


def _fight(database: Database, listed: ListedFight) -> BackedUpFight:
    fights, library, uid = Fights(database), Library(database), listed.uid
    if (heading := fights.with_uid(uid)) is None:
        raise damaged(listed.name)
    return BackedUpFight(
        uid,
        heading.name,
        str(heading.seed),
        heading.rule_name,
        heading.rule_text,
        listed.changed,
        fights.events(uid),
        library.links(uid),
        library.all_carried(uid),
    )


def check_rule(name: str, text: str) -> str:
    """Return the text, if this release can play it. The start page loads every saved rule."""
    try:
        return load(text, name).text
    except Refused as error:
        raise codec.written_later(f"in the rule {quoted(name)}, {error.cause}") from None


def check_fight(fight: BackedUpFight) -> BackedUpFight:
    """Return the fight, if this release can open it."""
    if replayed(fight.heading, fight.events) is None:
        raise Refused(f"the fight {quoted(fight.name)} is damaged")
    return fight


def contents(backup: Backup) -> str:
    """Such as "12 fights, 1 party, 3 groups of foes and 2 rules of your own"."""
    parties = sum(group.party for group in backup.groups)
    return (
        f"{plural(len(backup.fights), 'fight')}, {parties} {'party' if parties == 1 else 'parties'}, "
        f"{plural(len(backup.groups) - parties, 'group')} of foes "
        f"and {plural(len(backup.rules), 'rule')} of your own"
    )


def _mark(folder: Path) -> tuple[str, str]:
    """A key and a value for the server's settings. The value changes when the folder is played in again."""
    file = (folder / folders.FILE_NAME).resolve()
    return f"restored from {file}", str(file.stat().st_mtime_ns)


def note_restored(database: Database, folder: Path) -> None:
    ServerSettings(database).put(*_mark(folder))


def folders_to_offer(database: Database) -> list[Path]:
    """The folders in which other versions of Python saved something that has not been copied here."""
    marks = {folder: _mark(folder) for folder in folders.left_by_store_pythons(database.home)}
    return [folder for folder, (key, value) in marks.items() if ServerSettings(database).get(key) != value]

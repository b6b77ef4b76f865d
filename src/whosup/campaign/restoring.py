"""Adding a backup to what is here. Nothing is overwritten, and nothing that is here already is added."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import Enum
from pathlib import Path

from whosup.campaign import last_settings
from whosup.campaign.backing_up import check_fight, check_rule, gather, note_restored
from whosup.campaign.last_settings import Settings
from whosup.campaign.rulebook import Rulebook
from whosup.errors import Refused, quoted
from whosup.store import codec
from whosup.store.backup import BackedUpFight, Backup, unpack
from whosup.store.checksums import StoreFailed
from whosup.store.database import Database
from whosup.store.fights import Fights
from whosup.store.library import Group, Library, new_id
from whosup.store.rules import SavedRules
from whosup.store.server import ServerSettings
from whosup.text import free_name, name_key, plural, without_number

_FAMILY_DIGITS = 16


class Became(Enum):
    """What can become of one thing in a backup. Each value heads a part of the report."""

    RENAMED = "Added under a new name, because yours is different"
    ADDED = "Added"
    KEPT_YOURS = "Not restored, because you have chosen others here"
    PLAYED_ON = "Already here, and played further since the backup"
    UNCHANGED = "Already here, unchanged"


@dataclass(frozen=True)
class RestoredThing:
    became: Became
    kind: str
    name: str
    name_here: str

    def __str__(self) -> str:
        here = "" if self.name_here == self.name else f", here called {quoted(self.name_here)}"
        return f"{self.kind} {quoted(self.name)}{here}"


@dataclass
class RestoreReport:
    left_out: list[str]
    things: list[RestoredThing] = field(default_factory=list)

    @property
    def headline(self) -> str:
        if added := sum(thing.became in (Became.ADDED, Became.RENAMED) for thing in self.things):
            return f"Restored {plural(added, 'item')}. Nothing was overwritten."
        return "Nothing was added, and nothing was changed." if self.things else "The backup is empty."

    def parts(self) -> Iterator[tuple[str, list[str]]]:
        """Each heading with its lines, the most surprising first."""
        if self.left_out:
            yield "Missing from the backup", self.left_out
        for became in Became:
            if lines := [str(thing) for thing in self.things if thing.became is became]:
                yield became.value, lines


def restore_file(database: Database, data: bytes) -> RestoreReport:
    """All of it or none. It is checked before the store is locked, so that play is hardly held up."""
    backup = unpack(data)
    try:
        for name, text in backup.rules.items():
            check_rule(name, text)
        for fight in backup.fights:
            check_fight(fight)
    except StoreFailed as error:
        # It is the file that is at fault, and not this computer's store.
        raise Refused(error.cause) from None
    with database.writing():
        return _Restoring(database, backup).run()


def restore_folder(database: Database, folder: Path) -> RestoreReport:
    """Restore from another data folder, as if it had just been backed up. That folder is left as it is."""
    backup = gather(folder)
    with database.writing():
        note_restored(database, folder)
        return _Restoring(database, backup).run()


def _family(id: str) -> str:
    """What the id of a fight or a group shares with the ids of all its restored copies."""
    return id[:_FAMILY_DIGITS].ljust(_FAMILY_DIGITS, "0")


class _AlreadyHere:
    """The fights, or the groups, that were here before the restore."""

    def __init__(self, names: dict[str, str]) -> None:
        self.names = names
        """By id."""
        self._relatives: dict[str, list[str]] = {}
        for id, name in names.items():
            for key in (_family(id), name_key(name)):
                self._relatives.setdefault(key, []).append(id)

    def relatives(self, id: str, name: str) -> list[str]:
        """The ids of those that may be this very thing, even if they have been renamed. Its own is first."""
        found = {*self._relatives.get(_family(id), ()), *self._relatives.get(name_key(name), ())}
        return sorted(found, key=lambda other: (other != id, other))

    def free_id(self, id: str) -> str:
        return _family(id) + new_id()[_FAMILY_DIGITS:] if id in self.names else id


class _FreeNames:
    def __init__(self, taken: Iterable[str], arriving: Iterable[str]) -> None:
        self._taken, self._arriving = set(map(name_key, taken)), set(map(name_key, arriving))

    def take(self, name: str) -> str:
        """This name or else a numbered one, which is never one that something else in the backup has."""
        if name_key(name) in self._taken:
            name = free_name(name, self._is_spoken_for)
        self._taken.add(name_key(name))
        return name

    def _is_spoken_for(self, name: str) -> bool:
        return name_key(name) in self._taken or name_key(name) in self._arriving


def _sheets(group: Group) -> object:
    return group.party, [replace(character, id="") for character in group.characters]


def _same_event(one: str, other: str) -> bool:
    """Two releases may write one event in different ways."""
    return one == other or codec.read_event(one) == codec.read_event(other)


class _Restoring:
    """Rules come first, then groups, then fights, since each refers to those before it."""

    def __init__(self, database: Database, backup: Backup) -> None:
        self._database, self._backup, self._restored = database, backup, RestoreReport(backup.left_out)
        self._fights, self._library = Fights(database), Library(database)
        self._rule_names: dict[str, str] = {}
        """What each of the backup's rules is called here, by the key of its name."""
        self._ids: dict[str, str] = {}
        """The id that each of the backup's groups and characters has here."""

    def run(self) -> RestoreReport:
        self._add_rules()
        self._add_settings()
        self._add_groups()
        self._add_fights()
        return self._restored

    def _tell(self, kind: str, name: str, name_here: str, became: Became | None = None) -> None:
        became = became or (Became.ADDED if name == name_here else Became.RENAMED)
        self._restored.things.append(RestoredThing(became, kind, name, name_here))

    def _rule_here(self, name: str) -> str:
        return self._rule_names.get(name_key(name), name)

    def _add_rules(self) -> None:
        saved = SavedRules(self._database)
        here = {name: saved.text(name) for name in saved.names()}
        names = _FreeNames(Rulebook(self._database).names(), self._backup.rules)
        for name, text in self._backup.rules.items():
            twins = [other for other in here if here[other] == text]
            twins.sort(key=lambda other: (other != name, without_number(other) != name))
            name_here = self._rule_names[name_key(name)] = twins[0] if twins else names.take(name)
            if not twins:
                saved.put(name_here, text)
            self._tell("Rule", name, name_here, Became.UNCHANGED if twins else None)

    def _add_settings(self) -> None:
        store = ServerSettings(self._database)
        for key, backed_up in self._backup.settings.items():
            rule, settings = self._rule_here(key), Settings(backed_up.of_rule, backed_up.screens)
            if any(here := last_settings.stored(store, rule)):
                became = Became.UNCHANGED if here == settings else Became.KEPT_YOURS
            else:
                became = Became.ADDED
                last_settings.put(store, rule, settings)
            self._tell("Last settings for", rule, rule, became)

    def _add_groups(self) -> None:
        old = _AlreadyHere(self._library.ids())
        names = _FreeNames(old.names.values(), (group.name for group in self._backup.groups))
        for group in self._backup.groups:
            relatives = filter(None, map(self._library.find, old.relatives(group.id, group.name)))
            twin = next((other for other in relatives if _sheets(other) == _sheets(group)), None)
            here = twin or self._add_group(group, old.free_id(group.id), names.take(group.name))
            self._ids[group.id] = here.id
            self._ids |= {was.id: now.id for was, now in zip(group.characters, here.characters, strict=True)}
            kind = "Party" if group.party else "Group of foes"
            self._tell(kind, group.name, here.name, Became.UNCHANGED if twin else None)

    def _add_group(self, group: Group, id: str, name: str) -> Group:
        characters, rule = group.characters, self._rule_here(group.rule)
        if id != group.id:
            # What an undo gives back is kept by the character's id, so no two parties may share one.
            characters = tuple(replace(character, id=new_id()) for character in characters)
        self._library.save(added := replace(group, id=id, name=name, rule=rule, characters=characters))
        return added

    def _add_fights(self) -> None:
        old = _AlreadyHere({fight.uid: fight.name for fight in self._fights.listed()})
        names = _FreeNames(self._fights.taken_names(), (fight.name for fight in self._backup.fights))
        for fight in self._backup.fights:
            for uid in old.relatives(fight.uid, fight.name):
                if became := self._held_by(uid, fight):
                    self._tell("Fight", fight.name, old.names[uid], became)
                    break
            else:
                self._add_fight(fight, old.free_id(fight.uid), name := names.take(fight.name))
                self._tell("Fight", fight.name, name)

    def _held_by(self, uid: str, fight: BackedUpFight) -> Became | None:
        """Whether the saved fight with this uid has all that the backup's has. A damaged one does not."""
        with suppress(StoreFailed):
            heading, events = self._fights.with_uid(uid), self._fights.events(uid)
            self._library.links(uid)
            if (
                heading
                and (str(heading.seed), heading.rule_text) == (fight.seed, fight.rule_text)
                and len(events) >= len(fight.events)
                and all(map(_same_event, events, fight.events))
            ):
                return Became.PLAYED_ON if len(events) > len(fight.events) else Became.UNCHANGED
        return None

    def _add_fight(self, fight: BackedUpFight, uid: str, name: str) -> None:
        self._fights.insert(
            replace(fight.heading, uid=uid, name=name, rule_name=self._rule_here(fight.rule_name))
        )
        self._fights.append(uid, 0, fight.events, fight.played)
        for link in fight.links:
            group, character = self._id_here(link.group), self._id_here(link.character)
            self._library.link(uid, replace(link, group=group, character=character))
        for carried in fight.carried:
            self._library.put_carried(uid, replace(carried, character=self._id_here(carried.character)))

    def _id_here(self, id: str) -> str:
        return self._ids.get(id, id)

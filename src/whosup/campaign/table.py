"""A running fight: catch up with the store, decide, store, and only then answer."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from hashlib import blake2b
from pathlib import Path
from uuid import uuid4

from whosup.campaign import wounds
from whosup.errors import Refused, quoted
from whosup.fight import decide
from whosup.fight.events import Event
from whosup.fight.history import History
from whosup.files import roster
from whosup.rulebook import Rulebook
from whosup.rules.load import load
from whosup.store import export
from whosup.store.database import Database
from whosup.store.fights import Fights, Heading
from whosup.store.library import Library
from whosup.text import beside, checked_name, lines

LINE_LIMIT = 100_000


class Table:
    """With a name the fight is saved, and other processes may be playing it too."""

    def __init__(self, database: Database, name: str | None = None, seed: int | None = None) -> None:
        self._database, self._fights, self._seed = database, Fights(database), seed
        self.name = None if name is None else checked_name(name, "fight's name")
        self.uid = uuid4().hex
        self._history: History | None = None
        self._library, self._stored, self._gathering = Library(database), 0, False
        self.catch_up()

    @property
    def begun(self) -> bool:
        return self._history is not None

    @property
    def history(self) -> History:
        if self._history is None:
            raise Refused("there is no fight yet; a fight begins with: rules RULE")
        return self._history

    @property
    def turn(self) -> str:
        """Names the present turn, stop or window. It says nothing of how many came before."""
        return blake2b(f"{self.uid}|{self.history.turn_began}".encode(), digest_size=10).hexdigest()

    def catch_up(self) -> None:
        """Take in what other processes have done."""
        if self.name is None:
            return
        heading = self._fights.with_uid(self.uid) if self._history else self._fights.named(self.name)
        if heading is None:
            if self._history:
                self._history, self.uid = None, uuid4().hex
                raise Refused(f"the fight {quoted(self.name)} has been deleted")
            return
        history = self._history or History(load(heading.rule_text, heading.rule_name), heading.seed)
        for event in self._fights.events(heading.uid, len(history.log)):
            history.add(event)
        # No events: it was deleted just after its heading was read.
        if history.log:
            self.name, self.uid, self._history = heading.name, heading.uid, history

    @contextmanager
    def changing(self) -> Iterator[None]:
        """The commands applied inside are all stored, or else none of them happened."""
        length: int | None = None
        try:
            with nullcontext() if self.name is None else self._database.writing():
                self.catch_up()
                length = self._stored = len(self._history.log) if self._history else 0
                yield
                self.store()
        except BaseException:
            if length is not None:
                self._history = self.history.rewound(length) if length else None
            raise

    def store(self) -> None:
        """Write what `changing` has applied so far, for rows that refer to the fight. It commits later."""
        if self.name is None or (history := self._history) is None:
            return
        if self._stored == 0:
            self._fights.create(
                Heading(self.uid, self.name, history.seed, history.rule.name, history.rule.text)
            )
        self._fights.append(self.uid, self._stored, history.log[self._stored :])
        self._stored = len(history.log)

    def apply(self, line: str, folder: Path | None = None) -> Event | None:
        """One command, inside `changing`. A rule file is looked for in `folder`, if there is one."""
        if (command := decide.read(line)) is None:
            return None
        if command.verb == "rules" and self._history is None:
            rule = Rulebook(self._database).find(command.words[0], folder)
            event = decide.begin(rule, command, line)
            self._history = History(rule, secrets.randbits(64) if self._seed is None else self._seed)
            self._history.add(event)
        elif command.verb == "roster":
            if folder is None:
                raise Refused("a file cannot be opened from here; use Add, then Import a roster")
            path, rule = beside(folder, command.words[0]), self.history.rule
            return self.add_all(
                line,
                roster.load(roster.read_grids(path), str(path), rule, roster.Choices(fill=command.options)),
            )
        else:
            with self.as_one(line.strip()):
                starts = command.verb == "start" and self.name and self.history.state.now.phase == "setup"
                for update in wounds.catch_up(self._library, self.uid, self.history.board) if starts else ():
                    self.history.add(decide.decide(self.history, update, line))
                self.history.add(decide.decide(self.history, command, line))
        return self.history.log[-1]

    @contextmanager
    def as_one(self, command: str) -> Iterator[None]:
        """Inside `changing`: what is applied here becomes one event, which one undo takes back."""
        if self._gathering:
            yield
            return
        history = self.history
        before, length, self._gathering = history.board, len(history.log), True
        try:
            with history.as_one(command):
                yield
        finally:
            self._gathering = False
        if self.name is not None and len(history.log) > length:
            wounds.pass_on(self._library, self.uid, before, history)

    def add_all(self, line: str, read: roster.Roster) -> Event:
        """A whole roster as one command, inside `changing`."""
        adds = [roster.add_line(sheet) for sheet in read.sheets]
        with self.as_one(line):
            self.history.add(event := decide.add_all(self.history, line, adds, read.remarks))
        return event

    def play(self, text: str, source: str | None = None, folder: Path | None = None) -> list[Event]:
        """Every line, or none. A refusal names its line if `source` is given or there are several."""
        rows = lines(text)
        if len(rows) > LINE_LIMIT:
            raise Refused(f"that is over the limit of {LINE_LIMIT:,} lines", source, LINE_LIMIT + 1)
        events = []
        with self.changing():
            for number, line in enumerate(rows, 1):
                try:
                    events.append(self.apply(line, folder))
                except Refused as error:
                    raise type(error)(str(error), source, number if source or rows[1:] else None) from None
        return [event for event in events if event]


def export_fight(database: Database, name: str) -> str:
    fights = Fights(database)
    heading = fights.require(name)
    return export.dumps(heading, fights.events(heading.uid), Library(database).links(heading.uid))


def import_fight(database: Database, text: str, name: str | None = None) -> str:
    """Gives the name that it is saved under, which is never that of another fight."""
    heading, events, links = export.loads(text)
    rule = load(heading.rule_text, heading.rule_name)
    try:
        whole = History(rule, heading.seed, events).done
    except IndexError:
        whole = []
    if not whole:
        raise Refused("this export holds no fight")
    fights = Fights(database)
    with database.writing():
        name = fights.free_name(checked_name(heading.name)) if name is None else checked_name(name)
        fights.create(Heading(heading.uid, name, heading.seed, heading.rule_name, heading.rule_text))
        fights.append(heading.uid, 0, events)
        for link in links:
            Library(database).link(heading.uid, link)
    return name


def import_warning(database: Database, name: str) -> str:
    """What the GM must know of a fight that has just been imported, if anything."""
    table, library = Table(database, name), Library(database)
    names = wounds.uncarried(library, table.uid, table.history.board)
    if not names or not (library.links(table.uid) or any(group.party for group in library.all())):
        return ""
    who = ", ".join(names[:6]) + " and others" * (len(names) > 6)
    return f"The wounds of {who} will not reach the library until you choose Keep in library."

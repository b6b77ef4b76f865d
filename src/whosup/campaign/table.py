"""A running fight: catch up with the store, decide, store, and only then answer."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from copy import copy
from hashlib import blake2b
from pathlib import Path
from uuid import uuid4

from whosup.campaign import wounds
from whosup.campaign.rulebook import Rulebook
from whosup.engine import decide
from whosup.engine.events import Event
from whosup.engine.history import History
from whosup.engine.loading import load
from whosup.engine.tokenize import Command, split
from whosup.errors import Refused, quoted
from whosup.files import roster
from whosup.files.disk import beside
from whosup.store import codec
from whosup.store.database import Database
from whosup.store.fights import Fights, Heading
from whosup.store.library import Library
from whosup.text import checked_name, lines

LINE_LIMIT = 100_000


def empty_history(heading: Heading) -> History:
    try:
        return History(load(heading.rule_text, heading.rule_name), heading.seed)
    except Refused as error:
        # The rule was sound when the fight began with it, so it has keys that this release does not know.
        raise codec.written_later(error.cause) from None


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
        """A token for the present turn, stop or wait. It does not give away how many came before."""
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
        history = self._history or empty_history(heading)
        for event in self._fights.events(heading.uid, len(history.log)):
            history.add(codec.read_event(event))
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
        self._fights.append(self.uid, self._stored, list(map(codec.event_json, history.log[self._stored :])))
        self._stored = len(history.log)

    def apply(self, line: str, folder: Path | None = None) -> Event | None:
        """Run a typed line, inside `changing`. A blank line or a comment gives None."""
        return self.run(command, folder) if (command := split(line)) else None

    def run(self, command: Command, folder: Path | None = None) -> Event:
        """Run one command, inside `changing`. A rule or roster file is looked for in `folder`, if given."""
        decide.check(command)
        if command.verb == "rules" and self._history is None:
            rule = Rulebook(self._database).find(command.words[0], folder)
            event = decide.begin(rule, command)
            self._history = History(rule, secrets.randbits(64) if self._seed is None else self._seed)
            self._history.add(event)
        elif command.verb == "roster":
            if folder is None:
                raise Refused("a file cannot be opened from here; use Add, then Import a roster")
            path, rule = beside(folder, command.words[0]), self.history.rule
            choices = roster.Choices(fill=command.options)
            self.add_all(command.line, roster.load(roster.read_grids(path), str(path), rule, choices))
        else:
            with self.as_one(command.line):
                starts = command.verb == "start" and self.name and self.history.state.now.preparing
                for update in wounds.catch_up(self._library, self.uid, self.history.board) if starts else ():
                    self.history.add(decide.decide(self.history, update))
                self.history.add(decide.decide(self.history, command))
        return self.history.log[-1]

    def supposing(self, command: Command) -> "Table":
        """An unsaved copy of this fight, as it would be after a command."""
        other = copy(self)
        other.name, other._history = None, self.history.branch()
        other.run(command)
        return other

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

    def add_all(self, line: str, read: roster.Roster) -> None:
        """A whole roster as one command, inside `changing`."""
        with self.as_one(line):
            read.join(self.history, line)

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

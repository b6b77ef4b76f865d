"""A scene's combatants under one rule, with one choice of settings and actions."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches

from whosup.engine import decide
from whosup.engine.board import Board
from whosup.engine.commands import VERBS
from whosup.engine.draft import Draft
from whosup.engine.history import History
from whosup.engine.loading import with_settings
from whosup.engine.names import Names
from whosup.engine.parse_stats import formula_warnings, read_choice
from whosup.engine.state import Choice, Combatant, Slot, Stats
from whosup.engine.tokenize import Command, quote
from whosup.errors import Refused, unknown
from whosup.files import roster
from whosup.formula.link import FormulaFault
from whosup.formula.ranges import typed_range
from whosup.formula.tree import BIGGEST
from whosup.lab.scene.blame import culprit
from whosup.lab.scene.reading import Scene
from whosup.rules.fields import written
from whosup.rules.rule import Rule, find
from whosup.text import name_key, word_key

PATTERN_LIMIT = 20
# The plus in "Sword +1" belongs to the title.
_AND_THEN = re.compile(r"\+(?!\d)")


@dataclass(frozen=True)
class Entrant:
    """A place in the order: a combatant, or a mob."""

    name: str
    side: str
    members: tuple[Combatant, ...]
    """Those who stand. Their `rolled_from` has the dice behind any stat that was rolled."""
    mob: bool
    lot: int | None
    """None unless the scene fixes it."""
    rolls: tuple[int, ...]
    """The totals that `roll` lines have queued."""
    surprised: bool
    opportunist: bool
    actions: tuple[Choice, ...]
    """Taken in turn, over and over."""
    follow_ups: tuple[tuple[Choice, ...], ...] = ()
    """For each action, the further attacks that land with it, as the claws in "Bite + Claw + Claw" do."""

    def strikes(self, step: int) -> tuple[Choice, ...]:
        """Every attack that one of the actions makes, in order."""
        return self.actions[step], *(self.follow_ups[step] if self.follow_ups else ())

    @property
    def choices(self) -> list[Choice]:
        """The actions and all their further attacks."""
        return [choice for step in range(len(self.actions)) for choice in self.strikes(step)]

    @property
    def stats(self) -> Stats:
        return self.members[0].given


@dataclass(frozen=True)
class Lineup:
    rule: Rule
    entrants: tuple[Entrant, ...]
    surprise: str
    """The rule's kind of surprise that applies, if it has kinds."""
    ignored: tuple[str, ...]
    """What the scene gave and this rule does not know."""
    notes: tuple[str, ...]
    edited: bool = False
    """The rule's text is a draft, and no longer the rule that its title names."""

    @property
    def combatants(self) -> list[Combatant]:
        return [member for entrant in self.entrants for member in entrant.members]

    @property
    def warnings(self) -> list[str]:
        """Likely slips: a misspelt side, or a formula with a comparison that cannot vary."""
        sheets = [who.given for who in self.combatants]
        sheets += [choice.stats for entrant in self.entrants for choice in entrant.choices]
        formulas = [name for name, stat in self.rule.stats.items() if stat.kind == "formula"]
        typed = [(name, str(sheet[name])) for sheet in sheets for name in formulas if sheet.get(name)]
        typed += [pair for who in self.combatants for pair in who.rolled_from.items()]
        slips = [warning for pair in dict.fromkeys(typed) for warning in formula_warnings(self.rule, *pair)]
        return [*self._misspelt_sides(), *slips]

    def _misspelt_sides(self) -> Iterator[str]:
        sides = {entrant.side: entrant.name for entrant in reversed(self.entrants)}
        usual = [side for side in ("party", "foes") if side in sides]
        for side, name in sides.items():
            if side not in usual and (meant := get_close_matches(side, usual, cutoff=0.75)):
                yield (
                    f"{name} is on a side of its own, “{side}”, and so fights everyone else. "
                    f"Did you mean side={meant[0]}?"
                )

    @property
    def opens_with_surprise(self) -> bool:
        """Not where nobody could act in the surprise round, which the engine then leaves out."""
        surprised = [entrant for entrant in self.entrants if entrant.surprised]
        barred = [entrant for entrant in surprised if not (entrant.opportunist or self.rule.surprise)]
        return bool(surprised) and len(barred) < len(self.entrants)

    def place_of(self, name: str) -> int:
        return place_among([entrant.name for entrant in self.entrants], name)

    def with_settings(self, typed: Mapping[str, str]) -> "Lineup":
        return replace(
            self, rule=with_settings(self.rule, {**self.rule.chosen, **self.rule.read_settings(typed)})
        )


def place_among(names: Sequence[str], name: str) -> int:
    if name_key(name) not in (keys := [*map(name_key, names)]):
        raise unknown("combatant", name, names)
    return keys.index(name_key(name))


def refuse_ranges(rule: Rule, typed: Mapping[str, str]) -> None:
    """The tracker only warns of a number such as ac=3-18, but no figure that rests on it would be right."""
    for key, text in typed.items():
        stat = find(rule.stats.values(), key)
        if stat and stat.kind == "number" and (found := typed_range(text)):
            raise Refused(f"{stat.name} cannot be a range, since {found}; {found.advice}")


def line_up(
    scene: Scene,
    rule: Rule | None = None,
    settings: Mapping[str, str] | None = None,
    actions: Sequence[str] = (),
) -> Lineup:
    """Given a `rule`, what it does not know is ignored and listed. Under the scene's own, it is refused."""
    if (chosen := rule or scene.rule) is None:
        raise Refused("there is no rules line; add one, or give --rules", scene.source)
    return _Replay(scene, chosen, lenient=rule is not None).lineup(settings or {}, actions)


class _Replay:
    """The fight engine plays the scene, so the lab accepts just what the tracker does."""

    def __init__(self, scene: Scene, rule: Rule, lenient: bool) -> None:
        self.scene, self.lenient = scene, lenient
        # A slip in a file is a slip, however its own rule was asked for.
        self.foreign = lenient and (scene.rule is None or scene.rule.text != rule.text)
        self.history = History(with_settings(rule, {}), seed=0)
        self.history.add(decide.begin(rule, Command("rules")))
        self.ignored: dict[str, None] = {}
        self.notes: dict[str, None] = {}
        self.added_on: dict[int, int] = {}
        """The line that added each combatant, by their id."""

    def _run(self, command: Command) -> None:
        if command.verb != "setting":
            refuse_ranges(self.history.rule, command.options)
        self.history.add(decide.decide(self.history, command))

    def lineup(self, settings: Mapping[str, str], actions: Sequence[str]) -> Lineup:
        start, start_line = Command("start"), None
        for line, command in self.scene.commands:
            try:
                if command.verb == "start":
                    start, start_line = self._fitted(command) if self.foreign else command, line
                elif command.verb == "roster":
                    self._roster(self._fitted(command) if self.foreign else command, line)
                else:
                    self._play(command, self.foreign, first=line == self.scene.commands[0][0])
            except Refused as error:
                raise self.scene.refusal(error.cause, line) from None
            self.added_on = dict.fromkeys(self.history.board.combatants, line) | self.added_on
        self._play(Command("setting", options=dict(settings)), self.lenient)
        try:
            surprised, opportunists = self._marked(start, "surprised"), self._marked(start, "opportunists")
            self._run(start)
            kind = self.history.state.now.surprise
            self._run(Command("undo"))
        except FormulaFault as fault:
            raise self._blamed(fault) from None
        except Refused as error:
            raise self.scene.refusal(error.cause, start_line) from None
        board = self.history.board
        entrants = tuple(
            self._entrant(board, slot, actions, slot.id in surprised, slot.id in opportunists)
            for slot in sorted(board.slots.values(), key=lambda slot: slot.id)
            if board.stands(slot)
        )
        if down := [who.name for who in board.combatants.values() if who.down]:
            self.notes[f"Left out, since they are down: {', '.join(down)}."] = None
        if self.scene.latecomers:
            self.notes["Whoever is added after start is left out, since the lab reads no further."] = None
        if not entrants:
            raise Refused("there is nobody standing to study; add combatants before start", self.scene.source)
        return Lineup(board.rule, entrants, kind, tuple(self.ignored), tuple(self.notes))

    def _blamed(self, fault: FormulaFault) -> Refused:
        """Starting works out everyone's formulas, so the line at fault is the one that added the culprit."""
        standing = [who for who in self.history.board.combatants.values() if not who.down]
        if who := culprit(fault, self.history.rule, standing):
            return self.scene.refusal(f"for {who.name}, {fault.cause}", self.added_on[who.id])
        return fault

    def _roster(self, command: Command, line: int) -> None:
        missing = self._missing(command.options) if self.foreign else {}
        choices = roster.Choices(fill=command.options | missing)
        try:
            read = roster.load(self.scene.rosters[line], command.words[0], self.history.rule, choices)
        except Refused as error:
            raise Refused(str(error)) from None
        read.join(self.history, "")
        self.ignored |= dict.fromkeys(read.unused)
        self._note_given({name: text for name, text in missing.items() if name in read.filled})

    def _play(self, command: Command, lenient: bool, first: bool = False) -> None:
        if command.verb == "rules" and first:
            command = Command("setting", options=command.options)
        fitted = self._fitted(command) if lenient else command
        if fitted.verb in ("set", "setting") and not fitted.options:
            return
        try:
            self._run(fitted)
        except Refused:
            if not lenient or command.verb in ("add", "set", "setting", "remove", "rename"):
                raise
            # Rolls, named actions and declarations may make no sense under another rule.
            self.ignored[" ".join([command.verb, *map(quote, command.words)])] = None

    def _fitted(self, command: Command) -> Command:
        options = {}
        for key, text in command.options.items():
            if self._knows(command.verb, key, text):
                options[key] = text
            else:
                self.ignored[key] = None
        if command.verb == "add":
            self._note_given(missing := self._missing(options))
            options |= missing
        return replace(command, options=options)

    def _knows(self, verb: str, key: str, text: str) -> bool:
        rule, own = self.history.rule, self.scene.rule
        if key == "roll" and verb == "add":
            return own is not None and own.text == rule.text
        if verb == "start":
            kinds = map(str.casefold, rule.surprise)
            return {
                "surprise": text.casefold() in kinds,
                "opportunists": self.history.board.clock.has_surprise_round,
            }.get(key, True)
        if key in VERBS[verb].options:
            return True
        field = find((rule.settings if verb == "setting" else rule.stats).values(), key)
        try:
            # Two games' lists of weapons need not agree.
            return field is not None and (not field.options or field.read(text.partition("+")[0]) is not None)
        except Refused:
            return False

    def _missing(self, options: Mapping[str, str]) -> dict[str, str]:
        rule, own = self.history.rule, self.scene.rule
        given = {stat.name for key in options if (stat := find(rule.stats.values(), key))}
        filled = {}
        for name, stat in rule.stats.items():
            if stat.required and name not in given:
                value = own.stats[name].default if own and name in own.stats else None
                if value is None and stat.usual:
                    value = sum(stat.usual) // 2
                if value is not None:
                    filled[name] = written(value)
        return filled

    def _note_given(self, filled: Mapping[str, str]) -> None:
        for name, text in filled.items():
            self.notes[f"{self.history.rule.name} needs {name}; whoever has none is given {text}."] = None

    def _marked(self, start: Command, key: str) -> set[int]:
        """The slots that an option of `start` names."""
        text = start.options.get(key, "all" if key == "surprised" and "surprise" in start.options else None)
        if text is None:
            return set()
        for who in Names(self.history.board).several(text):
            board = self.history.board
            if who.is_member and len(board.standing(board.slots[who.slot.id])) > 1:
                self._run(Command("split", [board.name(who.id)]))
        return {who.slot.id for who in Names(self.history.board).several(text)}

    def _entrant(
        self, board: Board, slot: Slot, words: Sequence[str], surprised: bool, opportunist: bool
    ) -> Entrant:
        lead = board.lead(slot)
        if own := lead.given.get("does"):
            words = str(own).split(",")
        try:
            if len(words) > PATTERN_LIMIT:
                raise Refused(f"a pattern is at most {PATTERN_LIMIT} actions")
            lenient = self.foreign if own else self.lenient
            turns = [self._turn(lead, word.strip(), lenient) for word in words]
        except Refused as error:
            if not own:
                raise
            said = (line for line, c in self.scene.commands if c.options.get("does", "").strip() == own)
            raise self.scene.refusal(error.cause, next(said, None)) from None
        actions = tuple(turn[0] for turn in turns)
        return Entrant(
            board.name(slot.id),
            board.side(slot),
            tuple(board.standing(slot)),
            slot.mob is not None,
            slot.lot if slot.lot <= BIGGEST else None,
            slot.queue,
            surprised,
            opportunist,
            actions or board.clock.declared(board, slot) or (Choice(board.rule.default_action.name),),
            tuple(turn[1:] for turn in turns),
        )

    def _turn(self, who: Combatant, text: str, lenient: bool) -> tuple[Choice, ...]:
        """Read one action, or several attacks with + between them."""
        words = [text] if "+" not in text or self._is_learned(text) else _AND_THEN.split(text)
        if len(words) > PATTERN_LIMIT:
            raise Refused(f"a turn has at most {PATTERN_LIMIT} attacks")
        if words[1:] and not all(map(str.strip, words)):
            raise Refused('a + needs an attack on each side, as in does="Bite + Claw"')
        return tuple(self._choice(who, word.strip(), lenient) for word in words)

    def _is_learned(self, word: str) -> bool:
        """Whether anyone in the fight has a named action with this title."""
        everyone = self.history.board.combatants.values()
        return word_key(word) in (word_key(own.name) for who in everyone for own in who.learned)

    def _choice(self, who: Combatant, word: str, lenient: bool) -> Choice:
        history = self.history
        try:
            return read_choice(Draft(history.rule, history.state, 0), who, word, {})
        except Refused:
            # One character's spell leaves the others their usual action.
            if not self._is_learned(word):
                if not lenient:
                    raise
                self.ignored[word] = None
            return Choice(history.rule.default_action.name)

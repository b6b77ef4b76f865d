"""Tab completion at the prompt."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping

from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document

from whosup.campaign.rulebook import Rulebook
from whosup.campaign.table import Table
from whosup.engine import counters, schedule
from whosup.engine.board import Board
from whosup.engine.commands import VERBS
from whosup.engine.commands.counters import REFILLS
from whosup.engine.tokenize import quote
from whosup.engine.viewer import GM
from whosup.rules.fields import Field
from whosup.text import name_key, printable
from whosup.views.offers import command_of

_WORD = re.compile(r'(?:[^\s"]+|"[^"]*"?)++')
_WHO_OPTIONS = ("surprised", "opportunists", "half", "by")
_LINKS = {
    "move": ("to", "before", "after"),
    "effect": ("for", "until", "start", "end", "of", "counts", "seconds", "rounds", "turns"),
    "event": ("at", "in", "rounds"),
}


class CommandCompleter(Completer):
    def __init__(
        self, table: Callable[[], Table], rules: Rulebook, extra: Mapping[str, tuple[str, str]]
    ) -> None:
        self._table, self._rules = table, rules
        self._helps = {word: (verb.usage, verb.about) for word, verb in VERBS.items()} | dict(extra)

    def usage(self, line: str) -> str:
        word = next(iter(line.casefold().split()), "")
        return self._helps[word][0] if word in self._helps else "Tab completes · help lists the commands"

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        line = document.text_before_cursor
        words = list(_WORD.finditer(line))
        typed = words.pop()[0] if words and words[-1].end() == len(line) else ""
        before = [word[0].casefold() for word in words]
        key, equals, value = typed.partition("=")
        choices = self._values(before, key.casefold()) if equals and before else self._words(before)
        part = (value if equals else typed).rpartition(",")[2]
        for choice, about in dict(choices).items():
            if name_key(choice).startswith(name_key(part.replace('"', ""))):
                word = choice if choice.endswith("=") else quote(choice)
                yield Completion(word, -len(part), printable(choice), printable(about))

    @property
    def _board(self) -> Board | None:
        return self._table().history.board if self._table().begun else None

    def _fields(self, before: list[str]) -> Mapping[str, Field]:
        board = self._board
        if before[0] == "rules":
            known = before[1:] and before[1] in self._rules.names()
            return self._rules.find(before[1]).settings if known else {}
        if board is None or before[0] not in VERBS or not VERBS[before[0]].takes_stats:
            return {}
        return (
            {**board.rule.settings, **board.rule.fight_variables}
            if before[0] == "setting"
            else board.rule.stats
        )

    def _values(self, before: list[str], key: str) -> Iterable[tuple[str, str]]:
        board, words = self._board, ["yes", "no"] * (key in ("mob", "secret", "repeat", "show", "health"))
        if key == "refill":
            words = list(REFILLS)
        if field := self._fields(before).get(key):
            words = ["yes", "no"] if field.kind == "flag" else list(field.options)
        if board and key in ("side", *_WHO_OPTIONS):
            words = ["party", "foes", *map(board.side, board.slots.values())]
            words += ["all", *_names(board)] * (key != "side")
        if board and key in ("track", "surprise"):
            words = (
                [n for n, stat in board.rule.stats.items() if stat.track]
                if key == "track"
                else list(board.rule.surprise)
            )
        return [(word, "") for word in words]

    def _words(self, before: list[str]) -> Iterator[tuple[str, str]]:
        if not before or before == ["help"]:
            yield from ((word, about) for word, (_, about) in sorted(self._helps.items()))
            return
        verb, board, first = before[0], self._board, len(before) == 1
        if verb == "rules" and first:
            yield from ((name, "") for name in self._rules.names())
            return
        if board and verb in VERBS:
            if offered := _offered(board, verb, first):
                yield from ((word, "") for word in offered)
                return
            by_name = VERBS[verb].usage.split()[1:2] in (["NAME"], ["[NAME"], ["NAME[,NAME...]"])
            if (
                by_name
                and verb != "add"
                and (first or verb == "swap" or before[-1] in ("before", "after", "of"))
            ):
                yield from ((name, "") for name in _names(board))
                return
            yield from _actions(board, verb, len(before))
            yield from ((word, "") for word in _LINKS.get(verb, ()))
        if verb in VERBS and not (verb in ("add", "act") and first):
            sign = "+=" if verb == "effect" else "="
            fields = (
                (name, f) for name, f in self._fields(before).items() if sign == "=" or f.kind == "number"
            )
            yield from ((name + sign, field.about) for name, field in fields)
            yield from ((f"{option}=", "") for option in VERBS[verb].options)


def _names(board: Board) -> list[str]:
    return [board.name(id) for id in dict.fromkeys((*board.slots, *board.combatants))]


def _offered(board: Board, verb: str, first: bool) -> list[str]:
    """The picks, tokens or cards that the GM's screen has buttons for."""
    buttons = (
        (button for offer in board.clock.offers(board, GM) for button in offer.buttons)
        if board.now.running
        else ()
    )
    return [command_of(board, GM, b).words[-1] for b in buttons if b.verb == verb and not (first and b.owner)]


def _actions(board: Board, verb: str, place: int) -> Iterator[tuple[str, str]]:
    if verb in ("spend", "refill"):
        owned = (each for who in board.combatants.values() for each in counters.of(board, who).values())
        yield from ((each.title, "") for each in owned)
    if verb == "cancel":
        yield from ((event.title, "") for event in schedule.upcoming(board))
    if (verb, place) == ("effect", 2):
        yield from ((title, "") for title in board.rule.file.conditions)
    if verb == "attack":
        yield from ((own.name, "") for who in board.combatants.values() for own in who.learned)
    if verb == "react":
        yield from ((name, reaction.about) for name, reaction in board.rule.reactions.items())
    if (verb, place) in (("act", 1), ("declare", 2), ("learn", 3)):
        yield from ((name, action.about) for name, action in board.rule.actions.items())
    if (verb, place) == ("act", 1) and board.now.up:
        yield from ((own.name, own.action) for own in board.lead(board.slots[board.now.up.slot]).learned)

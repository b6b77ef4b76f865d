"""The buttons by which one viewer decides the order: picks, swaps, and real cards and tokens."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import starmap

from whosup.engine.board import Board
from whosup.engine.clocks.waits import Button, Offer
from whosup.engine.tokenize import Command
from whosup.engine.viewer import GM, Viewer
from whosup.text import name_key


@dataclass(frozen=True)
class SeenButton:
    label: str
    card: str
    party: bool | None
    """None for a button that is about nobody."""
    line: str
    """What it sends."""
    disabled: bool


@dataclass(frozen=True)
class SeenOffer:
    heading: str
    buttons: tuple[SeenButton, ...]
    awaited: bool


def command_of(board: Board, viewer: Viewer, button: Button) -> Command:
    """A button's command, in the names that this viewer knows. Players never name themselves."""
    words = (*([button.owner] if button.owner and viewer.gm else []), *button.words)
    named = (word if isinstance(word, str) else str(viewer.name(board, word)) for word in words)
    return Command(button.verb, list(named), dict(button.options))


def _with_commands(board: Board, viewer: Viewer, offer: Offer) -> Iterator[tuple[Button, Command]]:
    """Two foes may go by one alias, and then the later button says which of them it means."""
    lines = Counter[str]()
    for button in offer.buttons:
        command = command_of(board, viewer, button)
        lines[command.line] += 1
        which = {"which": str(lines[command.line])} if lines[command.line] > 1 else {}
        yield button, replace(command, options=command.options | which)


def offers(board: Board, viewer: Viewer) -> list[SeenOffer]:
    def seen(button: Button, command: Command) -> SeenButton:
        if isinstance(who := button.label, str):
            return SeenButton(who, button.card, None, command.line, button.disabled)
        label, party = str(viewer.name(board, who)), board.known(who).party
        return SeenButton(label, button.card, party, command.line, button.disabled)

    return [
        SeenOffer(offer.heading, tuple(starmap(seen, _with_commands(board, viewer, offer))), offer.awaited)
        for offer in (board.clock.offers(board, viewer) if board.now.running else [])
    ]


def as_offered(board: Board, viewer: Viewer, sent: Command) -> Command | None:
    """The GM's form of what a player sent, if one of that player's buttons sends it."""

    def key(command: Command) -> tuple[str, str]:
        return command.verb, name_key(" ".join(command.words))

    for offer in board.clock.offers(board, viewer):
        for button, own in _with_commands(board, viewer, offer):
            if key(own) == key(sent) and sent.options in ({}, own.options):
                return command_of(board, GM, button)
    return None

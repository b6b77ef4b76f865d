"""What a player may command. They never name anyone: their seat supplies the name."""

from whosup.errors import Refused
from whosup.fight.board import Board
from whosup.fight.state import Slot
from whosup.fight.words import Command, command_line, split
from whosup.text import name_key

# For each verb: the fewest and most words, and the options.
_SHAPES: dict[str, tuple[int, int, tuple[str, ...]]] = {
    "act": (0, 1, ("note", "roll")),
    "pass": (0, 0, ()),
    "hold": (0, 0, ()),
    "resume": (0, 0, ()),
    "free": (0, 0, ("note",)),
    "roll": (0, 1, ()),
    "bid": (1, 1, ()),
    "declare": (1, 1, ()),
    "react": (1, 1, ()),
    "damage": (1, 1, ("track",)),
    "heal": (1, 1, ("track",)),
    "set": (0, 0, ("autopass", "real")),
}
_OF_WHOEVER_IS_UP = ("act", "pass", "hold")
_LENGTH_LIMIT = 1000


class Forbidden(Refused):
    """It is not this sender's to do."""


def playable(board: Board) -> dict[str, Slot]:
    """The characters that a seated player may play, by their true name's key. Some may be hidden."""
    known = ((board.known(slot.id), slot) for slot in board.slots.values())
    return {name_key(who.name): slot for who, slot in known if who.party}


def as_gm_would_type(board: Board, slot: Slot, line: str) -> str:
    if len(line) > _LENGTH_LIMIT:
        raise Refused(f"a player's command is at most {_LENGTH_LIMIT:,} characters")
    command = split(line)
    if command is None or command.verb not in _SHAPES:
        raise Forbidden("only the GM can do that")
    fewest, most, options = _SHAPES[command.verb]
    if not fewest <= len(command.words) <= most or not command.options.keys() <= set(options):
        raise Forbidden("only the GM can do that")
    _check_now(board, slot, command)
    name = [] if command.verb in _OF_WHOEVER_IS_UP else [board.name(slot.id)]
    return command_line(command.verb, [*name, *command.words], command.options)


def _check_now(board: Board, slot: Slot, command: Command) -> None:
    """These come before the engine's own checks, whose messages may name others."""
    up = board.now.up
    if command.verb in _OF_WHOEVER_IS_UP and not (up and up.slot == slot.id):
        raise Forbidden("it is not your turn")
    if command.verb == "resume" and not slot.held:
        raise Refused("you are not holding a turn")
    if command.verb == "free" and up is None:
        raise Refused("a free action is taken during someone's turn")
    if command.verb == "roll" and not slot.owed:
        raise Refused("you owe no roll")
    if "roll" in command.options and not board.stat(board.lead(slot), "real"):
        raise Forbidden("the program rolls your dice")
    totals = [command.options.get("roll", ""), *(command.words if command.verb == "roll" else ())]
    if not all(text.removeprefix("-").isdecimal() for text in totals if text):
        raise Refused("give one total, as a number")


def for_player(board: Board, slot: Slot, cause: str) -> str:
    """A refusal without the true name behind their own alias."""
    for id in (*slot.members, slot.id):
        cause = cause.replace(board.name(id), board.passes_for(id))
    return cause

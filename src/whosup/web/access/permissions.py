"""Whom a player may play, and what they may send. Each command says for itself whether they may."""

from whosup.engine.board import Board
from whosup.engine.commands import VERBS
from whosup.engine.state import Slot
from whosup.engine.tokenize import Command, split
from whosup.engine.viewer import Viewer
from whosup.errors import Forbidden, Refused
from whosup.text import name_key
from whosup.views.offers import as_offered

_LENGTH_LIMIT = 1000


def playable(board: Board) -> dict[str, Slot]:
    """The characters that a seated player may play, by their true name's key. Some may be hidden."""
    known = ((board.known(slot.id), slot) for slot in board.slots.values())
    return {name_key(who.name): slot for who, slot in known if who.party}


def players_command(board: Board, slot: Slot, line: str) -> Command:
    """What a player sent, with their character's name put in, if the command allows players to send it."""
    if len(line) > _LENGTH_LIMIT:
        raise Refused(f"a player's command is at most {_LENGTH_LIMIT:,} characters")
    command = split(line)
    allowed = VERBS[command.verb].players if command and command.verb in VERBS else None
    if command and allowed and allowed.offered:
        if not (board.now.running and (offered := as_offered(board, Viewer(seat=slot.id), command))):
            raise Forbidden("that is not one of your choices just now")
        return offered
    if not (command and allowed and allowed.fits(command)):
        raise Forbidden("only the GM can do that")
    if allowed.on_their_turn and not (board.now.up and board.now.up.slot == slot.id):
        raise Forbidden("it is not your turn")
    if allowed.check:
        allowed.check(board, slot, command)
    name, options = board.name(slot.id), {**command.options, **allowed.adds}
    if allowed.name_as:
        return Command.of(command.verb, command.words, options | {allowed.name_as: name})
    return Command.of(command.verb, [*[name] * (not allowed.on_their_turn), *command.words], options)


def for_player(board: Board, slot: Slot, cause: str) -> str:
    """A refusal without the true name behind their own alias."""
    for id in (*slot.members, slot.id):
        cause = cause.replace(board.name(id), board.passes_for(id))
    return cause

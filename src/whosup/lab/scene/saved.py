"""A saved fight as the lab studies it: the board as it stood at the start, with every stat as it was shown.

The board is written out as commands, so that it can be tried under another rule or edited in the workshop.
The fight's own commands would not do: they would roll dice such as hp=2d6 again.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, takewhile

from whosup.engine.board import Board
from whosup.engine.events import fold
from whosup.engine.history import History
from whosup.engine.state import Combatant, Slot, State
from whosup.engine.tokenize import Command
from whosup.formula.tree import BIGGEST
from whosup.lab.scene.reading import Scene
from whosup.lab.scene.writing import Joiner, declaration, joining_commands, queued_rolls
from whosup.rules.fields import written


def saved_scene(history: History, name: str) -> Scene:
    # Starting brings in a kept party's latest wounds, but it uses up the rolls that were queued before it.
    states = takewhile(lambda state: state.now.preparing, accumulate(history.done, fold, initial=State()))
    *_, prepared = states
    board = history.at_start
    commands = [Command.of("rules", [board.rule.name], {k: written(v) for k, v in prepared.settings.items()})]
    slots = sorted(board.slots.values(), key=lambda slot: slot.id)
    commands += joining_commands(board.rule, [_joiner(board, slot, history.board) for slot in slots])
    commands += _plans(board, Board(board.rule, prepared))
    if not board.now.preparing:
        commands.append(Command.of("start", [], _surprise(board)))
    return Scene(name, board.rule, tuple(enumerate(commands, 1)), typed=False)


def _armed(member: Combatant, latest: Board) -> Combatant:
    """A GM often writes in an attack only when the lab asks for one, which may be long after the start."""
    if member.given.get("deals") or member.id not in latest.combatants:
        return member
    now = latest.combatants[member.id].given
    return replace(member, given=member.given | {key: now[key] for key in ("hit", "deals") if now.get(key)})


def _joiner(board: Board, slot: Slot, latest: Board) -> Joiner:
    members = [replace(_armed(member, latest), rolled_from={}) for member in board.members(slot)]
    return Joiner(members, slot.mob, slot.lot if slot.lot <= BIGGEST else None)


def _plans(board: Board, prepared: Board) -> Iterator[Command]:
    """The rolls that were queued and the actions that were declared before the start."""
    for slot in prepared.slots.values():
        if slot.id not in board.slots or not board.stands(board.slots[slot.id]):
            continue
        name = board.name(slot.id)
        if slot.queue:
            yield queued_rolls(board.rule, name, slot.queue)
        if declared := prepared.clock.declared(prepared, slot):
            yield declaration(board.rule, name, board.lead(board.slots[slot.id]), declared)


def _surprise(board: Board) -> dict[str, str]:
    """The options of `start` that give this fight's surprise."""
    slots = sorted(board.slots.values(), key=lambda slot: slot.id)
    options = {
        "surprised": _listed(
            board, [slot for slot in slots if slot.surprised or slot.id in board.now.surprised]
        ),
        "surprise": "" if board.now.surprise == next(iter(board.rule.surprise), "") else board.now.surprise,
        "opportunists": _listed(board, [slot for slot in slots if slot.opportunist]),
    }
    return {key: text for key, text in options.items() if text and options["surprised"]}


def _listed(board: Board, slots: Sequence[Slot]) -> str:
    return ",".join(board.name(slot.id) for slot in slots)

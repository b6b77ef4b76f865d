"""A saved fight as the lab studies it: the board as it stood at the start, with every stat as it was shown.

The board is written out as commands, so that it can be tried under another rule or edited in the workshop.
The fight's own commands would not do: they would roll dice such as hp=2d6 again.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate, count, takewhile

from whosup.engine.board import Board
from whosup.engine.events import fold
from whosup.engine.history import History
from whosup.engine.state import Combatant, Slot, State, Stats
from whosup.engine.tokenize import Command
from whosup.formula.tree import BIGGEST
from whosup.lab.scene.reading import Scene
from whosup.rules.fields import all_written, written
from whosup.rules.rule import Rule
from whosup.text import name_key


def saved_scene(history: History, name: str) -> Scene:
    # Starting brings in a kept party's latest wounds, but it uses up the rolls that were queued before it.
    states = takewhile(lambda state: state.now.preparing, accumulate(history.done, fold, initial=State()))
    *_, prepared = states
    board = history.at_start
    commands = [Command.of("rules", [board.rule.name], {k: written(v) for k, v in prepared.settings.items()})]
    commands += _combatants(board)
    commands += _plans(board, Board(board.rule, prepared))
    if not board.now.preparing:
        commands.append(Command.of("start", [], _surprise(board)))
    return Scene(name, board.rule, tuple(enumerate(commands, 1)), typed=False)


def _as_typed(rule: Rule, stats: Stats) -> dict[str, str]:
    """Leave out what goes without saying, such as the speed that a weapon stands for."""
    typed = all_written(stats)
    for stat in rule.stats.values():
        if stat.sets and stats.get(stat.name):
            typed.pop(stat.sets, None)
            if stat.plus and stats.get(stat.plus) == 0:
                typed.pop(stat.plus)
    return typed


def _sheet(rule: Rule, who: Combatant) -> dict[str, str]:
    typed = _as_typed(rule, who.given)
    if "hp" in typed and (most := typed.pop("max_hp", typed["hp"])) != typed["hp"]:
        typed["hp"] += f"/{most}"
    # Everyone is given a side, so the usual one was most likely never typed.
    if typed.get("side") == rule.stats["side"].default:
        del typed["side"]
    return typed


def _combatants(board: Board) -> Iterator[Command]:
    added: list[str] = []
    for slot in sorted(board.slots.values(), key=lambda slot: slot.id):
        members = board.members(slot)
        lot = {"lot": str(slot.lot)} if slot.lot <= BIGGEST else {}
        if slot.mob is None:
            yield Command.of("add", [members[0].name], _sheet(board.rule, members[0]) | lot)
        else:
            yield from _mob(board, slot, lot, added)
        for member in members:
            added.append(name_key(member.name))
            for own in member.learned:
                action = [] if own.action == board.rule.default_action.name else [own.action]
                yield Command.of("learn", [member.name, own.name, *action], _as_typed(board.rule, own.stats))


def _mob(board: Board, slot: Slot, lot: dict[str, str], added: Sequence[str]) -> Iterator[Command]:
    title, members = str(slot.mob), board.members(slot)
    # `add` would put a second number on an alias, so each member's is set afterwards.
    shared = {key: text for key, text in _sheet(board.rule, board.lead(slot)).items() if key != "alias"}
    base = title
    numbered = [member.name for member in members] == [f"{title} {n + 1}" for n in range(len(members))]
    if not numbered or any(name.startswith(f"{name_key(title)} ") for name in added):
        # `add` would not give these names, so the mob joins under a name that nobody uses and is renamed.
        spares = (f"Mob{number}" for number in count(1))
        base = next(spare for spare in spares if not any(n.startswith(name_key(spare)) for n in board.ids))
    yield Command.of("add", [base], shared | {"copies": str(len(members)), "mob": "yes"} | lot)
    if base != title:
        yield Command.of("rename", [base, title])
    for number, member in enumerate(members, 1):
        if base != title:
            yield Command.of("rename", [f"{base} {number}", member.name])
        if own := _differences(board.rule, shared, _sheet(board.rule, member)):
            yield Command.of("set", [member.name], own)


def _differences(rule: Rule, shared: dict[str, str], own: dict[str, str]) -> dict[str, str]:
    """What `set` needs, to turn the mob's stats into one member's."""
    changes = {key: written(rule.stats[key].default) for key in shared if key not in own}
    changes |= {key: text for key, text in own.items() if shared.get(key) != text}
    if "hp" in changes and "/" not in changes["hp"]:
        changes["max_hp"] = changes["hp"]
    for stat in rule.stats.values():
        # A weapon brings its own speed, and clears its plus.
        if stat.sets and stat.name in changes and stat.name in own:
            changes.pop(stat.sets, None)
            changes |= {stat.plus: own[stat.plus]} if stat.plus and stat.plus in own else {}
    return changes


def _plans(board: Board, prepared: Board) -> Iterator[Command]:
    """The rolls that were queued and the actions that were declared before the start."""
    for slot in prepared.slots.values():
        if slot.id not in board.slots or not board.stands(board.slots[slot.id]):
            continue
        name = board.name(slot.id)
        if slot.queue:
            yield Command.of("roll", [name, *slot.queue])
        if declared := prepared.clock.declared(prepared, slot):
            learned = [own.name for own in board.lead(board.slots[slot.id]).learned]
            actions = ",".join(each.name if each.name in learned else each.action for each in declared)
            shared = {
                k: v for k, v in declared[0].stats.items() if all(each.stats.get(k) == v for each in declared)
            }
            yield Command.of("declare", [name, actions], _as_typed(board.rule, shared))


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

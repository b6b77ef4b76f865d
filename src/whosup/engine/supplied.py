"""What formulas can read of the fight: the time, its variables, and totals over a side."""

from typing import TYPE_CHECKING

from whosup.engine.state import MEMORY, Combatant
from whosup.formula.link import ENEMY
from whosup.formula.tree import SUPPLIED

if TYPE_CHECKING:
    from whosup.engine.board import Board, Env


def supplied(board: "Board", combatant: Combatant | None) -> "Env":
    """Only what the rule reads is worked out. Without a combatant, nothing about a side is."""
    values: Env = {"round": board.clock.round(board), "now": board.clock.present(board)}
    if combatant:
        values["state"] = combatant.state or "none"
        side = str(board.stat(combatant, "side"))
        for name in board.rule.supplied:
            if name not in values and name not in board.rule.fight_variables:
                if (side, name) not in board.over_sides:
                    board.over_sides[side, name] = board.fact(_over_a_side, side, name)
                values[name] = board.over_sides[side, name]
    return {SUPPLIED + name: value for name, value in (values | fight_variables(board)).items()}


def fight_variables(board: "Board") -> dict[str, int]:
    kept = board.read(MEMORY).variables
    return {name: kept.get(name, int(each.default or 0)) for name, each in board.rule.fight_variables.items()}


def _over_a_side(board: "Board", side: str, name: str) -> int:
    """`name` is such as "fallen", "best(dex)" or "enemy.total(hp)"."""
    own, word = not name.startswith(ENEMY), name.removeprefix(ENEMY).partition("(")[0]
    everyone = [who for who in board.combatants.values() if (board.stat(who, "side") == side) == own]
    standing = list(filter(board.fights, everyone))
    if word in ("standing", "fallen"):
        return len(standing) if word == "standing" else len(everyone) - len(standing)
    formula = board.rule.supplied[name].parts[0]
    each = [formula.value(board.rule.env(board.stats(who)) | board.rolls_of(who)) for who in standing]
    return sum(each) if word == "total" else (max if word == "best" else min)(each, default=0)

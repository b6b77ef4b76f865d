"""What both kernels do: set a fight up, keep the order, strike, and count the result."""

from typing import Any

import numpy as np

from whosup.lab.simulate import luck
from whosup.lab.simulate.compiling import compiled
from whosup.lab.simulate.layout import DOWN, FIRST_ADDED, LENGTHS, NEVER, RANDOM, Field, Tables
from whosup.lab.simulate.luck import below, draw, pick

_ONE = np.uint64(1)


@compiled
def set_up(tables: Tables, field: Field, key: int) -> None:
    rows, size = tables.rows, len(field.fighters)
    for place in range(size):
        field.order[place] = tables.lots[place]
    luck.shuffle(key, field.order, tables.fixed)
    for place in range(size):
        field.fighters[field.order[place]].lot = place << tables.who_bits | field.order[place]
    for side in range(len(field.foes_left)):
        field.foes_left[side] = 0
    for who in range(size):
        fighter = field.fighters[who]
        health = rows[pick(rows, fighter.hp_at, fighter.hp_size, draw(key, luck.HP, who))]
        fighter.hp = fighter.start_hp = health.a
        fighter.health = health.b
        fighter.floor = fighter.reserve if fighter.reserve >= 0 else (health.a + 1) // 2
        fighter.condition = tables.conditions[fighter.health + fighter.hp * fighter.tracked]
        own = pick(rows, fighter.fate_at, fighter.fate_size, draw(key, luck.FATE, who))
        shared = pick(
            rows, fighter.side_fate_at, fighter.side_fate_size, draw(key, luck.FATE, size + fighter.side)
        )
        fighter.fate = rows[own].a + rows[shared].a
        fighter.stance = fighter.condition + fighter.fate
        fighter.fall = fighter.step = fighter.aware = fighter.pending = fighter.spoilable = fighter.bid = 0
        for side in range(len(field.foes_left)):
            field.foes[side, field.foes_left[side]] = who
            field.foes_left[side] += side != fighter.side
    for place in range(len(field.tree)):
        field.tree[place] = NEVER


@compiled
def due(tree: Any, who: int) -> Any:
    return tree[np.uint64(len(tree) // 2 + who)]


@compiled
def reorder(tree: Any, who: int, key: int) -> int:
    """Give a fighter a new key. Gives the least of all."""
    place = np.uint64(len(tree) // 2 + who)
    tree[place] = key
    while place > _ONE:
        key = min(key, tree[place ^ _ONE])
        place >>= _ONE
        tree[place] = key
    return key


@compiled
def hurt(tables: Tables, fighter: Any, harm: int) -> Any:
    """Whether their condition has changed."""
    fighter.hp = max(0, fighter.hp - harm)
    condition = (
        tables.conditions[np.uint64(fighter.health + fighter.hp * fighter.tracked)] if fighter.hp else DOWN
    )
    if condition == fighter.condition:
        return False
    fighter.condition = condition
    fighter.stance = max(0, condition) + fighter.fate + fighter.fall
    return True


@compiled
def drop(field: Field, who: int) -> None:
    reorder(field.tree, who, NEVER)
    for side in range(len(field.foes_left)):
        kept = 0
        for place in range(field.foes_left[side]):
            foe = field.foes[side, kept] = field.foes[side, place]
            kept += foe != who
        field.foes_left[side] = kept


@compiled
def strike(tables: Tables, field: Field, fighter: Any, move: Any, key: int, blows: int, in_turn: bool) -> Any:
    """One attack. Gives its target, and the harm that is theirs to take."""
    foes, left = field.foes[fighter.side], field.foes_left[fighter.side]
    who = foes[0]
    if move.target == RANDOM:
        who = foes[below(draw(key, luck.TARGET, blows), left)]
    elif move.target != FIRST_ADDED:
        for place in range(1, left):
            who = foes[place] if field.fighters[foes[place]].hp < field.fighters[who].hp else who
    target = field.fighters[who]
    blow = tables.blows[np.uint64(move.attack + tables.stances[target.stance].defence)]
    row = tables.rows[pick(tables.rows, blow.at, blow.size, draw(key, luck.BLOW, blows))]
    return who, row.b if in_turn and not target.aware else row.a


@compiled
def finish(field: Field, length: int, per_round: int) -> None:
    """A side has won if it has no foes and someone standing."""
    winner = len(field.foes_left)
    for fighter in field.fighters:
        stands = fighter.condition != DOWN
        fighter.survived += stands
        fighter.lost_to_blows += fighter.start_hp - fighter.hp
        winner = fighter.side if stands and field.foes_left[fighter.side] == 0 else winner
    field.wins[winner] += 1
    if winner < len(field.foes_left):
        field.lengths[max(0, min(LENGTHS - 1, (length + per_round - 1) // per_round))] += 1
        field.lengths[LENGTHS] += length

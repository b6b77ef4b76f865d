"""Fights on the count. A key is, from the top: the count, turn or landing, ties, the lot, and who."""

import numpy as np

from whosup.lab.simulate import luck
from whosup.lab.simulate.compiling import compiled
from whosup.lab.simulate.layout import DOWN, Field, Tables
from whosup.lab.simulate.luck import draw, pick
from whosup.lab.simulate.melee import drop, due, finish, hurt, reorder, set_up, strike


@compiled
def play_on_count(tables: Tables, field: Field, seed: int, first: int, last: int) -> None:
    for fight in range(first, last):
        key = draw(seed, luck.FIGHT, fight)
        set_up(tables, field, key)
        for who in range(len(field.fighters)):
            fighter = field.fighters[who]
            stance = tables.stances[fighter.stance]
            row = tables.rows[
                pick(tables.rows, stance.first_at, stance.first_size, draw(key, luck.FIRST, who))
            ]
            reorder(field.tree, who, _turn_key(tables, row.a - tables.earliest) + stance.tie + fighter.lot)
        finish(field, _fight(tables, field, key) + tables.earliest, tables.round)


@compiled
def _turn_key(tables: Tables, count: int) -> int:
    return (2 * count + 1) << tables.time_shift


@compiled
def _fight(tables: Tables, field: Field, key: int) -> int:
    """Gives the last count."""
    soonest, turns, blows, count = field.tree[1], 0, 0, 0
    who_mask = (1 << tables.who_bits) - 1
    while turns < tables.cap:
        who, count = soonest & who_mask, soonest >> tables.time_shift >> 1
        fighter = field.fighters[who]
        stance = tables.stances[fighter.stance]
        in_turn = bool(soonest >> tables.time_shift & 1)
        fighter.aware |= in_turn
        # Whoever is up stays up, whatever the blow that opens their turn does to the order.
        opens_turn = in_turn and fighter.pending > 0
        if fighter.pending:
            # A landing: a stop of its own, or the opening of their turn, which then comes round again.
            move = tables.moves[np.uint64(stance.moves + fighter.pending - 1)]
            fighter.pending = fighter.spoilable = 0
            soonest = soonest if opens_turn else reorder(field.tree, who, fighter.next + stance.tie)
        else:
            step = fighter.step
            move = tables.moves[np.uint64(stance.moves + step)]
            fighter.step = step + 1 if step + 1 < fighter.steps else 0
            timing = tables.rows[
                pick(tables.rows, move.timing_at, move.timing_size, draw(key, luck.FALL, turns))
            ]
            turns += 1
            fighter.turns += 1
            rest = turns * tables.arrival_step + fighter.lot
            fighter.next = following = _turn_key(tables, count + timing.b) + rest
            if timing.a:
                fighter.pending, fighter.spoilable = step + 1, move.spoils
                if timing.a < timing.b:
                    following = (2 * (count + timing.a) << tables.time_shift) + rest
                soonest = reorder(field.tree, who, following + stance.tie)
                continue
            soonest = reorder(field.tree, who, following + stance.tie)
        struck, harm = strike(tables, field, fighter, move, key, blows, in_turn)
        blows += 1
        target = field.fighters[struck]
        tie = tables.stances[target.stance].tie
        spoiled = target.spoilable * harm > 0
        if hurt(tables, target, harm) or spoiled:
            if target.condition == DOWN:
                drop(field, struck)
                if field.foes_left[fighter.side] == 0:
                    break
            else:
                when = target.next if spoiled else due(field.tree, struck) - tie
                if spoiled:
                    target.pending = target.spoilable = 0
                reorder(field.tree, struck, when + tables.stances[target.stance].tie)
            soonest = soonest if opens_turn else field.tree[1]
    return int(count)

"""Fights on the count. A key is, from the top: the count, turn or landing, ties, the lot, and who."""

from typing import Any

import numpy as np

from whosup.lab.simulate import dice, melee
from whosup.lab.simulate.compiling import compiled
from whosup.lab.simulate.dice import draw, pick, roll
from whosup.lab.simulate.layout import DOWN, LANES, Lanes, Tables
from whosup.lab.simulate.melee import move_on, slot


@compiled
def play_on_count(tables: Tables, field: Lanes, seed: int, steps: int) -> None:
    """So many steps in every lane, or until the field has no fights left."""
    fights = field.fights[0]
    for _ in range(steps):
        melee.look_ahead(tables, field)
        idle = 0
        for lane in range(LANES):
            if fights.playing[lane]:
                if _step(tables, field, lane) or fights.turns[lane] >= tables.cap:
                    count = fights.soonest[lane] >> tables.time_shift >> 1
                    melee.finish(tables, field, lane, count + tables.earliest)
            elif fights.next < fights.last:
                melee.set_up(tables, field, lane, seed)
                _first_turns(tables, field, lane)
            else:
                idle += 1
        if idle == LANES:
            return


@compiled
def _first_turns(tables: Tables, field: Lanes, lane: int) -> None:
    for who in range(len(tables.builds)):
        fighter, key = field.fighters[slot(who, lane)], field.fights[0].key[lane]
        stance = tables.stances[fighter.stance]
        melee.take_move(tables, fighter)
        fighter.key = stance.tie + fighter.lot
        first = roll(tables.rows, stance.first_at, stance.first_size, key, dice.FIRST, fighter.dice)
        field.due[slot(who, lane)] = (
            (2 * (first.a - tables.earliest) + 1) << tables.time_shift
        ) + fighter.key


@compiled
def _step(tables: Tables, field: Lanes, lane: int) -> Any:
    """A turn or a landing. Whether it ends the fight."""
    fights = field.fights[0]
    own, soonest, in_turn = np.uint64(fights.up[lane]), fights.soonest[lane], 1
    fighter, now = field.fighters[own], soonest >> tables.time_shift
    if fighter.pending:
        # A landing: a stop of its own, or the opening of their turn.
        in_turn = now & 1
        fighter.aware |= in_turn
        fighter.pending = fighter.spoilable = 0
        field.due[own] = fighter.next + fighter.key
        # Whoever is up stays up, whatever this blow does to the order.
        fights.staying[lane] = soonest * in_turn
    else:
        bits = draw(fights.key[lane], dice.FALL, fighter.dice)
        timing = pick(tables.rows, fighter.timing_at, fighter.timing_size, bits)
        lands, ends = timing.a, timing.b
        fighter.dice += len(tables.builds)
        fighter.turns += 1
        fighter.aware = 1
        fights.turns[lane] = turns = fights.turns[lane] + 1
        following = ((now + 2 * ends) << tables.time_shift) + turns * tables.arrival_step
        if lands:
            fighter.pending, fighter.spoilable, fighter.next = 1, fighter.spoils, following
            sooner = (2 * (ends - lands) + 1) * (lands < ends) << tables.time_shift
            field.due[own] = following - sooner + fighter.key
            return False
        field.due[own] = following + fighter.key
    over = _attack(tables, field, lane, fighter, in_turn)
    if fighter.follow_up:
        while fighter.follow_up and not over:
            melee.follow_up(tables, field, lane, fighter)
            over = _attack(tables, field, lane, fighter, in_turn)
        melee.take_move(tables, fighter)
    move_on(tables, fighter)
    return over


@compiled
def _attack(tables: Tables, field: Lanes, lane: int, fighter: Any, in_turn: int) -> Any:
    """Whether it ends the fight."""
    struck, harm = melee.strike(tables, field, lane, fighter, in_turn)
    target = field.fighters[slot(struck, lane)]
    if target.spoilable * harm:
        target.pending = target.spoilable = 0
        field.due[slot(struck, lane)] = target.next + target.key
        move_on(tables, target)
    target.hp -= harm
    if target.hp < target.holds:
        melee.worsen(tables, target, struck)
        if target.condition == DOWN:
            return melee.drop(field, lane, struck)
        key = tables.stances[target.stance].tie + target.lot
        field.due[slot(struck, lane)] += key - target.key
        target.key = key
    return False

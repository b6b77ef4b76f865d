"""Fights in rounds. A key is, from the top: the turn's rank among all there can be, the lot, and who."""

from typing import Any

import numpy as np

from whosup.lab.simulate import dice, melee
from whosup.lab.simulate.compiling import compiled
from whosup.lab.simulate.dice import roll
from whosup.lab.simulate.layout import DOWN, LANES, NEVER, NO_BID, TO_GO_FIRST, Lanes, Tables
from whosup.lab.simulate.melee import slot, take_move


@compiled
def play_in_rounds(tables: Tables, field: Lanes, seed: int, steps: int) -> None:
    """So many steps in every lane, or until the field has no fights left."""
    fights = field.fights[0]
    for _ in range(steps):
        melee.look_ahead(tables, field)
        idle = 0
        for lane in range(LANES):
            if not fights.playing[lane]:
                if fights.next == fights.last:
                    idle += 1
                    continue
                melee.set_up(tables, field, lane, seed)
                fights.round[lane], fights.may_bid[lane] = tables.first_round - 1, tables.bids
                fights.soonest[lane] = NEVER
                fights.lingering[lane] = fights.decided[lane] = 0
            over = _turn(tables, field, lane) if fights.soonest[lane] < NEVER else _open(tables, field, lane)
            if tables.instant_shift:
                fights.decided[lane] |= over
                over = fights.decided[lane] > 0 and fights.lingering[lane] == 0
            if over or fights.turns[lane] >= tables.cap:
                melee.finish(tables, field, lane, fights.round[lane])
        if idle == LANES:
            return


@compiled
def _place(tables: Tables, field: Lanes, lane: int, who: int) -> None:
    """After a change of stance or bid."""
    fighter, stride = field.fighters[slot(who, lane)], tables.builds[who].stride
    stance = tables.stances[fighter.stance]
    score = (stance.score if tables.live else fighter.base) + fighter.bid
    # A score's row has a key for each turn taken, and at its end a row of its own for the surprise round.
    fighter.key = stance.keys + score * stride + (stride - 2) * (field.fights[0].round[lane] == 0)
    key = tables.keys[np.uint64(fighter.key + fighter.taken)] + fighter.lot
    field.due[slot(who, lane)] = key | NEVER * (fighter.condition == DOWN)


@compiled
def _open(tables: Tables, field: Lanes, lane: int) -> Any:
    """The next round. Whether the fight ends first. One without a turn counts as one towards the cap."""
    fights, rows, size = field.fights[0], tables.rows, len(tables.builds)
    fights.turns[lane] += (fights.round[lane] >= 1) & (fights.turns[lane] == fights.opened[lane])
    if fights.turns[lane] >= tables.cap:
        return True
    fights.opened[lane] = fights.turns[lane]
    fights.round[lane] = round = fights.round[lane] + 1
    key, first_draw = fights.key[lane], 2 * size * round
    for who in range(size):
        fighter, build = field.fighters[slot(who, lane)], tables.builds[who]
        if tables.rolls_again:
            own = roll(rows, build.fall_at, build.fall_size, key, dice.FALL, first_draw + build.lead)
            side = roll(
                rows, build.side_fall_at, build.side_fall_size, key, dice.FALL, first_draw + size + build.side
            )
            fighter.stance, fighter.fall = fighter.stance - fighter.fall + own.a + side.a, own.a + side.a
        if fighter.steps > 1 or tables.rolls_again or round == tables.first_round:
            fighter.step = 0
            take_move(tables, fighter)
        fighter.base = tables.stances[fighter.stance].score
        fighter.bid *= tables.bids_once
        fighter.taken, fighter.pending, fighter.spoilable = 0, 1, build.spoils
        _place(tables, field, lane, who)
    if fights.may_bid[lane] and (round or tables.bids_in_surprise):
        fights.may_bid[lane] = not tables.bids_once
        return _bid(tables, field, lane)
    return False


@compiled
def _offer(tables: Tables, field: Lanes, lane: int, who: int) -> int:
    """The fewest points that reach their aim, against scores without bids; 0 if they cannot afford it."""
    fighter, build = field.fighters[slot(who, lane)], tables.builds[who]
    stance = tables.stances[fighter.stance]
    reserve = build.reserve if build.reserve >= 0 else (fighter.start_hp + 1) >> 1
    spare = (fighter.hp - max(stance.keep, reserve)) | -(fighter.condition == DOWN)
    if build.aim != TO_GO_FIRST:
        return int(
            stance.bonus * ((field.fights[0].round[lane] > 0) & (stance.bonus * stance.price <= spare))
        )
    goal, points = NEVER, 0
    for place in range(field.foes[fighter.foes]):
        goal = min(goal, field.due[slot(field.foes[np.uint64(fighter.foes + 1 + place)], lane)])
    while points <= stance.most and points * stance.price <= spare:
        if tables.keys[np.uint64(fighter.key + points * build.stride)] + fighter.lot < goal:
            return points
        points += 1
    return 0


@compiled
def _bid(tables: Tables, field: Lanes, lane: int) -> Any:
    """Whether they end the fight."""
    for who in range(len(tables.builds)):
        bidding = tables.builds[who].aim != NO_BID
        field.fighters[slot(who, lane)].offer = _offer(tables, field, lane, who) if bidding else 0
    over = False
    for who in range(len(tables.builds)):
        fighter, tally = field.fighters[slot(who, lane)], field.tallies[who]
        if fighter.offer:
            cost = fighter.offer * tables.stances[fighter.stance].price
            fighter.bid = fighter.offer
            fighter.hp -= cost
            tally.lost_to_bids += cost
            tally.lost_to_blows -= cost
            if fighter.hp < fighter.holds:
                melee.worsen(tables, fighter, who)
                over = melee.drop(field, lane, who) if fighter.condition == DOWN else over
            _place(tables, field, lane, who)
    return over


@compiled
def _turn(tables: Tables, field: Lanes, lane: int) -> Any:
    """Whether it ends the fight."""
    fights = field.fights[0]
    own = np.uint64(fights.up[lane])
    fighter = field.fighters[own]
    # `pending` is 0 when what they declared has been spoiled.
    attacks, fighter.pending, fighter.spoilable, fighter.aware = fighter.pending, 1, 0, 1
    fights.turns[lane] += 1
    fighter.turns += 1
    fighter.extra_turns += fighter.taken > 0
    fighter.taken += 1
    field.due[own] = tables.keys[np.uint64(fighter.key + fighter.taken)] + fighter.lot
    shift = tables.instant_shift
    instant = fights.soonest[lane] >> shift
    if shift:
        if fighter.condition == DOWN and field.due[own] >> shift != instant:
            field.due[own] = NEVER
            fights.lingering[lane] -= 1
        attacks = attacks * (field.foes[fighter.foes] > 0)
    if not attacks:
        return False
    over = _attack(tables, field, lane, fighter, instant)
    if fighter.follow_up:
        while fighter.follow_up and field.foes[fighter.foes]:
            melee.follow_up(tables, field, lane, fighter)
            over |= _attack(tables, field, lane, fighter, instant)
        take_move(tables, fighter)
    melee.move_on(tables, fighter)
    return over


@compiled
def _attack(tables: Tables, field: Lanes, lane: int, fighter: Any, instant: int) -> Any:
    """Whether it ends the fight."""
    fights, shift = field.fights[0], tables.instant_shift
    struck, harm = melee.strike(tables, field, lane, fighter, 1)
    target = field.fighters[slot(struck, lane)]
    target.pending &= target.spoilable * harm == 0
    target.hp -= harm
    if target.hp < target.holds:
        melee.worsen(tables, target, struck)
        if target.condition == DOWN:
            due, over = field.due[slot(struck, lane)], melee.drop(field, lane, struck)
            if shift and due >> shift == instant:
                field.due[slot(struck, lane)] = due
                fights.lingering[lane] += 1
            return over
        _place(tables, field, lane, struck)
    return False

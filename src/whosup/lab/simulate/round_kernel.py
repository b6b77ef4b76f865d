"""Fights in rounds. A key is, from the top: the turn's rank among all there can be, the lot, and who."""

from typing import Any

import numpy as np

from whosup.lab.simulate import luck
from whosup.lab.simulate.compiling import compiled
from whosup.lab.simulate.layout import DOWN, NEVER, NO_BID, TO_GO_FIRST, Field, Tables
from whosup.lab.simulate.luck import draw, pick
from whosup.lab.simulate.melee import drop, due, finish, hurt, reorder, set_up, strike


@compiled
def play_in_rounds(tables: Tables, field: Field, seed: int, first: int, last: int) -> None:
    for fight in range(first, last):
        key = draw(seed, luck.FIGHT, fight)
        set_up(tables, field, key)
        finish(field, _fight(tables, field, key), 1)


@compiled
def _key(tables: Tables, fighter: Any, round: int, points: int, taken: int) -> Any:
    """Of their next turn. A score's row has one for each turn taken, and last the surprise round's."""
    stance = tables.stances[fighter.stance]
    score = (stance.score if tables.live else fighter.base) + points
    column = taken if round else fighter.stride - 1 - min(1, taken)
    return tables.keys[np.uint64(stance.keys + score * fighter.stride + column)] + fighter.lot


@compiled
def _roll(tables: Tables, field: Field, key: int, round: int) -> None:
    rows, size = tables.rows, len(field.fighters)
    for who in range(size):
        fighter = field.fighters[who]
        if fighter.condition == DOWN:
            continue
        if tables.rolls_again:
            bits = draw(key, luck.FALL, 2 * size * round + who)
            side_bits = draw(key, luck.FALL, 2 * size * round + size + fighter.side)
            fighter.fall = rows[pick(rows, fighter.fall_at, fighter.fall_size, bits)].a
            fighter.fall += rows[pick(rows, fighter.side_fall_at, fighter.side_fall_size, side_bits)].a
            fighter.stance = fighter.condition + fighter.fate + fighter.fall
        fighter.base = tables.stances[fighter.stance].score
        fighter.bid *= tables.bids_once
        fighter.taken, fighter.pending, fighter.spoilable = 0, 1, fighter.spoils
        field.tree[len(field.tree) // 2 + who] = _key(tables, fighter, round, fighter.bid, 0)


@compiled
def _offer(tables: Tables, field: Field, fighter: Any, round: int) -> int:
    """The fewest points that reach their aim, against scores without bids; 0 if they cannot afford it."""
    stance = tables.stances[fighter.stance]
    spare = fighter.hp - max(stance.keep, fighter.floor)
    goal, taken = NEVER, 0 if fighter.aim == TO_GO_FIRST else 1
    for place in range(field.foes_left[fighter.side] * (fighter.aim == TO_GO_FIRST)):
        goal = min(goal, due(field.tree, field.foes[fighter.side, place]))
    points = 0
    while points <= stance.most and points * stance.price <= spare:
        if _key(tables, fighter, round, points, taken) < goal:
            return points
        points += 1
    return 0


@compiled
def _bid(tables: Tables, field: Field, round: int) -> None:
    for fighter in field.fighters:
        bidding = fighter.aim != NO_BID and fighter.condition != DOWN
        fighter.offer = _offer(tables, field, fighter, round) if bidding else 0
    for who in range(len(field.fighters)):
        fighter = field.fighters[who]
        if fighter.offer:
            cost = fighter.offer * tables.stances[fighter.stance].price
            fighter.bid = fighter.offer
            fighter.lost_to_bids += cost
            fighter.lost_to_blows -= cost
            hurt(tables, fighter, cost)
            if fighter.condition == DOWN:
                drop(field, who)
            else:
                field.tree[len(field.tree) // 2 + who] = _key(tables, fighter, round, fighter.bid, 0)


@compiled
def _is_over(field: Field) -> bool:
    for left in field.foes_left:  # noqa: SIM110
        if left == 0:
            return True
    return False


@compiled
def _fight(tables: Tables, field: Field, key: int) -> int:
    """Gives the last round. A round without a turn counts as one towards the cap."""
    tree, who_mask = field.tree, (1 << tables.who_bits) - 1
    round, turns, blows, may_bid = tables.first_round - 1, 0, 0, tables.bids
    while turns < tables.cap:
        round += 1
        _roll(tables, field, key, round)
        if may_bid and (round or tables.bids_in_surprise):
            _bid(tables, field, round)
            may_bid = not tables.bids_once
            if _is_over(field):
                break
        for place in range(len(tree) // 2 - 1, 0, -1):
            tree[place] = min(tree[2 * place], tree[2 * place + 1])
        soonest = tree[1]
        turns += soonest >= NEVER and round > 0
        while soonest < NEVER and turns < tables.cap:
            who = soonest & who_mask
            fighter = field.fighters[who]
            step = fighter.taken % fighter.steps if fighter.steps > 1 else 0
            move = tables.moves[np.uint64(tables.stances[fighter.stance].moves + step)]
            # `pending` is 0 when what they declared has been spoiled.
            attacks, fighter.pending, fighter.spoilable, fighter.aware = fighter.pending, 1, 0, 1
            turns += 1
            fighter.turns += 1
            fighter.extra_turns += fighter.taken > 0
            fighter.taken += 1
            soonest = reorder(tree, who, _key(tables, fighter, round, fighter.bid, fighter.taken))
            if not attacks:
                continue
            struck, harm = strike(tables, field, fighter, move, key, blows, True)
            blows += 1
            target = field.fighters[struck]
            target.pending &= target.spoilable * harm == 0
            if hurt(tables, target, harm):
                if target.condition != DOWN:
                    reorder(tree, struck, _key(tables, target, round, target.bid, target.taken))
                else:
                    drop(field, struck)
                    if field.foes_left[fighter.side] == 0:
                        return round
                soonest = tree[1]
    return round

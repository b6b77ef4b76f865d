"""What both kernels do: set a fight up, find who is next, strike, and count the result."""

from typing import Any

import numpy as np

from whosup.lab.simulate import dice
from whosup.lab.simulate.compiling import compiled
from whosup.lab.simulate.dice import below, draw, pick, roll
from whosup.lab.simulate.layout import DOWN, LANES, LENGTHS, NEVER, RANDOM, WEAKEST, Lanes, Tables


@compiled
def slot(who: int, lane: int) -> Any:
    """A place in `fighters` and `due`."""
    return np.uint64(who * LANES + lane)


@compiled
def _foes_of(field: Lanes, lane: int, side: int) -> Any:
    return np.uint32((side * LANES + lane) * (len(field.tallies) + 1))


@compiled
def set_up(tables: Tables, field: Lanes, lane: int, seed: int) -> None:
    """Begin the next fight in this lane."""
    fights, rows, size = field.fights[0], tables.rows, len(tables.builds)
    fights.key[lane] = key = draw(seed, dice.FIGHT, fights.next)
    fights.next += 1
    fights.playing[lane] = 1
    fights.turns[lane] = fights.blows[lane] = fights.staying[lane] = 0
    for place in range(len(field.order)):
        field.order[place] = tables.lots[place]
    dice.shuffle(key, field.order, tables.fixed)
    for place in range(len(field.order)):
        field.fighters[slot(field.order[place], lane)].lot = place << tables.who_bits | field.order[place]
    for who in range(size):
        fighter, build = field.fighters[slot(who, lane)], tables.builds[who]
        health = roll(rows, build.hp_at, build.hp_size, key, dice.HP, who)
        fighter.hp = fighter.start_hp = health.a
        fighter.health = health.b
        condition = tables.conditions[np.uint64(health.b + health.a * build.tracked)]
        fighter.condition, fighter.holds = condition.stance, condition.holds
        own = roll(rows, build.fate_at, build.fate_size, key, dice.FATE, build.lead)
        shared = roll(rows, build.side_fate_at, build.side_fate_size, key, dice.FATE, size + build.side)
        fighter.stance = condition.stance + own.a + shared.a
        fighter.lot = field.fighters[slot(build.lead, lane)].lot - build.lead + who
        fighter.dice, fighter.steps, fighter.foes = build.lead, build.steps, _foes_of(field, lane, build.side)
        fighter.step = fighter.aware = fighter.pending = fighter.spoilable = 0
        fighter.fall = fighter.bid = fighter.turns = fighter.extra_turns = 0
    for side in range(len(field.wins) - 1):
        at, left = _foes_of(field, lane, side), 0
        for who in range(size):
            field.foes[np.uint64(at + left + 1)] = who
            left += tables.builds[who].side != side
        field.foes[at] = left


@compiled
def take_move(tables: Tables, fighter: Any) -> None:
    """After a change of stance or step."""
    stance = tables.stances[fighter.stance]
    move = tables.moves[np.uint64(stance.moves + fighter.step)]
    fighter.timing_at, fighter.timing_size = move.timing_at, move.timing_size
    fighter.attack, fighter.defence = move.attack, stance.defence
    fighter.target, fighter.spoils, fighter.follow_up = move.target, move.spoils, move.follow_up


@compiled
def move_on(tables: Tables, fighter: Any) -> None:
    """To the next step of their pattern."""
    if fighter.steps > 1:
        fighter.step = (fighter.step + 1) * (fighter.step + 1 < fighter.steps)
        take_move(tables, fighter)


@compiled
def follow_up(tables: Tables, field: Lanes, lane: int, fighter: Any) -> None:
    """Ready the next attack of the same action, with fresh dice. Call `take_move` after the last."""
    fights, move = field.fights[0], tables.moves[fighter.follow_up]
    fighter.attack, fighter.target, fighter.follow_up = move.attack, move.target, move.follow_up
    fights.aim_bits[lane] = draw(fights.key[lane], dice.TARGET, fights.blows[lane])
    fights.blow_bits[lane] = draw(fights.key[lane], dice.BLOW, fights.blows[lane])


@compiled
def look_ahead(tables: Tables, field: Lanes) -> None:
    """Who is next in each lane, and the dice of the next blow, in loops that the compiler vectorises."""
    fights, size = field.fights[0], len(tables.builds)
    for lane in range(LANES):
        fights.aim_bits[lane] = draw(fights.key[lane], dice.TARGET, fights.blows[lane])
        fights.blow_bits[lane] = draw(fights.key[lane], dice.BLOW, fights.blows[lane])
        fights.soonest[lane] = NEVER
    # Given a bound that it could see, the compiler would unroll these instead.
    lanes = len(field.due) // size
    for who in range(size):
        for lane in range(lanes):
            fights.soonest[lane] = min(fights.soonest[lane], field.due[slot(who, lane)])
    for lane in range(lanes):
        fights.soonest[lane] = soonest = fights.staying[lane] or fights.soonest[lane]
        fights.staying[lane] = 0
        fights.up[lane] = slot(soonest & (1 << tables.who_bits) - 1, lane)


@compiled
def strike(tables: Tables, field: Lanes, lane: int, fighter: Any, in_turn: int) -> Any:
    """One attack. Gives its target, and the harm that is theirs to take."""
    fights, who = field.fights[0], _aim(field, lane, fighter)
    fights.blows[lane] += 1
    target = field.fighters[slot(who, lane)]
    blow = tables.blows[np.uint64(fighter.attack + target.defence)]
    row = pick(tables.rows, blow.at, blow.size, fights.blow_bits[lane])
    return who, row.a + row.b * (in_turn > target.aware)


@compiled
def _aim(field: Lanes, lane: int, fighter: Any) -> Any:
    fighters, foes, left = field.fighters, field.foes, field.foes[fighter.foes]
    if fighter.target == RANDOM:
        return foes[np.uint64(fighter.foes + 1 + below(field.fights[0].aim_bits[lane], left))]
    who = foes[np.uint64(fighter.foes + 1)]
    if fighter.target == WEAKEST:
        for place in range(1, left):
            other = foes[np.uint64(fighter.foes + 1 + place)]
            who = other if fighters[slot(other, lane)].hp < fighters[slot(who, lane)].hp else who
    return who


@compiled
def worsen(tables: Tables, fighter: Any, who: int) -> None:
    """After a loss of HP that may have changed their condition."""
    fighter.hp = hp = max(0, fighter.hp)
    condition = tables.conditions[np.uint64(fighter.health + hp * tables.builds[who].tracked)]
    if hp == 0 or condition.stance == DOWN:
        # They keep their last stance, so that a loop over everyone stays within the tables.
        fighter.condition = DOWN
    else:
        fighter.stance += condition.stance - fighter.condition
        fighter.condition, fighter.holds = condition.stance, condition.holds
        take_move(tables, fighter)


@compiled
def drop(field: Lanes, lane: int, who: int) -> Any:
    """Whether that ends the fight."""
    field.due[slot(who, lane)] = NEVER
    foes, over = field.foes, False
    for side in range(len(field.wins) - 1):
        at = kept = _foes_of(field, lane, side)
        for place in range(at + 1, at + 1 + foes[at]):
            foe = foes[np.uint64(kept + 1)] = foes[np.uint64(place)]
            kept += foe != who
        foes[at] = kept - at
        over |= kept == at
    return over


@compiled
def finish(tables: Tables, field: Lanes, lane: int, length: int) -> None:
    """A side has won if it has no foes and someone standing."""
    field.fights[0].playing[lane] = 0
    winner = sides = len(field.wins) - 1
    for who in range(len(tables.builds)):
        fighter, tally = field.fighters[slot(who, lane)], field.tallies[who]
        stands = fighter.condition != DOWN
        tally.turns += fighter.turns
        tally.extra_turns += fighter.extra_turns
        tally.survived += stands
        tally.lost_to_blows += fighter.start_hp - fighter.hp
        winner += (tables.builds[who].side - winner) * (stands & (field.foes[fighter.foes] == 0))
    field.wins[winner] += 1
    if winner < sides:
        field.lengths[max(0, min(LENGTHS - 1, (length + tables.round - 1) // tables.round))] += 1
        field.lengths[LENGTHS] += length

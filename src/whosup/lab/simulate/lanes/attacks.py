"""The attacks of one action, in lanes."""

from collections.abc import Callable
from itertools import accumulate

from whosup.lab.simulate.dice import Stream
from whosup.lab.simulate.lanes import health, ranks
from whosup.lab.simulate.lanes.melee import Melee
from whosup.lab.simulate.lanes.viewpoint import Viewpoint
from whosup.lab.simulate.machine.values import Lanes


def land(melee: Melee, who: Lanes, turn: Lanes, settle: Callable[[], None]) -> None:
    """Make each attack of an action. `turn` is its place among the cast's turns."""
    program = melee.program
    by_turn = [strikes for fighter in melee.cast.fighters for strikes in fighter.strikes]
    choices, attacks = zip(*(strike for strikes in by_turn for strike in strikes), strict=True)
    firsts = [*accumulate(map(len, by_turn), initial=0)][:-1]
    up = melee.up.now
    for number in program.count_to(program.table([*map(len, by_turn)], turn)):
        row = program.table(firsts, turn) + number
        # While a fight goes on, only a second attack or one of the fallen can find no foe.
        sure = not (number.possible or melee.rule.simultaneous)
        has_foes = 1 if sure else _foes_left(melee, who) > 0
        with program.where(melee.can_strike(who) & melee.still_up(up) & has_foes):
            allowed = Viewpoint(melee, who, choices, row).allowed()
            with program.where(allowed):
                target = program.of(0)
                for aim in dict.fromkeys(attack.target for attack in attacks):
                    chosen = program.table([attack.target == aim for attack in attacks], row)
                    target = chosen.choose(_target(melee, who, aim), target)
                view, blow = Viewpoint(melee, who, choices, row, other=target), melee.blows.now
                melee.blows.add(1)
                hits = view.chosen([a.hit for a in attacks], 1, Stream("hit", blow)).truth
                with program.where(hits):
                    dealt = view.chosen([a.deals for a in attacks], 0, Stream("deals", blow))
                    with program.where(dealt > 0):
                        health.damage(melee, target, who, dealt.at_least(1), is_attack=True)
        settle()


def _foes_left(melee: Melee, who: Lanes) -> Lanes:
    return melee.program.total(1, melee.foes(who))


def _target(melee: Melee, who: Lanes, aim: str) -> Lanes:
    program, foes = melee.program, melee.foes(who)
    if aim == "random":
        place = melee.dice.throw(Stream("target", melee.blows.now), _foes_left(melee, who))
        return program.nth(place - 1, foes)
    return ranks.first([melee.stat("hp", None)] if aim == "weakest" else [], foes)

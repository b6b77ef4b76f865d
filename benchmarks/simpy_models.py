"""The simulator's peers: fights of four against four, each written separately in SimPy.

Everyone has 20 HP, hits half the time for 1d6, and attacks the first foe standing.
"""

from collections.abc import Generator
from dataclasses import dataclass
from itertools import count
from random import Random

import simpy

Process = Generator[simpy.Event, object, None]

HP = 20
ON_THE_COUNT = {"party": [(7, 2), (9, 3), (3, 1), (5, 1)], "foes": [(4, 1), (6, 2), (8, 2), (10, 2)]}
"""Reaction and dice. No two have the same Reaction, so no tie goes to the lot."""
BIDDING = {
    "party": [(3, "bonus"), (-1, "bonus"), (-3, "first"), (2, "never")],
    "foes": [(0, "bonus"), (-2, "bonus"), (1, "first"), (-4, "never")],
}
"""The modifier, likewise all different, and what they bid for. Each keeps half of their HP."""
SPEEDS = {"party": [3, 1, 6, 4], "foes": [2, 7, 0, 5]}
"""Added to the die in the rule with wounds, where the faster also wins a tie."""
_DECK = [(value, suit) for value in range(2, 15) for suit in range(4)] + [(15, 0), (16, 0)]


class Melee:
    def __init__(self, rng: Random) -> None:
        self.rng, self.env, self.turns = rng, simpy.Environment(), 0
        self.over = self.env.event()
        self.hp = {"party": [HP] * 4, "foes": [HP] * 4}

    def attack(self, side: str) -> tuple[int, int] | None:
        """Take a turn. Returns the target's place and the damage, unless it misses or ends the fight."""
        self.turns += 1
        if self.rng.random() < 0.5:
            foes = self.hp["foes" if side == "party" else "party"]
            target, dealt = next(n for n, left in enumerate(foes) if left > 0), self.rng.randint(1, 6)
            foes[target] -= dealt
            if foes[-1] > 0:
                return target, dealt
            self.over.succeed(side)
        return None

    def result(self) -> tuple[str, int]:
        """The winner, and the turns played."""
        return str(self.env.run(self.over)), self.turns


def on_the_count(rng: Random) -> tuple[str, int]:
    """sr-roundless without wounds, in complex actions."""
    melee = Melee(rng)
    env, over = melee.env, melee.over

    def fighter(side: str, place: int, reaction: int, dice: int) -> Process:
        own, foes, time = melee.hp[side], melee.hp["foes" if side == "party" else "party"], 0
        while True:
            time += max(1, 36 - reaction - sum(rng.randint(1, 6) for _ in range(dice)))
            # The fraction settles ties.
            yield env.timeout(time - reaction / 64 - env.now)
            if own[place] <= 0:
                return
            melee.turns += 1
            if rng.random() < 0.5:
                foes[next(n for n, left in enumerate(foes) if left > 0)] -= rng.randint(1, 6)
                if foes[-1] <= 0:
                    over.succeed(side)
                    return
            time += 10

    for side, builds in ON_THE_COUNT.items():
        for place, build in enumerate(builds):
            env.process(fighter(side, place, *build))
    return melee.result()


@dataclass(slots=True)
class Bidder:
    side: str
    place: int
    aim: str
    score: float
    """With a fraction that settles ties."""


def with_bids(rng: Random) -> tuple[str, int]:
    """hp-bid. A round is 200 units of time: ordinary turns in the first half, bonus turns in the second."""
    melee = Melee(rng)
    env, over = melee.env, melee.over
    everyone = [
        Bidder(side, place, aim, rng.randint(1, 12) + modifier + (modifier + 5) / 16)
        for side, builds in BIDDING.items()
        for place, (modifier, aim) in enumerate(builds)
    ]

    def fighter(me: Bidder) -> Process:
        own, foes = melee.hp[me.side], melee.hp["foes" if me.side == "party" else "party"]
        rivals, opens = [other for other in everyone if other.side != me.side], 0
        while True:
            bid = 0
            if me.aim != "never":
                yield env.timeout(opens - env.now)
                goal = 10 if me.aim == "bonus" else max(r.score for r in rivals if foes[r.place] > 0)
                if 0 < (needed := -int((me.score - goal) // 1)) <= own[me.place] - HP // 2:
                    own[me.place] -= (bid := needed)
            for half in (50, 150) if me.score + bid >= 10 else (50,):
                yield env.timeout(opens + half - me.score - bid - env.now)
                if own[me.place] <= 0:
                    return
                melee.turns += 1
                if rng.random() < 0.5:
                    foes[next(n for n, left in enumerate(foes) if left > 0)] -= rng.randint(1, 6)
                    if foes[-1] <= 0:
                        over.succeed(me.side)
                        return
            opens += 200

    for bidder in everyone:
        env.process(fighter(bidder))
    return melee.result()


def with_wounds(rng: Random) -> tuple[str, int]:
    """wounds.toml. A round is 1,000 units of time, and a blow puts its victim's turn off by its damage."""
    melee = Melee(rng)
    env, late = melee.env, {side: [0] * 4 for side in SPEEDS}

    def fighter(side: str, place: int, speed: int) -> Process:
        own, foes = melee.hp[side], late["foes" if side == "party" else "party"]
        for opens in count(0, 1000):
            yield env.timeout(opens - env.now)
            late[side][place] = 0
            due = opens + 500 + rng.randint(1, 4 + max(0, HP - own[place]) // 2) - speed - speed / 16
            while own[place] > 0 and (wait := due + late[side][place] - env.now) > 0:
                yield env.timeout(wait)
            if own[place] <= 0 or melee.over.triggered:
                return
            if blow := melee.attack(side):
                foes[blow[0]] += blow[1]

    for side, speeds in SPEEDS.items():
        for place, speed in enumerate(speeds):
            env.process(fighter(side, place, speed))
    return melee.result()


def with_cards(rng: Random) -> tuple[str, int]:
    """savage-worlds. A round is 100 units of time, and the deck is shuffled after a Joker."""
    melee = Melee(rng)
    env, deck, hands = melee.env, list[tuple[int, int]](), list[tuple[int, int]]()

    def fighter(side: str, place: int) -> Process:
        for opens in count(0, 100):
            yield env.timeout(opens + 1 - env.now)
            if melee.hp[side][place] <= 0:
                return
            if not deck:
                deck.extend(rng.sample(free := [card for card in _DECK if card not in hands], len(free)))
            hands.append(card := deck.pop())
            yield env.timeout(90 - 4 * card[0] - card[1])
            if melee.hp[side][place] > 0 and not melee.over.triggered:
                melee.attack(side)

    def dealer() -> Process:
        while True:
            yield env.timeout(100)
            if max(hands)[0] > 14:
                deck.clear()
            hands.clear()

    env.process(dealer())
    for side in melee.hp:
        for place in range(4):
            env.process(fighter(side, place))
    return melee.result()

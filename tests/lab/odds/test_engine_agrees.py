"""The odds of every rule, against seeded fights in the real engine."""

from collections import Counter
from itertools import pairwise
from math import sqrt
from pathlib import Path
from statistics import mean, stdev

import pytest

from whosup.campaign.rulebook import load_file
from whosup.engine import decide
from whosup.engine.history import History
from whosup.engine.loading import load
from whosup.engine.tokenize import split
from whosup.engine.viewer import GM
from whosup.lab.odds.lineup_odds import odds
from whosup.lab.scene.lineup import line_up
from whosup.lab.scene.reading import read_scene
from whosup.rules.reading import builtin_names, builtin_text
from whosup.views import log

EXAMPLES = Path(__file__).parents[3] / "examples"
SHADOWRUN = "reaction=6 dice=2", "reaction=9 dice=1"
BLOG = "hp=9 guile=yes speed=6", "hp=9 acp=1 speed=3"
PAIRS = {
    "adnd-roundless": ("dex=18 speed=2 does=attack,cast", "dex=9 speed=1"),
    "adnd2e": ("speed=7", "time=3 does=cast"),
    "bx": ("side=party does=shoot", "slow=yes"),
    "crossbow": ("bonus=3", ""),
    "declare-and-roll": ("does=shoot,move", "dex=12 does=melee"),
    "dnd5e": ("advantage=yes", "bonus=2"),
    "dragonbane": ("ferocity=3", ""),
    "exalted3": ("join=7", "join=4"),
    "feng-shui": ("speed=7", "speed=5 cost=2"),
    "gurps": ("speed=6.25", "speed=6.25 dx=11"),
    "hackmaster": ("modifier=-3 speed=6", "time=2 does=cast,attack"),
    "hp-bid": BLOG,
    "labyrinth-lord": ("side=party", ""),
    "ll-bid": ("hp=9 dex=17", "hp=9"),
    "luck-bid": ("hp=5 side=party", "pace=1"),
    "pf2e": ("side=party perception=3", ""),
    "savage-worlds": ("quick=yes level_headed=1", "hesitant=yes"),
    "speed-cycle": BLOG,
    "splittermond": ("intuition=8 time=3 does=continuous", "intuition=5"),
    "sr-roundless": ("reaction=16 dice=2 does=simple,complex", "reaction=19"),
    "sr-roundless-bid": ("hp=9 reaction=16 dice=2", "hp=9 reaction=19"),
    "sr4": ("reaction=4 passes=2", "intuition=5"),
    "strike-ranks": ("dex=17", "dex=3 siz=3 weapon=dagger delay=2"),
    "troika": ("side=party", "tokens=4"),
} | dict.fromkeys(["sr-minus7", "sr1", "sr2", "sr3", "sr5"], SHADOWRUN)
PICKED = ("popcorn", "lancer", "genesys", "demon-lord")
# Its odds are those of its short first round, and say so.
CHANGES_BY_ROUND = ("hero-system",)
FIGHTS, SIGMAS = 80, 3.5


def test_no_rule_is_left_out():
    assert {*PAIRS, *PICKED, *CHANGES_BY_ROUND} == {
        *builtin_names(),
        *(path.stem for path in EXAMPLES.glob("*.toml")),
    }


class Pair:
    def __init__(self, name):
        builtin = name in builtin_names()
        self.rule = load(builtin_text(name), name) if builtin else load_file(EXAMPLES / f"{name}.toml")
        self.setup = ["rules it", f"add A {PAIRS[name][0]}", f"add B {PAIRS[name][1]}", "start"]
        self.lineup = line_up(read_scene("\n".join(self.setup), name, lambda _: self.rule))
        self.patterns = {e.name: [choice.action for choice in e.actions] for e in self.lineup.entrants}

    def play(self, seed, span):
        """Until the count or round is past `span`."""
        history, taken = History(self.rule, seed), Counter()
        history.add(decide.begin(self.rule, split(self.setup[0])))

        def do(*lines):
            for line in lines:
                history.add(decide.decide(history, split(line)))

        do(*self.setup[1:])
        while (now := history.state.now).time <= span:
            if now.up:
                pattern = self.patterns[name := history.board.name(now.up.slot)]
                do(f"act {pattern[taken[name] % len(pattern)]}")
                taken[name] += 1
            elif now.phase == "declare":
                do(*(f"declare {name} {','.join(does)}" for name, does in self.patterns.items()), "go")
            else:
                do("land" if now.stop else "go")
        return history


def first_to_land(history):
    for event in history.done:
        for taken in event.taken:
            if taken.id not in event.amended or event.amended[taken.id]["lands"] == taken.numbers["start"]:
                return history.board.name(taken.who)
        for line in event.lines:
            if str(line.parts[-1]).endswith(" lands"):
                return history.board.name(line.parts[0])
    return None


def turns_of(history, name):
    return [turn for turn in log.summary(history, GM)["turns"] if turn["who"] == name]


def near(seen, chance):
    return abs(seen - FIGHTS * chance) <= SIGMAS * sqrt(FIGHTS * chance * (1 - chance))


def about(samples):
    return pytest.approx(mean(samples), abs=SIGMAS * stdev(samples) / sqrt(len(samples)) + 1e-9)


@pytest.mark.parametrize("name", PAIRS)
def test_many_short_fights(name):
    pair = Pair(name)
    span = pair.rule.clock.round_length * 3 // 2
    fights = [pair.play(seed, span) for seed in range(FIGHTS)]
    firsts = Counter(map(first_to_land, fights))
    for who, own in odds(pair.lineup, span).combatants.items():
        landed = [sum(turn.get("lands", 0) <= span for turn in turns_of(fight, who)) for fight in fights]
        # A round under a bag may be empty, so only the fights that have begun have a first.
        assert near(firsts[who] * FIGHTS / (FIGHTS - firsts[None]), own.first)
        assert all(near(landed.count(number), own.within.get(number, 0)) for number in {*landed, *own.within})
        assert pair.rule.file.count or float(own.rate) == about(landed)


@pytest.mark.parametrize("name", PAIRS)
def test_a_long_fight(name):
    pair = Pair(name)
    rule, rounds = pair.rule, 150
    fight = pair.play(0, rounds * rule.clock.round_length)
    for who, own in odds(pair.lineup).combatants.items():
        turns, cycle = turns_of(fight, who), len(pair.patterns[who])
        if rule.file.count:
            gaps = [b["start"] - a["start"] for a, b in pairwise(turns[::cycle])]
            assert float(rule.clock.round_length * cycle / own.rate) == about(gaps)
            continue
        each = [sum(turn["round"] == number + 1 for turn in turns) for number in range(rounds)]
        if own.bonus:
            # One roll lasts the fight, so only many fights can show the rate.
            assert set(each) in ({1}, {2})
        else:
            assert float(own.rate) == about(each)

"""What the simulator finds, against the exact odds and against sums done by hand."""

from fractions import Fraction
from math import sqrt

import pytest
from simulating import Maker, cast_of

from whosup.engine.loading import load
from whosup.lab.odds.lineup_odds import odds
from whosup.lab.reports.simulate_report import interval
from whosup.lab.simulate.run import simulate
from whosup.rules.reading import builtin_names, builtin_text

FIGHTS = 40_000
PICKED = ("popcorn", "lancer", "genesys")
"""Who goes first under these is a choice, and so has no exact odds."""
BRAWL = (
    "add A side=party hp=3d6 hit=60% deals=1d6 tactic=bonus;add B side=party hp=9 deals=2 target=weakest;"
    "add C copies=3 hp=2d6 hit=50% deals=1d4"
)


def chance(value):
    return pytest.approx(float(value), abs=4 * sqrt(value * (1 - value) / FIGHTS) + 1e-9)


def three_under(name, attack):
    maker, rule = Maker(name), load(builtin_text(name), name)
    builds = (f"add {n} side={n} hp=1 {attack} {' '.join(maker.stats(rule, 0.5))}" for n in "ABC")
    return ";".join([f"rules {name}" + " simultaneous=no" * (name == "labyrinth-lord"), *builds])


@pytest.mark.parametrize("name", builtin_names())
def test_turns_are_shared_as_the_exact_odds_say(name):
    cast = cast_of(three_under(name, "deals=0"), cap=1500)
    exact, outcome = odds(cast.lineup).combatants, simulate(cast, 2000, 1)
    assert (outcome.draws, outcome.why_slow) == (2000, "")
    for who, own in exact.items():
        # Where a roll lasts the fight, a mean of shares is not quite a share of means.
        assert outcome.tallies[who]["turns"] / outcome.turns == pytest.approx(float(own.share), abs=0.008)


@pytest.mark.parametrize("name", [name for name in builtin_names() if name not in (*PICKED, "bx", "gurps")])
def test_the_first_blow_wins_as_often_as_the_exact_odds_say(name):
    cast = cast_of(three_under(name, "deals=1").rpartition(";")[0])
    wins = simulate(cast, FIGHTS, 1).wins
    assert wins["A"] / FIGHTS == chance(odds(cast.lineup).combatants["A"].first)


@pytest.mark.parametrize(
    ("rule", "hero", "foe", "wins", "draws"),
    [
        # Each side rolls a d6. On a tie, 1 in 6, both blows land.
        ("labyrinth-lord", "", "", Fraction(5, 12), Fraction(1, 6)),
        ("bx", "", "", Fraction(5, 12), Fraction(1, 6)),
        ("troika", "tokens=1", "tokens=3", Fraction(1, 4), 0),
        ("dragonbane", "ferocity=3", "", Fraction(3, 4), 0),
        # The best of three cards against one.
        ("savage-worlds", "level_headed=2", "", Fraction(3, 4), 0),
        ("lancer", "", "", 1, 0),
    ],
)
def test_a_duel_to_the_first_blow_under_other_orders(rule, hero, foe, wins, draws):
    duel = f"rules {rule};add A side=party hp=1 deals=1 {hero};add B hp=1 deals=1 {foe}"
    outcome = simulate(cast_of(duel), FIGHTS, 1)
    assert (outcome.wins["party"] / FIGHTS, outcome.draws / FIGHTS) == (chance(wins), chance(draws))


def test_rates_a_round_are_those_of_the_exact_odds():
    """The post loses 1 HP a round to the clock, whose score earns one turn and always the last."""
    post = "add Post side=party reaction=1 dice=0 hp=20;add Clock reaction=1 dice=0 deals=1"
    cast = cast_of(f"rules sr2 wounds=no;{post};add Quick reaction=9 dice=3 deals=0")
    outcome = simulate(cast, FIGHTS, 1)
    assert outcome.lengths[20] == FIGHTS
    rate = outcome.tallies["Quick"]["turns"] / outcome.counts["length"]
    assert rate == pytest.approx(float(odds(cast.lineup).combatants["Quick"].rate), abs=0.003)


def test_a_win_rate_done_by_hand():
    """A goes first and hits 1 in 2, B 1 in 4: A wins (1/2) / (1 - 3/8), in 1 / (1 - 3/8) rounds."""
    fight = "rules luck-bid;add A side=party hp=1 hit=50% deals=1;add B pace=0 hp=1 hit=25% deals=1"
    outcome = simulate(cast_of(fight), FIGHTS, 1)
    assert outcome.wins["party"] / FIGHTS == chance(Fraction(4, 5))
    assert outcome.counts["length"] / FIGHTS == pytest.approx(1.6, abs=0.02)


@pytest.mark.parametrize(
    ("stats", "paid"),
    [
        ("tactic=never", 0),
        ("tactic=first", 6),
        ("tactic=first-reserve", 0),
        ("tactic=first-reserve reserve=4", 6),
        ("tactic=first-reserve reserve=5", 0),
    ],
)
def test_a_tactic_pays_just_enough_or_nothing(stats, paid):
    fight = f"rules luck-bid price=2;add A side=party hp=10 deals=1 {stats};add B pace=3 hp=1 deals=99"
    outcome = simulate(cast_of(fight), 1, 1)
    assert outcome.tallies["A"]["lost_to_bids"] == paid
    assert outcome.wins == {"party": bool(paid), "foes": not paid}


def test_the_price_of_a_bonus_turn_done_by_hand():
    """With 5 HP to spare, a d12 of 5 to 9 is made up to 10: (5 + 4 + 3 + 2 + 1) / 12."""
    fight = "rules hp-bid;add A side=party hp=6 deals=1 tactic=bonus;add B hp=2 acp=5"
    own = simulate(cast_of(fight, cap=3), FIGHTS, 1).tallies["A"]
    assert own["extra_turns"] / FIGHTS == chance(Fraction(8, 12))
    assert own["lost_to_bids"] / FIGHTS == pytest.approx(15 / 12, abs=0.04)


@pytest.mark.parametrize(
    ("setup", "mean", "most"),
    [
        ("hp=2d6", 7, 7),
        ("hp=d4-2", 1.25, 1.25),
        ("hp=d6+4;damage B 2", 5.5, 7.5),
        ("hp=d6 max_hp=20", 3.5, 20),
    ],
)
def test_hp_is_rolled_anew_for_each_fight(setup, mean, most):
    cast = cast_of(f"rules dnd5e;add A side=party hp=1 deals=target.max_hp;add B {setup}")
    assert simulate(cast, FIGHTS, 1).tallies["B"]["lost_to_blows"] / FIGHTS == pytest.approx(mean, abs=0.05)
    healths = cast.fighters[1].healths()
    assert sum(top * ways for (_, top), ways in healths) / sum(ways for _, ways in healths) == most


@pytest.mark.parametrize(
    ("target", "hurt"), [("first", [1, 0, 0]), ("weakest", [0, 1, 0]), ("random", [1 / 3] * 3)]
)
def test_targets(target, hurt):
    fight = f"rules luck-bid;add A hp=1 deals=1 target={target};" + ";".join(
        f"add {name} side=party hp={hp}" for name, hp in zip("BCD", (9, 5, 5), strict=True)
    )
    tallies = simulate(cast_of(fight, cap=1), FIGHTS, 1).tallies
    assert [tallies[name]["lost_to_blows"] / FIGHTS for name in "BCD"] == list(map(chance, hurt))


@pytest.mark.parametrize("rule", ["hp-bid", "adnd-roundless"])
def test_a_seed_gives_one_result_on_any_threads(rule):
    cast = cast_of(f"rules {rule};{BRAWL}")
    one, two, five = (simulate(cast, 20_001, 7, threads) for threads in (1, 2, 5))
    assert one == two == five != simulate(cast, 20_001, 8)
    assert one.fights == 20_001


def test_fights_can_be_taken_from_the_middle():
    cast = cast_of(f"rules hp-bid;{BRAWL}")
    parts = simulate(cast, 60, 1), simulate(cast, 40, 1, first=60)
    assert simulate(cast, 100, 1).turns == sum(part.turns for part in parts)


def test_the_interval_is_wilsons():
    assert interval(81, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert interval(0, 20) == pytest.approx((0, 0.1611), abs=1e-4)

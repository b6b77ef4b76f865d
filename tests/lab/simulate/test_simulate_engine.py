"""The kernel plays the very fights that the engine does, and the tracker replays them."""

from contextlib import suppress
from pathlib import Path

import pytest
from simulating import Maker, RichMaker, cast_of, check_against_the_engine, check_the_replay, on_engine

from whosup import Refused
from whosup.campaign.rulebook import load_file
from whosup.engine.loading import load
from whosup.lab.simulate import run
from whosup.lab.simulate.run import simulate
from whosup.rules.reading import builtin_names, builtin_text

EXAMPLES = Path(__file__).parents[3] / "examples"
RULES = [*builtin_names(), *sorted(path.stem for path in EXAMPLES.glob("*.toml"))]


def own(text):
    return load(f'format = 1\ntitle = "Own"\n{text}', "own")


@pytest.mark.parametrize("name", RULES)
def test_a_known_rule(name, tmp_path):
    rule = load(builtin_text(name), name) if name in builtin_names() else load_file(EXAMPLES / f"{name}.toml")
    for seed in range(3):
        check_against_the_engine(cast := Maker(f"{name} {seed}").cast(rule), 2, seed)
    check_the_replay(cast, seed, tmp_path)


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("clock", ["count", "rounds"])
def test_a_generated_rule(clock, seed, tmp_path):
    maker = Maker(seed)
    cast = maker.cast(maker.rule(clock))
    check_against_the_engine(cast, 2, seed)
    check_the_replay(cast, seed, tmp_path)


@pytest.mark.parametrize("clock", ["count", "rounds"])
@pytest.mark.parametrize(
    "seeds", [range(0, 20), range(20, 40), range(40, 60), (130, 417, 684, 695, 748, 1420)]
)
def test_generated_rules_with_cards_picks_and_triggers(clock, seeds):
    played = 0
    for seed in seeds:
        maker = RichMaker(seed)
        with suppress(Refused):
            cast = maker.cast(maker.rule(clock))
            if not simulate(cast, 2, seed).why_slow:
                check_against_the_engine(cast, 2, seed)
                played += 1
    assert played >= 0.7 * len(seeds)


def test_death_saves_and_overflowing_stun_run_on_the_kernel():
    for rule in ("dnd5e death_saves=yes", "sr5 stun_overflows=yes", "troika fallen_tokens=leave"):
        stats = "hp=6 deals=d8 copies=2" + " reaction=4" * rule.startswith("sr")
        check_against_the_engine(cast_of(f"rules {rule};add A side=party {stats};add B {stats}"), 5, 1)


@pytest.mark.parametrize(
    "clock",
    [
        '[rolls.r]\ndice = "d6"\neach = "action"\n[count]\nround = 5\nfirst = "r"\nwait = "r"',
        '[rolls.r]\ndice = "d6"\neach = "round"\n[rounds]\nscore = "r"',
        "[bag]\ntokens = 2",
        "[deck]\ncards = 9",
    ],
)
def test_those_who_shrug_off_a_fall_and_strike_back_play_on_the_kernel(clock):
    relentless = '[triggers.relentless]\nwhen = "goes down"\nonce = "for each combatant"\nheal = 1'
    thorns = (
        '[triggers.thorns]\nwhen = "takes damage"\nonly_if = "amount > 2"\naffects = "the other"\ndamage = 2'
    )
    stats = 'copies=2 hp=4 deals=d4 does="attack + attack"'
    cast = cast_of(
        f"rules own;add A side=party {stats};add B {stats}", own(f"{clock}\n{relentless}\n{thorns}")
    )
    check_against_the_engine(cast, 12, 1)


def test_a_crowd_plays_as_on_the_engine():
    """Over 24 fighters, the kernel finds a fighter's row in another way."""
    fight = "rules savage-worlds;add A side=party copies=14 hp=d4 deals=d3;add B copies=14 hp=2 deals=1"
    check_against_the_engine(cast_of(fight), 1, 1)


@pytest.mark.parametrize(
    "rule", ["adnd-roundless", "adnd2e", "hp-bid surprise_damage=damage*2", "savage-worlds", "bx"]
)
def test_a_lane_keeps_nothing_from_its_last_fight(rule):
    pair = "add A side=party hp=d4 deals=d2 does=cast,other tactic=bonus;add B hp=d4 deals=d2 does=cast"
    check_against_the_engine(cast_of(f"rules {rule};{pair};start surprised=A", cap=5), 140, 1)


@pytest.mark.parametrize(
    ("rule", "stats"),
    [
        # A bid for a second turn goes by the cost of their own action, not the default one's.
        (
            '[rounds]\nscore = 1\nhas_turn = "score > spent"\n[actions.slow]\ncost = 9\n'
            "[actions.quick]\ncost = 2\n[bids]",
            "does=quick tactic=bonus",
        ),
        # Hurt after a turn, they have another, which no single amount of HP earns.
        ('[rounds]\nscore = "hp"\nhas_turn = "taken == (hp < 9)"', ""),
        # What a bidder must keep does not bar a bid that is free.
        (
            '[rounds]\nscore = 0\nhas_turn = "taken <= min(1, score)"\n[bids]\nprice = 0\nkeep = 20',
            "tactic=bonus",
        ),
        # Only an odd score earns a second turn, so a larger bid can be worse than a smaller one.
        ('[rounds]\nscore = 0\nhas_turn = "taken <= score - score / 2 * 2"\n[bids]', "tactic=bonus"),
        # The last two standing bid themselves down together.
        ('down = "hp < 3"\n[rounds]\nscore = 0\nhas_turn = "taken <= score / 7"\n[bids]', "tactic=bonus"),
    ],
)
def test_a_corner(rule, stats):
    fight = f"rules own;add A side=party hp=9 deals=d2 {stats};add B hp=9 deals=d2 {stats}"
    check_against_the_engine(cast_of(fight, own(rule), cap=20), 3, 1)


def test_a_surprise_round_for_nobody_does_not_use_up_the_bids():
    rule = own('[rounds]\nscore = 0\n[bids]\neach = "fight"\nin_surprise = true')
    pair = "add A side=party hp=3 deals=1 tactic=first lot=2;add B hp=1 deals=9 lot=1"
    assert simulate(cast_of(f"rules own;{pair};start surprised=all", rule), 1, 1).wins["party"] == 1


ON_THE_ENGINE = {
    "sums with arrival": 'ties = ["arrival / 2"]\n[count]\nround = 1\nwait = 1',
    "can get up again": "[rounds]\nscore = 'hp'\n"
    '[triggers.up]\nwhen = "goes down"\nonce = "in the fight"\nheal = 1',
    "keeps or drops over 20": '[rolls.r]\ndice = "30d2kh25"\neach = "round"\n[rounds]\nscore = "r"',
}


@pytest.mark.parametrize("why", ON_THE_ENGINE)
def test_a_rule_that_the_kernel_cannot_play_runs_on_the_engine_and_says_so(why):
    cast = cast_of(
        "rules own;add A side=party hp=4 deals=4;add B hp=4 hit=0 deals=4", own(ON_THE_ENGINE[why])
    )
    said = []
    outcome = simulate(cast, 1, 1, say=said.append)
    assert why in outcome.why_slow
    assert said == [f"This runs on the fight engine, which is far slower, because {outcome.why_slow}."]
    assert outcome.wins == {"party": 1, "foes": 0}


def test_a_formula_fails_only_in_a_fight_that_meets_its_fault():
    rule = own('[rounds]\nscore = "if hp == 2 then 0 else 12 / (hp - 3) / (hp - 2)"')
    pair = "rules own;add A side=party hp=4 deals={};add B hp=4 hit=0 deals=4"
    outcome = simulate(cast_of(pair.format(2), rule), 1, 1)
    assert (outcome.why_slow, outcome.wins["party"]) == ("", 1)
    with pytest.raises(Refused, match=r"rounds\.score cannot be worked out: it divides by zero"):
        simulate(cast_of(pair.format(1), rule), 1, 1)


@pytest.mark.parametrize("start", [100, 30_000, 10**6])
def test_numbers_that_outgrow_a_lane_are_played_again_in_a_wider_one(start, monkeypatch):
    """The blows are 3, 9 and 27 times `start`, and so take 39 times it."""
    monkeypatch.setattr(run, "NARROW_FROM", 0)
    rule = own(
        f"[stats.power]\ndefault = {start}\n[rounds]\nscore = 1\n"
        '[triggers.grow]\nwhen = "turn starts"\nset = { power = "power * 3" }'
    )
    fight = f"rules own;add A side=party hp=1 deals=power;add B hp={40 * start} lot=1"
    outcome = simulate(cast_of(fight, rule, cap=6), 1, 1)
    assert (outcome.why_slow, outcome.tallies["B"]["lost_to_blows"]) == ("", 39 * start)


def test_a_mob_shares_its_rolls_and_its_lot():
    """With one turn played, the hero has it half the time, not a quarter."""
    cast = cast_of(
        "rules dnd5e;add Hero side=party hp=9 deals=1;add Rat copies=3 mob=yes hp=1 deals=1", cap=1
    )
    firsts = simulate(cast, 4000, 1).tallies
    assert firsts["Hero"]["turns"] == pytest.approx(2000, abs=110)
    assert firsts["Rat 2"]["turns"] == firsts["Rat 3"]["turns"] == 0


def test_a_mob_keeps_together_on_the_count():
    fight = "rules sr-roundless;add A side=party reaction=3 hp=99 deals=0;add Rat reaction=9 copies=2 mob=yes"
    for seed in range(3):
        turns = on_engine(cast_of(fight, cap=60), 1, seed).tallies
        assert turns["Rat 1"]["turns"] - turns["Rat 2"]["turns"] in (0, 1)

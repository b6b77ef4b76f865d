"""The program's own cards and tokens come up as often as arithmetic says they should."""

from collections import Counter
from math import sqrt

from playing import play

from whosup import Fight


def assert_near(times, tries, chance):
    """Within 3.5 standard deviations, which a fair draw misses about once in 2,000 seeds."""
    assert abs(times - tries * chance) <= 3.5 * sqrt(tries * chance * (1 - chance)), (times / tries, chance)


def played(setup, acts, seed=1):
    with Fight(seed=seed) as fight:
        return play(f"{setup}; start" + "; act" * acts, fight).summary()


def jokers(stats, seed):
    """How many get a Joker from a fresh deck. Jokers go first, so two turns show them all."""
    turns = played(f"rules savage-worlds; add Extra {stats}", 2, seed)["turns"]
    return sum(turn["card"].endswith("joker") for turn in turns)


def test_troika_gives_any_number_of_turns_up_to_ones_tokens_equally_often():
    # The Ogre is alone on its side, so its tokens are its own and nobody is asked to pick.
    tokens = {"Ann": 1, "Bo": 2, "Ogre": 3}
    fight = played("rules troika; add Ann side=party tokens=1; add Bo side=party; add Ogre tokens=3", 1800)
    turns = Counter((turn["who"], turn["round"]) for turn in fight["turns"])
    rounds = range(1, fight["round"])  # the finished ones, with those in which nobody acted
    assert len(rounds) > 500
    for name, most in tokens.items():
        rounds_with = Counter(turns[name, number] for number in rounds)
        assert max(rounds_with) == most
        for count in range(most + 1):
            assert_near(rounds_with[count], len(rounds), 1 / (most + 1))


# Each card of a deal has the same chance of being a Joker, so one deal tries that chance many times.
# The tries share two Jokers, which makes their sum vary less than `assert_near` allows for.


def test_savage_worlds_deals_jokers_fairly():
    deals = [jokers("copies=5", seed) for seed in range(400)]
    assert_near(sum(deals), 5 * len(deals), 1 / 27)
    assert_near(sum(map(bool, deals)), len(deals), 85 / 477)


def test_savage_worlds_deals_more_jokers_to_the_quick():
    deals = [jokers("copies=20 quick=yes", seed) for seed in range(250)]
    assert_near(sum(deals), 20 * len(deals), 1 / 19)


def test_dragonbane_goes_first_by_ones_share_of_the_cards():
    cards, rounds = {"Ann": 1, "Wolf": 1, "Troll": 3}, 400
    setup = "rules dragonbane; add Ann side=party; add Wolf; add Troll ferocity=3"
    openers = played(setup, 5 * rounds)["turns"][::5]
    assert [turn["round"] for turn in openers] == list(range(1, rounds + 1))
    first = Counter(turn["who"] for turn in openers)
    for name, held in cards.items():
        assert_near(first[name], rounds, held / 5)

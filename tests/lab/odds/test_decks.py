"""Cards, against known values and against dealing every order of a small deck."""

from collections import Counter
from fractions import Fraction
from itertools import permutations, product

import pytest

WILD = "rules savage-worlds;"


def test_the_chance_of_a_joker(lab):
    assert lab.each("joker", WILD + "add Plain;add Quick quick=yes") == {"Plain": "1/27", "Quick": "1/19"}
    assert lab.json("odds", WILD + "add Plain copies=5")["any_joker"] == "85/477"


def test_going_first_with_f_of_the_n_cards_dealt(lab):
    fight = "rules dragonbane;add A;add B ferocity=2;add C ferocity=3;add D copies=4 mob=yes"
    assert lab.each("first", fight) == {"A": "1/7", "B": "2/7", "C": "3/7", "D": "1/7"}
    assert lab.each("within", fight, "--within", 4)["C"] == {"12": "1"}
    assert "any_joker" not in lab.json("odds", fight)


def test_level_headed_is_one_more_card_and_hesitant_needs_both(lab):
    assert lab.each("first", WILD + "add A level_headed=2;add B")["A"] == "3/4"
    # Of three cards with no Joker, the rival's must be the worst. With a Joker, the best card wins.
    no_joker = Fraction(52 * 51 * 50, 54 * 53 * 52)
    expected = no_joker / 3 + (1 - no_joker) * 2 / 3
    assert Fraction(lab.each("first", WILD + "add A hesitant=yes;add B")["A"]) == expected


SMALL = """
[stats.cards]
default = 1
[stats.draws]
default = 1
[stats.hesitant]
default = false
[stats.quick]
default = false
[stats.bonus]
default = 0
[stats.luck]
default = 1
[rolls.die]
dice = "d(luck)"
each = "round"
[deck]
cards = { 1 = 1, 2 = 2, 3 = 3 }
suits = { S = "♠", H = "♥" }
jokers = { joker = 4 }
hand = "cards"
draws = "draws"
keep_worst = "hesitant and card < 4"
redraw = "quick and card == 1"
[rounds]
score = "card + bonus + die"
"""
DECK = [(4, 0), *product((1, 2, 3), (-1, -2))]
"""Each card is its value, and a number that is higher for the better suit."""


def keep(deck, draws=1, hesitant=False, quick=False, **_):
    drawn = [next(deck) for _ in range(draws)]
    card = min(drawn) if hesitant and max(drawn)[0] < 4 else max(drawn)
    while quick and card[0] == 1:
        card = next(deck)
    return card


def every_deal(players):
    """Each player's score, suit and cards, for every order of the deck and every roll."""
    for order in permutations(DECK):
        deck = iter(order)
        hands = [[keep(deck, **own) for _ in range(own.get("cards", 1))] for own in players]
        for dice in product(*(range(own.get("luck", 1)) for own in players)):
            yield [
                (max(hand)[0] + own.get("bonus", 0) + die, max(hand)[1], hand)
                for own, hand, die in zip(players, hands, dice, strict=True)
            ]


def small_fight(lab, players, rule=SMALL):
    lab.rule(rule)
    stats = (" ".join(f"{key}={value}" for key, value in own.items()) for own in players)
    return "rules own.toml;" + ";".join(f"add P{n} {own}" for n, own in enumerate(stats))


@pytest.mark.parametrize(
    "players",
    [
        [{"quick": True}, {"draws": 2, "hesitant": True}, {}, {"quick": True}],
        [{"draws": 2, "quick": True}, {"draws": 2, "hesitant": True, "quick": True}, {}],
        [{"cards": 2, "draws": 2, "hesitant": True}, {"draws": 3}],
        [{"cards": 2, "quick": True}, {"bonus": 1}, {"luck": 2}],
    ],
)
def test_against_every_deal_of_a_small_deck(lab, players):
    deals, places = list(every_deal(players)), Counter()
    for deal, who in product(deals, range(len(players))):
        ahead = sum(other[:2] > deal[who][:2] for other in deal)
        level = sum(other[:2] == deal[who][:2] for other in deal)
        places.update({(who, ahead + lot): 12 // level for lot in range(level)})

    def chance(happens):
        return str(Fraction(sum(map(happens, deals)), len(deals)))

    found = lab.json("odds", small_fight(lab, players))
    for who, own in enumerate(found["combatants"].values()):
        expected = [str(Fraction(places[who, place], 12 * len(deals))) for place in range(len(players))]
        assert (own["first"], own["places"]) == (expected[0], expected)
        assert own["joker"] == chance(lambda deal, who=who: (4, 0) in deal[who][2])
    assert found["any_joker"] == chance(lambda deal: any((4, 0) in hand for *_, hand in deal))
    assert found["combatants"]["P0"]["beats"]["P1"] == {
        "win": chance(lambda deal: deal[0][0] > deal[1][0]),
        "tie": chance(lambda deal: deal[0][0] == deal[1][0]),
        "loss": chance(lambda deal: deal[0][0] < deal[1][0]),
    }


def test_a_card_that_earns_a_second_turn(lab):
    rule = SMALL + 'has_turn = "taken == 0 or (taken == 1 and score >= 4)"'
    fight = small_fight(lab, [{}, {"quick": True}, {"cards": 0}], rule)
    # With the die's 1, a 3 or the joker will do: three of the seven cards, or of the five that Quick keeps.
    assert lab.each("rate", fight) == {"P0": "10/7", "P1": "8/5", "P2": "0"}
    assert lab.each("within", fight, "--within", 2)["P0"] == {"2": "16/49", "3": "24/49", "4": "9/49"}
    assert lab.each("first", fight)["P2"] == "0"

    lab.rule(rule.replace("[rounds]", 'reshuffle = "card == 4"\n[rounds]'))
    found = lab.json("odds", fight, "--within", 2)
    assert "within" not in found["combatants"]["P0"]
    assert any("one round's cards change the next" in note for note in found["notes"])


def test_the_surprised_are_not_dealt_in(lab):
    found = lab.json("odds", WILD + "add A level_headed=1;add B;add C;start surprised=C", "--within", 1)
    assert [own["first"] for own in found["combatants"].values()] == ["2/3", "1/3", "0"]
    assert [own["within"] for own in found["combatants"].values()] == [{"2": "1"}, {"2": "1"}, {"1": "1"}]
    assert any("places after the first are not worked out" in note for note in found["notes"])


def test_a_deal_that_could_empty_the_deck_keeps_what_is_exact(lab):
    found = lab.json("odds", WILD + "add A level_headed=2 copies=20")
    assert found["combatants"]["A 1"] == {"rate": "1", "seconds": "6", "share": "1/20"}
    assert any("the deck could run out" in note for note in found["notes"])


def test_a_deal_past_the_budget_keeps_what_is_exact(lab):
    found = lab.json("odds", WILD + "add A level_headed=10 quick=yes;add B level_headed=9;add C hesitant=yes")
    assert "first" not in found["combatants"]["A"]
    assert any("past the work budget" in note for note in found["notes"])


def test_a_crowd_still_has_a_first(lab):
    fight = WILD + "add A quick=yes;add B hesitant=yes;add C level_headed=1;add Orc copies=30"
    assert sum(map(Fraction, lab.each("first", fight).values())) == 1

"""Where people choose the order, what does not depend on their choices."""

from fractions import Fraction
from itertools import product
from pathlib import Path

EXAMPLES = Path(__file__).parents[3] / "examples"


def opens(lab, fight):
    return {side: own["first"] for side, own in lab.json("odds", fight)["sides"].items()}


def test_turns_are_exact_and_nobody_has_a_place(lab):
    found = lab.json("odds", "rules lancer;add Elite activations=3;add Ann side=party", "--within", 2)
    assert found["combatants"]["Elite"] == {"rate": "3", "share": "3/4", "within": {"6": "1"}}
    assert found["sides"] == {"foes": {"rate": "3", "first": "0"}, "party": {"rate": "1", "first": "1"}}
    assert any("People choose the order" in note for note in found["notes"])


def test_the_first_side_opens_only_if_it_can(lab):
    fight = "rules lancer;add Orc;add Wolf side=pack;add Ann side=party"
    assert opens(lab, fight + ";start surprised=Ann") == {"foes": "1", "pack": "0", "party": "0"}
    assert opens(lab, EXAMPLES / "demon-lord.fight") == {"party": "1", "foes": "0"}


def test_where_anyone_may_open_no_side_has_odds(lab):
    found = lab.json("odds", EXAMPLES / "popcorn.fight")
    assert "sides" not in found
    assert found["combatants"]["Goon"] == {"rate": "1", "share": "1/4"}


def test_the_first_slot_goes_to_the_best_roll_and_a_tie_to_the_party(lab):
    faces = [(face.count("s"), face.count("a")) for face in ("", "s", "s", "ss", "a", "a", "sa", "aa")]
    party = Fraction(sum(max(a, b) >= foe for a, b, foe in product(faces, repeat=3)), 8**3)
    fight = "rules genesys;add Orc ability=1;add Hero side=party ability=1 copies=2"
    assert opens(lab, fight) == {"foes": str(1 - party), "party": str(party)}
    assert lab.each("first_slot", fight)["Hero 1"] == str(party / 2)


def test_slots_that_are_dealt_as_cards(lab):
    lab.rule('[deck]\ncards = 10\n[picking]\nby = "side slots"')
    assert opens(lab, "rules own.toml;add Orc copies=3;add Ann side=party") == {"foes": "3/4", "party": "1/4"}

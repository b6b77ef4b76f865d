"""Ordinary questions are answered, and vast ones refused before the work is done."""

from fractions import Fraction

import pytest

from whosup.lab.odds import action_counts, race

EIGHT = "rules sr-roundless;" + ";".join(
    f"add N{n} reaction={reaction} dice={dice}"
    for n, (reaction, dice) in enumerate([(3, 1), (4, 1), (5, 2), (7, 2), (9, 3), (11, 3), (12, 4), (15, 4)])
)


def crowd(rule, size):
    return f"rules {rule};" + ";".join(
        f"add N{n} reaction={1 + n // 4} dice={1 + n % 4}" for n in range(size)
    )


def on_count(lab, dice, wait="r", first="0"):
    lab.rule(
        f'[rolls.r]\ndice = "{dice}"\neach = "action"\n[count]\nround = 9\nwait = "{wait}"\nfirst = "{first}"'
    )
    return "rules own.toml;add A"


@pytest.fixture
def no_long_work(monkeypatch):
    for owner, name in [
        (action_counts, "_mixed"),
        (race, "first"),
        (race, "first_in_floats"),
        (race, "places"),
    ]:
        monkeypatch.setattr(owner, name, None)


@pytest.mark.parametrize(
    "fight",
    [EIGHT, "rules adnd-roundless;" + ";".join(f"add N{n} dex={11 + n} speed={2 + n % 3}" for n in range(8))],
    ids=["shadowrun", "adnd"],
)
def test_3000_counts_for_a_party_of_eight(lab, fight):
    found = lab.each("within", fight, "--within", 3000)
    assert [sum(map(Fraction, chances.values())) for chances in found.values()] == [1] * 8


@pytest.mark.parametrize("rule", ["sr-roundless", "sr2 ties=added"])
def test_fifty_who_differ(lab, rule):
    found = lab.json("odds", crowd(rule, 50), "--within", 30)
    assert sum(Fraction(own["first"]) for own in found["combatants"].values()) == 1
    assert "places" not in found["combatants"]["N0"]
    assert any("left out" in note for note in found["notes"])


def test_a_thousand_need_floats(lab):
    fight = "rules sr2;add Orc reaction=4 dice=3 copies=1000"
    assert "who is first among 1,000 is past the work budget" in (said := lab.refusal("odds", fight))
    assert "--floats" in said
    assert list(lab.each("first", fight, "--floats").values()) == pytest.approx([0.001] * 1000)


@pytest.mark.parametrize(("rule", "span"), [("sr-roundless", 100_000), ("sr2", 10_000)])
def test_the_floats_that_a_refusal_names_can_do_it_and_say_what_they_are(lab, rule, span):
    words = "--rules", rule, "--within", span
    assert "--floats" in lab.refusal("odds", EIGHT, *words)
    found = lab.json("odds", EIGHT, *words, "--floats")
    assert found["exact"] is False
    assert any("approximations" in note for note in found["notes"])
    for own in found["combatants"].values():
        assert sum(own["within"].values()) == pytest.approx(1)
        mean = sum(int(number) * chance for number, chance in own["within"].items())
        assert mean == pytest.approx(Fraction(own["rate"]) * span / (1 if rule == "sr2" else 30), abs=1)


@pytest.mark.usefixtures("no_long_work")
@pytest.mark.parametrize("floats", [(), ("--floats",)])
@pytest.mark.parametrize("rule", ["sr-roundless", "sr2"])
def test_a_billion_counts_or_rounds(lab, rule, floats):
    said = lab.refusal("odds", EIGHT, "--rules", rule, "--within", 10**9, *floats)
    assert "1,000,000,000" in said
    assert "whosup simulate" in said


@pytest.mark.usefixtures("no_long_work")
@pytest.mark.parametrize(
    ("dice", "wait", "first", "span"),
    [
        ("1000d1000", "r", "0", 1),
        ("d2", "1 + (r - 1) * 1000000000", "0", 10**9),
        ("d2", "1000000 * r", "0", 10**9),
        ("d6", "r", "-1000000000", 5),
        ("d2", "1", "1000000000 * (r - 2)", 5),
    ],
)
def test_vast_dice_and_steps(lab, dice, wait, first, span):
    for floats in ((), ("--floats",)):
        assert "whosup simulate" in lab.refusal(
            "odds", on_count(lab, dice, wait, first), "--within", span, *floats
        )


def test_a_vast_step_in_a_short_span_is_no_trouble(lab):
    fight = on_count(lab, "d2", "1 + (r - 1) * 1000000000")
    assert lab.each("within", fight, "--within", 2) == {"A": {"1": "1/2", "2": "1/4", "3": "1/4"}}


def test_a_billion_counts_without_dice_are_no_trouble(lab):
    found = lab.each("within", "rules hackmaster;add A speed=1000", "--within", 10**9)
    assert found == {"A": {"1000000": "1"}}


def test_a_count_that_never_advances(lab):
    assert "never advances" in lab.refusal("odds", on_count(lab, "d2", "0 * r"))
    assert "can take no time" in lab.refusal("odds", on_count(lab, "d2", "r - 1"), "--within", 5)


def test_a_round_that_never_ends_is_cut_as_in_a_fight(lab):
    lab.rule('[rounds]\nscore = "1"\nhas_turn = "yes"')
    assert lab.each("rate", "rules own.toml;add A") == {"A": "1000"}


@pytest.mark.usefixtures("no_long_work")
def test_many_sides_that_each_share_a_roll(lab):
    fight = "rules labyrinth-lord;" + ";".join(f"add N{n} side=s{n} copies=2" for n in range(40))
    assert "sides' rolls" in lab.refusal("odds", fight)


def test_a_search_that_cannot_finish_stops_at_its_first_trial(lab):
    said = lab.refusal("tune", crowd("sr-roundless", 50), "--vary", "base=1..3000", "--like", "sr2")
    assert said.startswith("with 3,000 trials")


def test_a_fraction_too_long_for_python_is_still_printed(lab):
    lab.rule(
        '[stats.n]\ndefault = 1\n[rolls.r]\ndice = "(n)d6kh1 == 6"\neach = "fight"\n[rounds]\nscore = "r"'
    )
    fight = "rules own.toml;" + ";".join(f"add N{n} n={800 + n}" for n in range(8))
    first = lab.each("first", fight)["N0"]
    assert len(first.split("/")[1]) > 4300

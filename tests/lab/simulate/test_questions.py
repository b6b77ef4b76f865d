"""The questions that simulated fights answer, against sums done by hand."""

import pytest

FIGHTS = "--fights", 20_000, "--seed", 1
DUEL = "rules lancer;add A side=party hp=1 deals=1;add B hp=1 deals=1"
BIDDERS = "rules luck-bid;add A side=party hp=10 deals=1;add B pace=2 hp=3 deals=1"


def opening(lab, command, fight, *words):
    """The conclusion, which is between the title and the first table."""
    return " ".join(lab.run(command, lab.file(fight), *words).partition("\n\n")[0].split())


def test_rules_are_compared_with_the_first(lab):
    """The party always opens under lancer, and half the time under the other two."""
    rules = "--rules", "dragonbane", "--rules", "lancer", "--rules", "savage-worlds"
    found = lab.json("simulate", DUEL, *FIGHTS, *rules)
    alone = lab.json("simulate", DUEL, *FIGHTS, "--rules", "savage-worlds")
    assert found["rules"]["savage-worlds"] | {"seconds": 0} == alone | {"seconds": 0}
    lancer, savage = found["differences"].values()
    assert lancer["wins"] == {"by": pytest.approx(0.5, abs=0.015), "more_than_chance": True}
    assert lancer["deaths"] == {"by": pytest.approx(-0.5, abs=0.015), "more_than_chance": True}
    assert lancer["rounds"] == {"by": 0, "more_than_chance": False}
    assert not savage["wins"]["more_than_chance"]
    said = opening(lab, "simulate", DUEL, *FIGHTS, *rules[:4])
    assert "dragonbane is deadlier for the party: the party wins 50% of fights under it, against 100%" in said


def test_rules_that_differ_only_by_luck_are_said_to(lab):
    said = opening(lab, "simulate", DUEL, *FIGHTS, "--rules", "dragonbane", "--rules", "savage-worlds")
    assert "makes no clear difference to who wins: the party wins about 50%" in said


@pytest.mark.parametrize(
    ("target", "best", "words"),
    [
        ("party wins 75%", "3", "Use Tokens 3 for A: then the party wins 75%"),
        ("The Foes win half the time", "1", "Use Tokens 1 for A: then the foes win 50%"),
        ("party wins 60%", "2", "Nothing gives exactly 60%. With Tokens 2 for A, the party wins"),
        ("party wins 95%", "4", "None of these values reaches 95%"),
    ],
)
def test_tuning_finds_the_fair_fight(lab, target, best, words):
    """With k tokens against one, A strikes first k times in k + 1."""
    fight = "rules troika;add A side=party hp=1 deals=1;add B hp=1 deals=1 tokens=1"
    asked = "--vary", "A.tokens=1..4", "--target", target
    assert lab.json("tune", fight, *asked)["best"] == {"A.tokens": best}
    assert words in opening(lab, "tune", fight, *asked)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--target", "parti wins 60%"], 'did you mean "party"'),
        (["--target", "party wins 160%"], 'like "party wins 60%"'),
        (["--target", "party wins 60%", "--like", "sr2"], "goes alone"),
    ],
)
def test_a_bad_target_for_winning(lab, words, cause):
    assert cause in lab.refusal("tune", DUEL, "--vary", "A.hp=1..2", *words)


def test_how_it_feels(lab):
    """Each of two rounds runs A, B, A, C, A, A, and only the foes' first turn needs a pick. C fells D."""
    party = "add A side=party activations=4 hp=9;add D side=party activations=0 hp=1"
    fight = f"rules lancer opens=same;{party};add B hp=9;add C hp=9 deals=1 target=weakest"
    found = lab.json("simulate", fight, "--fights", 1, "--cap", 12, "--picks", "first")
    feel = {
        n: [m["longest_wait"], m["twice_running"], m["never_acted"]] for n, m in found["combatants"].items()
    }
    assert feel == {"A": [1, 3, 0], "D": [0, 0, 1], "B": [5, 0, 0], "C": [5, 0, 0]}
    assert (found["rolls_per_turn"], found["inputs_per_turn"]) == (0, pytest.approx(14 / 12))


def test_spells_spoiled_and_the_work_of_declaring(lab):
    """The archer's d10 + 0 beats the mage's d10 + 0 in 45 of 100, and wins the 10 ties by lot."""
    pair = "add Mage side=party hp=9 time=0 does=cast lot=2;add Archer hp=9 speed=0 deals=1 lot=1"
    found = lab.json("simulate", f"rules adnd2e;{pair}", *FIGHTS, "--cap", 2)
    assert found["combatants"]["Mage"]["spoiled"] == pytest.approx(0.55, abs=0.012)
    assert (found["rolls_per_turn"], found["inputs_per_turn"]) == (1, 3)


@pytest.mark.parametrize(
    ("picks", "shares"),
    [("first", [1, 0, 0]), ("weakest", [0, 1, 0]), ("strongest", [0, 0, 1]), ("random", [1 / 3] * 3)],
)
def test_the_policy_for_picks_can_be_changed(lab, picks, shares):
    party = ";".join(
        f"add {name} side=party hp={hp} deals=1" for name, hp in zip("ABC", (5, 2, 9), strict=True)
    )
    own = lab.json("simulate", f"rules lancer;{party};add D hp=1", *FIGHTS, "--picks", picks)["combatants"]
    assert [own[name]["turns"] for name in "ABC"] == pytest.approx(shares, abs=0.012)


@pytest.mark.parametrize(
    ("rule", "tactic", "paid"),
    [
        ("ll-bid", "if round == 1 then 3 else 0", 3),
        ("ll-bid", "round", 1 + 2 + 3),
        ("ll-bid", "min(hp, 99)", 9),
        ("ll-bid", "enemy.standing - 2", 0),
        ("sr-roundless-bid wounds=no", "2", 4),
    ],
)
def test_a_tactic_can_be_a_formula(lab, rule, tactic, paid):
    """A needs three turns to win. On the count A is up first, and B's turn comes in two of A's waits."""
    own, foe = ("reaction=13 dice=0", "reaction=12 dice=0") if rule.startswith("sr") else ("", "")
    fight = f'rules {rule};add A side=party hp=10 deals=1 {own} tactic="{tactic}";add B hp=3 {foe}'
    assert lab.json("simulate", fight, "--fights", 50)["combatants"]["A"]["lost_to_bids"] == paid


def test_formulas_can_be_swept(lab):
    cells = lab.json("simulate", BIDDERS, "--fights", 9, "--vary", "A.tactic=never,min(2, hp)")["cells"]
    assert [cell["combatants"]["A"]["lost_to_bids"] for cell in cells] == [0, 2]


def test_temporary_hp_go_first(lab):
    found = lab.json("simulate", f"{DUEL};set A hp=9 deals=2;set B hp=4;temp B 3", "--fights", 1)
    assert (found["combatants"]["A"]["turns"], found["combatants"]["B"]["lost_to_blows"]) == (4, 4)


@pytest.mark.parametrize(
    ("fight", "vary", "reason"),
    [
        (BIDDERS, "price=1..3", "because nobody bids"),
        (DUEL, "A.tactic=never,first", "because this rule has no bids"),
        (BIDDERS, "A.ac=1..3", "these fights never depend on it"),
    ],
)
def test_a_flat_sweep_says_why(lab, fight, vary, reason):
    assert reason in opening(lab, "simulate", fight, "--fights", 50, "--vary", vary)


def test_a_tournament_explains_its_tactics(lab):
    said = " ".join(lab.run("simulate", lab.file(BIDDERS), "--fights", 50, "--tournament").split())
    assert "“first” pays just enough to act before every foe" in said
    assert "No tactic changes anything for the foes" in said


QUICK = "rules lancer;add A side=party hp=3 deals=1"


@pytest.mark.parametrize("foes", ["add B hp=1 deals=1", "add B hp=1 deals=1 copies=5"])
def test_the_number_of_foes_can_be_varied(lab, foes):
    """A drops one a round, and goes first. Two foes land one blow, and three land three."""
    cells = lab.json("simulate", f"{QUICK};{foes}", "--fights", 10, "--vary", "B.copies=1..3")["cells"]
    assert [cell["wins"]["party"] for cell in cells] == [10, 10, 0]
    assert [cell["combatants"]["A"]["lost_to_blows"] for cell in cells] == [0, 1, 3]
    assert [len(cell["combatants"]) for cell in cells] == [2, 3, 4]


@pytest.mark.parametrize("mob", ["yes", "no"])
def test_new_copies_fight_as_those_that_were_typed_do(lab, mob):
    fight = "rules dnd5e;add A side=party hp=20 hit=70% deals=1d8;add B hit=50% deals=1d4 mob=" + mob
    asked = "--fights", 300, "--seed", 4
    typed = lab.json("simulate", f"{fight} hp=6 copies=4", *asked)
    varied = "--vary", "B.copies=4", "--vary", "B.hp=6"
    [cell] = lab.json("simulate", f"{fight} hp=1 copies=2", *asked, *varied)["cells"]
    assert (cell["wins"], cell["combatants"]) == (typed["wins"], typed["combatants"])


def test_a_chance_can_be_swept_as_a_range(lab):
    cells = lab.json("simulate", DUEL, "--fights", 10, "--vary", "A.hit=90%..100%")["cells"]
    assert [cell["values"]["A.hit"] for cell in cells] == ["90%", "95%", "100%"]


def test_wins_that_level_off_are_not_met_with_a_wider_range(lab):
    """A's HP are no help against a blow of 99, so half the fights are won throughout."""
    fight = "rules dragonbane;add A side=party hp=1 deals=1;add B hp=1 deals=99"
    said = opening(lab, "tune", fight, "--vary", "A.hp=1..9", "--target", "party wins 80%")
    assert "None of these values reaches 80%" in said
    assert "level off" in said


@pytest.mark.parametrize(
    ("fight", "words", "warning"),
    [
        (f"{DUEL};add C side=pary hp=1 deals=1", (), "C is on a side of its own, “pary”"),
        (f"{DUEL};add C hp=4/10 deals=1", (), "Not everyone starts at full HP: C has 4 of 10"),
        (f"{DUEL};add C hp=1", (), "With no attack, C can hurt nobody"),
        (f'{BIDDERS} tactic="round"', ("--tournament",), "the formula given to B is not used"),
    ],
)
def test_what_spoils_an_answer_is_said_at_the_top(lab, fight, words, warning):
    assert warning in opening(lab, "simulate", fight, "--fights", 10, *words)


@pytest.mark.parametrize(
    ("command", "words", "advice"),
    [
        ("odds", ("--vary", "hp=1..4"), "say whose, as in A.hp or foes.hp"),
        ("odds", ("--vary", "B.copies=1..4"), "only simulated fights can vary how many"),
        ("simulate", ("--vary", "B.copies=999..1000"), "over 1,000 combatants"),
        ("tune", ("--target", "party wins 60%"), "as in --vary foes.hp=5..50"),
    ],
)
def test_a_question_that_cannot_be_answered_says_how_to_ask(lab, command, words, advice):
    assert advice in lab.refusal(command, DUEL, *words)

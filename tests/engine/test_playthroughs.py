"""Whole fights, against results worked out from the rules and never recorded from the program.

A case is `cases/NAME.fight` with `cases/NAME.json`; an example's result is `golden/NAME.json`.
A result holds part of `Fight.summary()`, or `refused_at_line`. The sums are in the fights' comments.
"""

import json
from pathlib import Path
from typing import Any

import pytest

from whosup import Fight, Refused
from whosup.rules.reading import builtin_names

TESTS = Path(__file__).parents[1]
CASES, GOLDEN, EXAMPLES = TESTS / "cases", TESTS / "golden", TESTS.parent / "examples"

# Several, so that a result which hangs on an unfixed die or lot is unlikely to pass by luck.
SEEDS = range(4)


def names(folder: Path, suffix: str = "fight") -> list[str]:
    return sorted(path.stem for path in folder.glob(f"*.{suffix}"))


def cut_to(wanted: Any, got: Any) -> Any:
    """`got` without the keys that `wanted` does not mention. Lists keep their length."""
    if isinstance(wanted, dict) and isinstance(got, dict):
        return {key: cut_to(wanted[key], got[key]) for key in wanted if key in got}
    if isinstance(wanted, list) and isinstance(got, list):
        return [*map(cut_to, wanted, got), *got[len(wanted) :]]
    return got


def check(path: Path, result: Path) -> None:
    wanted = json.loads(result.read_text(encoding="utf-8"))
    for seed in SEEDS:
        with Fight(seed=seed) as fight:
            if "refused_at_line" in wanted:
                with pytest.raises(Refused) as refusal:
                    fight.play_file(path)
                assert refusal.value.line == wanted["refused_at_line"]
            else:
                fight.play_file(path)
                assert cut_to(wanted, fight.summary()) == wanted, f"with seed {seed}"


@pytest.mark.parametrize("name", names(CASES))
def test_case(name: str) -> None:
    check(CASES / f"{name}.fight", CASES / f"{name}.json")


@pytest.mark.parametrize("name", names(EXAMPLES))
def test_example(name: str) -> None:
    check(EXAMPLES / f"{name}.fight", GOLDEN / f"{name}.json")


@pytest.mark.parametrize("rule", builtin_names())
def test_built_in_rule_has_an_example_and_a_golden(rule: str) -> None:
    assert rule in names(EXAMPLES)
    assert rule in names(GOLDEN, "json")
    lines = (EXAMPLES / f"{rule}.fight").read_text(encoding="utf-8").splitlines()
    assert ["rules", rule] in [line.split()[:2] for line in lines]


def test_every_result_has_its_fight() -> None:
    assert names(CASES, "json") == names(CASES)
    assert names(GOLDEN, "json") == names(EXAMPLES)


@pytest.mark.parametrize(
    ("path", "words", "times"),
    [
        (CASES / "spoiled-caster-keeps-the-place.fight", "Mage's cast is spoiled", 1),
        (CASES / "spoiled-caster-keeps-the-place.fight", "Mage's cast lands", 0),
        (CASES / "landing-is-lost-by-going-down.fight", "A's complex lands", 0),
        (CASES / "bid-shrinks.fight", "shrinks from 5 to 2", 1),
        (CASES / "surprise-attack.fight", "Surprise Attack", 1),
        (CASES / "surprise-attack-is-unchanged-by-default.fight", "Surprise Attack", 1),
        (EXAMPLES / "adnd-roundless.fight", "is spoiled", 1),
        (EXAMPLES / "adnd2e.fight", "is spoiled", 1),
        (EXAMPLES / "hackmaster.fight", "Elowen's cast lands", 1),
    ],
    ids=lambda value: value.stem if isinstance(value, Path) else None,
)
def test_log_tells_what_the_summary_cannot(path: Path, words: str, times: int) -> None:
    with Fight(seed=0) as fight:
        fight.play_file(path)
        assert sum(words in line for line in fight.log()) == times

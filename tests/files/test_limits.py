from contextlib import suppress

import pytest
from files.hostile import HOSTILE
from files.reading import added, read, refusal
from hypothesis import given, settings
from hypothesis import strategies as st

from whosup import Refused


@pytest.mark.parametrize("kind", HOSTILE)
def test_a_bad_file_is_refused_with_its_cause(kind):
    make, cause = HOSTILE[kind]
    assert cause in refusal(make())


def test_a_thousand_rows_are_read():
    assert added("Name,HP\n" + "".join(f"Orc {n},{n}\n" for n in range(1000)))[-1] == '"Orc 999" hp=999'


WORDS = ["Name", "HP", "Initiative", "Qty", "Mob", "Current HP", "Monster", "Max", "Ann", "Total", "#", "²"]
CELLS = st.sampled_from([*WORDS, "", "", "0", "7", "1/2", "7+2d6", "x", "--", '"', "(", "=1"])
KEYS = "name Name system data abilities attributes init dex value bonus total HP StatBlock Creatures.a items"
JSON = st.recursive(
    st.none() | st.floats() | st.integers() | CELLS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS.split()), inner),
    max_leaves=12,
)
TABLES = st.lists(st.lists(CELLS, max_size=4).map(",".join), max_size=6).map("\n".join)


@settings(max_examples=300)
@given(TABLES | st.lists(JSON, max_size=2), st.sampled_from(["dnd5e", "sr5"]))
def test_any_table_gives_combatants_or_a_refusal(data, rule):
    with suppress(Refused):
        assert read(data, rule).size

import pytest

from whosup.errors import Refused
from whosup.store.library import Character, Group


def test_a_group_holds_5000_and_no_more():
    foes = [Character(str(number), f"Foe {number}") for number in range(5001)]
    full = Group("id", "Bestiary", False, "dnd5e").with_characters(foes[:5000])
    assert len(full.characters) == 5000
    with pytest.raises(Refused, match="limit of 5,000 in a group"):
        full.with_characters(foes[5000:])

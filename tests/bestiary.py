"""An invented bestiary, written straight into the library."""

from itertools import islice, product

from whosup.engine.state import Choice
from whosup.store.database import Database
from whosup.store.library import Character, Group, Library, new_id

AGES = "Young Elder Dire Lesser Greater Ancient Feral Royal Spectral Armoured"
HOMES = "Ash Bog Cave Dune Fen Frost Moor Moss Peak Reef Rust Salt Storm Thorn Tomb"
KINDS = (
    "Adder Bat Bear Beetle Boar Crab Crow Drake Eel Elk Ghoul Hag Hound Imp Leech Moth Ogre Toad Troll Wisp"
)


def foe(name, hp=7, ac=15):
    attacks = (
        Choice("attack", {"hit": f"d20+{bonus} >= target.ac", "deals": f"1d6+{bonus}"}, title)
        for bonus, title in enumerate(("Bite", "Claw", "Hurled rock"), 2)
    )
    return Character(new_id(), name, {"hp": hp, "ac": ac, "bonus": 2}, tuple(attacks))


def keep_bestiary(*names, others=0, group="Bestiary", rule="dnd5e"):
    """These foes, after so many others (up to 3,000) with names such as Dire Bog Toad."""
    made_up = map(" ".join, islice(product(*map(str.split, (AGES, HOMES, KINDS))), others))
    foes = [*(foe(name, 30, 12) for name in made_up), *map(foe, names)]
    with Database() as database:
        Library(database).save(Group(new_id(), group, False, rule, tuple(foes)))

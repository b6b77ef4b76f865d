"""How reading a roster grows with its rows. docs/development/benchmarks.md has the method."""

import json
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import Figure, cpu_seconds, ratio, report

from whosup.campaign.groups import take_roster
from whosup.campaign.table import Table
from whosup.engine.loading import load
from whosup.files import roster
from whosup.formula.grammar import parse
from whosup.rules.reading import builtin_text
from whosup.store.database import Database
from whosup.store.library import Group, Library, new_id

SAMPLES = 15


def as_csv(rows: int) -> str:
    body = (f"Runner {n};{n % 9 + 1}+2D6;8/10;{'x' * (n % 2)};a note\n" for n in range(rows))
    return "Our party\nCharacter;Initiative;HP;Hidden;Notes\n" + "".join(body)


def as_json(rows: int) -> str:
    block = {"HP": {"Value": 9}, "Abilities": {"Dex": 14}, "InitiativeModifier": 1}
    return json.dumps([{"Name": f"Orc {n}"} | block for n in range(rows)])


def as_bestiary(monsters: int) -> str:
    """A page of Open5e's API, with as much text for each monster as a real one has."""

    def attack(name: str, n: int) -> dict[str, str]:
        # No two monsters' damage is the same, so that a cache of formulas cannot flatter the larger file.
        return {
            "name": name,
            "desc": f"Attack: +{n % 12} to hit. Hit: 9 ({n // 100 + 1}d6 + {n % 100}) damage.",
        }

    def monster(n: int) -> dict[str, object]:
        multiattack = {
            "name": "Multiattack",
            "desc": "It attacks once with its bite and twice with its claws.",
        }
        actions = [multiattack, attack("Bite", n), attack("Claw", n + 5000)]
        numbers = {"hit_points": n % 200 + 1, "armor_class": n % 10 + 10, "dexterity": n % 20 + 1}
        return {"name": f"Beast {n}", "desc": "It lurks. " * 400, "actions": actions, **numbers}

    return json.dumps({"count": monsters, "next": None, "results": [*map(monster, range(monsters))]})


def read(file: Path, rule: str) -> roster.Roster:
    found, loaded = roster.read_grids(file), load(builtin_text(rule), rule)
    return roster.load(found, file.name, loaded, roster.Choices(), fight=False)


def keep(file: Path, rule: str) -> None:
    with TemporaryDirectory() as home, Database(Path(home)) as database:
        bestiary, library = read(file, rule), Library(database)
        with library.writing():
            take_roster(library, Group(new_id(), "Bestiary", False, rule), bestiary.rule, bestiary.sheets)


def uncached(work: Callable[[Path, str], object], file: Path, rule: str) -> float:
    """Otherwise the small file's formulas would stay parsed between runs, and the large file's would not."""
    parse.cache_clear()
    return cpu_seconds(partial(work, file, rule))


def add(file: Path, rule: str) -> None:
    with Database(file.parent) as database:
        Table(database, seed=1).play(f"rules {rule}\nroster {file.name}", folder=file.parent)


def figures(folder: Path) -> Iterator[Figure]:
    kinds: list[tuple[str, Callable[[int], str], str]] = [("CSV", as_csv, "sr2"), ("JSON", as_json, "dnd5e")]
    for kind, make, rule in kinds:
        for rows in (100, 1000):
            (folder / str(rows)).write_text(make(rows), encoding="utf-8")
        for what, work in (("Reading", read), ("Reading and adding", add)):
            small, large = (
                partial(cpu_seconds, partial(work, folder / name, rule)) for name in ("100", "1000")
            )
            yield ratio(f"{what} 1,000 rows / 100, {kind}", small, large, SAMPLES, 12)
    for monsters in (300, 3000):
        (folder / str(monsters)).write_text(as_bestiary(monsters), encoding="utf-8")
    for what, step in (("Reading", read), ("Importing into the library", keep)):
        small, large = (partial(uncached, step, folder / name, "dnd5e") for name in ("300", "3000"))
        yield ratio(f"{what}, 3,000 monsters / 300", small, large, SAMPLES, 12)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        sys.exit(report(list(figures(Path(scratch)))))

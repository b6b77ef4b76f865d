"""How reading a roster grows with its rows. docs/benchmarks.md has the method."""

import json
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from measure import Figure, cpu_seconds, ratio, report

from whosup.campaign.table import Table
from whosup.engine.loading import load
from whosup.files import roster
from whosup.rules.reading import builtin_text
from whosup.store.database import Database

SAMPLES = 15


def as_csv(rows: int) -> str:
    body = (f"Runner {n};{n % 9 + 1}+2D6;8/10;{'x' * (n % 2)};a note\n" for n in range(rows))
    return "Our party\nCharacter;Initiative;HP;Hidden;Notes\n" + "".join(body)


def as_json(rows: int) -> str:
    block = {"HP": {"Value": 9}, "Abilities": {"Dex": 14}, "InitiativeModifier": 1}
    return json.dumps([{"Name": f"Orc {n}"} | block for n in range(rows)])


def read(file: Path, rule: str) -> None:
    roster.load(roster.read_grids(file), file.name, load(builtin_text(rule), rule), roster.Choices())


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


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        sys.exit(report(list(figures(Path(scratch)))))

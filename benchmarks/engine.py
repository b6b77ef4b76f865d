"""How a saved fight's cost grows with its length and its crowd. See docs/development/benchmarks.md."""

import io
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from functools import partial
from itertools import count
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from measure import Figure, cpu_seconds, process_usage, ratio, report

from whosup.campaign.exports import export_fight, import_fight
from whosup.campaign.table import Table
from whosup.cli import _collect_garbage_seldom
from whosup.cli.prompt import Prompt
from whosup.engine.tokenize import split
from whosup.engine.viewer import GM
from whosup.store.database import Database
from whosup.views.view import view

RULES = ("sr-roundless", "sr2")
"""One on the count and one in rounds. They take the same stats."""

PARTY = 10
_numbers = count()


class Game:
    """A saved fight in a store of its own, played as the prompt plays it."""

    def __init__(self, folder: Path, export: str | None = None) -> None:
        self.database = Database(folder / str(next(_numbers)))
        if export:
            import_fight(self.database, export, "Bench")
        self.table = Table(self.database, "Bench", seed=1)
        with redirect_stdout(io.StringIO()) as screen:
            self._prompt = Prompt(self.database, self.table, seed=1, quiet=False)
        self._prompt._console.file = screen

    def type(self, line: str) -> None:
        """Decide, commit, then draw the log's new lines and the GM's view."""
        self._prompt._do(split(line), line)

    def type_undrawn(self, line: str) -> None:
        """Drawing is most of a command's cost, and stops at a screenful, so it could hide growth."""
        self.table.play(line)
        view(self.table.history.board, GM)


WAYS = {"a command": Game.type, "an undrawn command": Game.type_undrawn}


def seconds_each(enter: Callable[[str], None], lines: list[str]) -> float:
    return cpu_seconds(lambda: list(map(enter, lines))) / len(lines)


def opening(rule: str, size: int) -> list[str]:
    """Individuals, each with an `add` of their own: a mob would take one place in the order."""
    adds = [
        f"add C{n} reaction={3 + n % 7} dice={1 + n % 3} hp=10 side={'foes' if n % 2 else 'party'}"
        for n in range(size)
    ]
    return [f"rules {rule}", *adds, "start"]


def mix(cycles: int) -> list[str]:
    """Ten commands a cycle. The wound is healed, so that nobody drops out."""
    cycle = ["act", "act", "damage C1 1", "act", "undo", "redo", "act", "heal C1 1", "act", "act"]
    return cycle * cycles


def played(folder: Path, lines: list[str]) -> Game:
    game = Game(folder)
    game.table.play("\n".join(lines))
    return game


def of_length(folder: Path, rule: str, commands: int) -> Game:
    return played(folder, (opening(rule, PARTY) + mix(commands // 10))[:commands])


def long_fight(folder: Path, rule: str) -> Iterator[Figure]:
    short, long = (export_fight(of_length(folder, rule, n).database, "Bench") for n in (100, 10_000))

    # Each sample begins from a copy, or the short fight would not stay short.
    def command_in(export: str, way: Callable[[Game, str], None]) -> float:
        game = Game(folder, export)
        with game.database:
            return seconds_each(partial(way, game), mix(3))

    for what, way in WAYS.items():
        early, late = (partial(command_in, export, way) for export in (short, long))
        yield ratio(f"{rule}: {what} after 10,000 / after 100", early, late, samples=7, limit=1.5)

    os.environ["WHOSUP_HOME"] = str(Game(folder, long).database.home)
    used = process_usage([sys.executable, "-m", "whosup", "play", "--fight", "Bench"], samples=7)
    what = f"{rule}: reopening 10,000 commands"
    yield Figure(f"{what}, time", used.cpu_seconds, "s", 1.25, f"{used.seconds:.2f} s by the clock")
    yield Figure(f"{what}, memory", used.megabytes, "MB", 200)


def crowd(folder: Path, rule: str) -> Iterator[Figure]:
    def set_up(size: int) -> float:
        game = Game(folder)
        with game.database:
            # Making the store and loading the rule cost the same for both, and would flatter the ratio.
            first, *rest = opening(rule, size)
            game.type(first)
            return cpu_seconds(lambda: game.type_undrawn("\n".join(rest)))

    games = [played(folder, opening(rule, size)) for size in (100, 1000)]
    for what, way in WAYS.items():
        few, many = (partial(seconds_each, partial(way, game), mix(1)) for game in games)
        yield ratio(f"{rule}: {what} among 1,000 / among 100", few, many, samples=9, limit=12)
    what = f"{rule}: add and start 1,000 / 100"
    # Ten small fights last as long as a large one, and so meet as many slow spells.
    yield ratio(what, lambda: mean(map(set_up, [100] * 10)), partial(set_up, 1000), samples=9, limit=12)


def effects(folder: Path, rule: str) -> Iterator[Figure]:
    def with_effects(size: int) -> Game:
        turns = (f"effect C{n} Blessed for 999 rounds\nact" for n in range(size))
        return played(folder, [*opening(rule, size), *turns])

    small, large = (with_effects(size).database for size in (100, 1000))
    what = f"{rule}: 1,000 / 100 combatants, effects and turns"
    sizes = [database.path.stat().st_size - empty_store(folder) for database in (small, large)]
    yield Figure(f"{what}, store's size", sizes[1] / sizes[0], "×", 12, f"{sizes[1] / 1e6:.2f} MB")

    def exporting(database: Database, times: int) -> float:
        return cpu_seconds(lambda: [export_fight(database, "Bench") for _ in range(times)]) / times

    few, many = partial(exporting, small, 10), partial(exporting, large, 1)
    yield ratio(f"{what}, export", few, many, samples=9, limit=12)


def empty_store(folder: Path) -> int:
    """The bytes that any store has, which would flatter the ratio."""
    with Game(folder).database as database:
        database.version_of_data()
        return database.path.stat().st_size


def main() -> int:
    _collect_garbage_seldom()  # As every whosup command does.
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        parts = (long_fight, crowd, effects)
        return report([each for rule in RULES for part in parts for each in part(folder, rule)])


if __name__ == "__main__":
    sys.exit(main())

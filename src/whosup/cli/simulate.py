"""whosup simulate"""

import secrets
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from whosup.cli import output
from whosup.cli.inputs import Json, Saved
from whosup.cli.lab_options import Action, Dark, File, Out, Rules, Sets, Showing, Study
from whosup.cli.repeats import warn
from whosup.errors import Refused
from whosup.files.disk import write_bytes
from whosup.lab import need
from whosup.lab.scene.lineup import Lineup
from whosup.rules.reading import builtin_names, builtin_text

FIGHT_LIMIT = 10**12
_INTERRUPTED = 130


def simulate(
    file: File = None,
    fights: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, max=FIGHT_LIMIT, help="How many; in a sweep, for each cell."),
    ] = None,
    seed: Annotated[
        int | None, typer.Option(metavar="S", help="The same seed gives the same fights.")
    ] = None,
    threads: Annotated[
        int | None, typer.Option(metavar="T", min=1, max=256, help="By default, one for each core.")
    ] = None,
    cap: Annotated[
        int | None, typer.Option(metavar="TURNS", min=1, max=10**7, help="When a fight is called a draw.")
    ] = None,
    vary: Annotated[
        list[str] | None, typer.Option(metavar="WHAT=VALUES", help="Sweep price=1..5, or Dwarf.hp=1d8,2d8.")
    ] = None,
    tournament: Annotated[
        bool, typer.Option("--tournament", help="Play each bidding tactic against each.")
    ] = False,
    watch: Annotated[
        str | None, typer.Option(metavar="NAME", help="Add this one's own figures to a sweep.")
    ] = None,
    write: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write one fight as a fight file, and no more.")
    ] = None,
    number: Annotated[
        int, typer.Option(metavar="N", min=1, max=FIGHT_LIMIT, help="Which fight to write.")
    ] = 1,
    fight: Saved = None,
    rules: Rules = None,
    sets: Sets = None,
    action: Action = None,
    as_json: Json = False,
    out: Out = None,
    dark: Dark = False,
) -> None:
    """Play whole fights, to see who wins and at what cost."""
    need("numba", "simulate")
    from whosup.cli.progress import progress_bar
    from whosup.lab.reports import simulate_report
    from whosup.lab.scene.axes import read_axis
    from whosup.lab.simulate import run, sweep
    from whosup.lab.simulate.fighters import Cast

    if sum(map(bool, (vary, tournament, write))) > 1:
        raise Refused("give only one of --vary, --tournament and --write")
    if write and file and write.resolve() == Path(file).resolve():
        raise Refused("--write would replace the file that is being read")
    if write and (out or fights):
        warn("--write writes one fight and no report, so --fights and --out are not used.")
    if number != 1 and not write:
        warn("--number says which fight to --write, and is not used without it.")
    if watch and not (vary or tournament):
        warn("--watch adds to a sweep, and is not used without --vary or --tournament.")
    showing = Showing(as_json, out, dark)
    [lineup] = Study(file, fight, sets, action).lineups(rules)
    seed = secrets.randbelow(10**6) if seed is None else seed
    watch = watch and simulate_report.watched(lineup, watch)
    if write:
        return _write(lineup, cap, seed, number, write, as_json)
    if not (vary or tournament):
        with progress_bar() as (progress, say):
            outcome = run.simulate(Cast(lineup, cap), fights, seed, threads, progress, say)
        return showing.show(simulate_report.simulation_report(outcome, seed))
    axes = [read_axis(lineup, words) for words in vary] if vary else sweep.tournament(lineup)
    cells = []
    with suppress(KeyboardInterrupt), progress_bar() as (progress, say):
        for cell in sweep.sweep(lineup, axes, fights, seed, cap, threads, progress, say):
            cells.append(cell)
    if cells:
        showing.show(
            (simulate_report.sweep_report if vary else simulate_report.tournament_report)(
                lineup, axes, cells, seed, watch
            )
        )
    if len(cells) < sweep.cell_count(axes):
        sys.exit(_INTERRUPTED)
    return None


def _write(lineup: Lineup, cap: int | None, seed: int, number: int, path: Path, as_json: bool) -> None:
    from whosup.lab.simulate.clocks import simulator_of
    from whosup.lab.simulate.fighters import Cast
    from whosup.lab.simulate.referee import AliasTables
    from whosup.lab.simulate.run import key_of

    rule = lineup.rule
    played = simulator_of(rule).referee(Cast(lineup, cap), AliasTables(), key_of(seed), number - 1).play()
    name = rule.name
    if name not in builtin_names() or builtin_text(name) != rule.text:
        # A copy beside it, so that it replays whatever becomes of the rule.
        name = f"{path.name}.toml"
        write_bytes(path.with_name(name), rule.text.encode())
    write_bytes(path, f"# Simulated fight {number} of seed {seed}.\n{played.fight_file(name)}".encode())
    winner = played.sides_standing[0] if len(played.sides_standing) == 1 else None
    turns = sum(tally["turns"] for tally in played.tallies)
    if as_json:
        output.print_json({"seed": seed, "winner": winner, "turns": turns})
    else:
        result = f"{winner} wins" if winner else "a draw"
        output.say(f"Fight {number} of seed {seed}, {result} in {turns} turns, is in {path}.")

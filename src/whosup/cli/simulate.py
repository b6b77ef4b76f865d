"""whosup simulate"""

import secrets
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from whosup.cli import output
from whosup.cli.inputs import Json, Saved
from whosup.cli.lab_options import Action, Dark, File, Out, Sets, Showing, Study
from whosup.cli.repeats import warn
from whosup.errors import Refused, unknown
from whosup.files.disk import write_bytes
from whosup.formula.tree import has_dice
from whosup.lab import need
from whosup.lab.scene.lineup import Lineup
from whosup.rules.reading import builtin_names, builtin_text

if TYPE_CHECKING:
    from whosup.lab.reports.report import Report
    from whosup.lab.simulate.fighters import Cast

FIGHT_LIMIT = 10**12
_INTERRUPTED = 130
Fights = Annotated[
    int | None,
    typer.Option(metavar="N", min=1, max=FIGHT_LIMIT, help="How many fights to play, for each thing tried."),
]


def simulate(
    file: File = None,
    fights: Fights = None,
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
    picks: Annotated[
        str, typer.Option(metavar="POLICY", help="Who is picked: fair, random, first, weakest or strongest.")
    ] = "fair",
    fight: Saved = None,
    rules: Annotated[
        list[str] | None,
        typer.Option(metavar="RULE", help="Another rule than the file's; give two to compare."),
    ] = None,
    sets: Sets = None,
    action: Action = None,
    as_json: Json = False,
    out: Out = None,
    dark: Dark = False,
) -> None:
    """Play whole fights, to see who wins and at what cost."""
    need("llvmlite", "simulate")
    from whosup.cli.progress import progress_bar
    from whosup.lab.reports import sweep_report
    from whosup.lab.reports.deadliness_report import deadliness_report
    from whosup.lab.reports.simulate_report import simulation_report
    from whosup.lab.scene.axes import read_axis
    from whosup.lab.simulate import run, sweep
    from whosup.lab.simulate.fighters import PICKS, Cast

    if picks not in PICKS:
        raise unknown("way of picking", picks, PICKS)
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
    labels = list(dict.fromkeys(rules or ()))
    if rules and labels[1:] and (vary or tournament or write):
        labels = rules[-1:]
        warn(f"--vary, --tournament and --write take one rule, so only --rules {labels[0]} is used.")
    showing = Showing(as_json, out, dark)
    study = Study(file, fight, sets, action)
    lineup, *_ = lineups = study.lineups(*labels) if labels else study.lineups(None)
    seed = secrets.randbelow(10**6) if seed is None else seed
    watch = watch and sweep_report.watched(lineup, watch)
    if write:
        return _write(Cast(lineup, cap, picks), seed, number, write, as_json)
    if not (vary or tournament):
        casts = [Cast(each, cap, picks) for each in lineups]
        with progress_bar() as (progress, say):
            outcomes = [
                run.simulate(cast, fights, seed, threads, sweep.part_of(progress, done, len(casts)), say)
                for done, cast in enumerate(casts)
            ]
        if outcomes[1:]:
            return showing.show(deadliness_report(dict(zip(labels, outcomes, strict=True)), seed))
        return showing.show(simulation_report(outcomes[0], seed))
    axes = [read_axis(lineup, w, simulated=True) for w in vary] if vary else sweep.tournament(lineup)
    cells = []
    with suppress(KeyboardInterrupt), progress_bar() as (progress, say):
        for cell in sweep.sweep(lineup, axes, fights, seed, cap, threads, progress, say, picks):
            cells.append(cell)
    if cells:
        showing.show(
            (sweep_report.sweep_report if vary else sweep_report.tournament_report)(
                lineup, axes, cells, seed, watch
            )
        )
    if len(cells) < sweep.cell_count(axes):
        sys.exit(_INTERRUPTED)
    return None


def balance(lineup: Lineup, vary: list[str], target: str, fights: int | None, seed: int) -> "Report":
    """For `tune`: search for the values with which a side wins as often as is wanted."""
    need("llvmlite", "a target for winning")
    from whosup.cli.progress import progress_bar
    from whosup.lab.reports.sweep_report import balance_report
    from whosup.lab.scene.axes import read_axis
    from whosup.lab.simulate.sweep import sweep, win_target

    wanted, axes = win_target(lineup, target), [read_axis(lineup, words, simulated=True) for words in vary]
    with progress_bar() as (progress, say):
        cells = list(sweep(lineup, axes, fights, seed, progress=progress, say=say))
    return balance_report(lineup, axes, cells, seed, wanted)


def _write(cast: "Cast", seed: int, number: int, path: Path, as_json: bool) -> None:
    from whosup.lab.simulate.clocks import refereed

    rule, played = cast.rule, refereed(cast, seed, number - 1, real=True)
    formulas = (f for each in rule.triggers.values() for t in each if not t.only_tells for f in t.formulas)
    if any(has_dice(formula.tree) for formula in formulas):
        warn("a fight file cannot hold the dice of this rule's triggers, so its replay may go another way.")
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

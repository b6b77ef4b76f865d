"""whosup duel. The solver is imported only when it is run, to keep `play` quick."""

from enum import StrEnum
from typing import Annotated

import typer

from whosup.cli.inputs import Json, Saved
from whosup.cli.lab_options import Action, Dark, File, Out, Rules, Sets, Showing, Study
from whosup.lab import need


class Foe(StrEnum):
    best = "best"
    never = "never"


def duel(
    file: File = None,
    fight: Saved = None,
    rules: Rules = None,
    sets: Sets = None,
    action: Action = None,
    foe: Annotated[Foe, typer.Option(case_sensitive=False, help="How the second one bids.")] = Foe.best,
    up_to: Annotated[int, typer.Option(metavar="HP", min=1, help="Chart the gain at least this far.")] = 30,
    as_json: Json = False,
    out: Out = None,
    dark: Dark = False,
) -> None:
    """Solve one against one exactly: who wins, and when HP is worth bidding."""
    need("numba", "a duel")
    showing = Showing(as_json, out, dark)
    [lineup] = Study(file, fight, sets, action).lineups(rules)

    from whosup.cli.progress import progress_bar
    from whosup.lab.duel.compiling import is_cached
    from whosup.lab.duel.stage_kernel import solve_stage
    from whosup.lab.reports.duel_report import duel_report

    with progress_bar() as (advance, say):

        def progress(done: int, total: int) -> None:
            if done == 0 and not is_cached(solve_stage):
                say("Compiling the solver. This is done once, and takes several seconds.")
            advance(done, total)

        report = duel_report(lineup, progress, foe is Foe.best, up_to)
    showing.show(report)

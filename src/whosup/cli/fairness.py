"""whosup fairness"""

from typing import Annotated

import typer

from whosup.cli.inputs import Json, Saved
from whosup.cli.lab_options import Action, Dark, File, Out, Rules, Sets, Showing, Study


def fairness(
    who: Annotated[str, typer.Option(metavar="NAME", help="The one who bids.")],
    before: Annotated[str, typer.Option(metavar="NAME", help="Whom they want to act before.")],
    file: File = None,
    vary: Annotated[
        str | None, typer.Option(metavar="WHAT=VALUES", help="Such as Dwarf.hp=1d8,2d8,3d8.")
    ] = None,
    cure: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help='A fix to try, such as price=2 or "up to 3d8".')
    ] = None,
    rounds: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=100, help="How long the HP must last.")
    ] = None,
    fight: Saved = None,
    rules: Rules = None,
    sets: Sets = None,
    action: Action = None,
    as_json: Json = False,
    out: Out = None,
    dark: Dark = False,
) -> None:
    """What one character's HP buy under a rule with bids, and what would curb it."""
    from whosup.cli.progress import progress_bar
    from whosup.lab.odds.fairness import ROUNDS
    from whosup.lab.reports.fairness_report import fairness_report

    showing = Showing(as_json, out, dark)
    [lineup] = Study(file, fight, sets, action).lineups(rules)
    with progress_bar() as (progress, _):
        report = fairness_report(lineup, who, before, vary, cure or (), rounds or ROUNDS, progress)
    showing.show(report)

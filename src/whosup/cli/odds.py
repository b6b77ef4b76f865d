"""whosup odds, compare and tune. The lab is imported only when one is run, to keep `play` quick."""

from typing import Annotated

import typer

from whosup.cli.inputs import Json, Saved
from whosup.cli.lab_options import Action, Dark, File, Out, Rules, Sets, Showing, Study
from whosup.cli.repeats import warn
from whosup.cli.simulate import Fights, balance
from whosup.errors import Refused

Within = Annotated[
    int | None,
    typer.Option(metavar="N", min=0, max=10**9, help="Count the actions by count N, or in N rounds."),
]
Floats = Annotated[bool, typer.Option("--floats", help="Approximate what is past the budget for exact odds.")]
Wounded = Annotated[bool, typer.Option("--wounded", help="Count wounds; otherwise everyone is unhurt.")]


def odds(
    file: File = None,
    vary: Annotated[
        str | None,
        typer.Option(metavar="WHAT=VALUES", help="Draw a curve over a stat or setting: Ann.hp=1..10."),
    ] = None,
    fight: Saved = None,
    rules: Rules = None,
    sets: Sets = None,
    action: Action = None,
    within: Within = None,
    floats: Floats = False,
    wounded: Wounded = False,
    as_json: Json = False,
    out: Out = None,
    dark: Dark = False,
) -> None:
    """Exact odds: how often each acts, who goes first, and what a stat is worth."""
    from whosup.cli.progress import progress_bar
    from whosup.lab.odds.curve import curve
    from whosup.lab.odds.lineup_odds import odds
    from whosup.lab.reports.curve_report import curve_report
    from whosup.lab.reports.odds_report import odds_report
    from whosup.lab.scene.axes import read_axis

    showing = Showing(as_json, out, dark)
    [lineup] = Study(file, fight, sets, action).lineups(rules)
    if vary is None:
        unhurt = odds(lineup, floats=floats, in_full=False) if wounded else None
        return showing.show(odds_report(odds(lineup, within, floats, wounded), unhurt))
    with progress_bar() as (progress, _):
        found = curve(lineup, read_axis(lineup, vary), progress, within, floats, wounded)
    return showing.show(curve_report(found))


def compare(
    file: File = None,
    fight: Saved = None,
    rules: Annotated[
        list[str] | None,
        typer.Option(metavar="RULE", help='Each rule, with any settings: "RULE setting=value".'),
    ] = None,
    sets: Sets = None,
    action: Action = None,
    within: Within = None,
    floats: Floats = False,
    wounded: Wounded = False,
    as_json: Json = False,
    out: Out = None,
    dark: Dark = False,
) -> None:
    """The same party under several rules or settings, side by side."""
    from whosup.lab.odds.lineup_odds import odds
    from whosup.lab.reports.odds_report import compare_report

    showing, study = Showing(as_json, out, dark), Study(file, fight, sets, action)
    if not rules:
        raise Refused("say what to compare: --rules RULE --rules RULE")
    labels: dict[str, str | None] = {words: words for words in rules}
    for words in labels:
        if rules.count(words) > 1:
            warn(f"--rules {words} is given more than once, and is shown once.")
    if len(labels) == 1 and study.scene.rule and study.scene.rule.name not in labels:
        labels = {study.scene.rule.name: None} | labels
    lineups = zip(labels, study.lineups(*labels.values()), strict=True)
    showing.show(compare_report({label: odds(lineup, within, floats, wounded) for label, lineup in lineups}))


def tune(
    file: File = None,
    vary: Annotated[
        list[str] | None, typer.Option(metavar="WHAT=LOW..HIGH", help="What to search; may be repeated.")
    ] = None,
    like: Annotated[
        str | None, typer.Option(metavar="RULE", help="Match how often each acts under this.")
    ] = None,
    target: Annotated[
        list[str] | None,
        typer.Option(metavar="TEXT", help='"Guard every 3 seconds", "party wins 60%".'),
    ] = None,
    fights: Fights = None,
    seed: Annotated[
        int, typer.Option(metavar="S", help="The dice of the fights, for a target that wins.")
    ] = 1,
    fight: Saved = None,
    rules: Rules = None,
    sets: Sets = None,
    action: Action = None,
    as_json: Json = False,
    out: Out = None,
    dark: Dark = False,
) -> None:
    """Search settings for the nearest match to another rule, or to a target."""
    from whosup.lab.odds import tune
    from whosup.lab.reports.tune_report import tune_report
    from whosup.lab.scene.axes import read_range

    showing = Showing(as_json, out, dark)
    if not (like or target):
        raise Refused(f"say what to match: --like RULE, or a --target like {tune.TARGET_FORMS}")
    if not vary:
        example = "foes.hp=5..50" if any(map(tune.is_about_winning, target or ())) else "SETTING=10..60"
        raise Refused(f"say what may be changed to get there, as in --vary {example}")
    lineup, *others = Study(file, fight, sets, action).lineups(rules, *filter(None, [like]))
    if any(map(tune.is_about_winning, target or ())):
        if like or not target or target[1:]:
            raise Refused("a target for winning goes alone, without --like or another --target")
        return showing.show(balance(lineup, vary, target[0], fights, seed))
    targets = [found for other in others for found in tune.like(lineup, other)]
    targets += [tune.read_target(lineup, words) for words in target or ()]
    return showing.show(tune_report(tune.tune(lineup, list(map(read_range, vary)), targets), *others))

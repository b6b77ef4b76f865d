"""whosup rules"""

import sys
from pathlib import Path
from typing import Annotated

import typer
from rich.table import Table

from whosup.campaign.rulebook import Rulebook, load_file
from whosup.cli import output
from whosup.cli.inputs import find_rule
from whosup.cli.lab_options import Sets, typed_settings
from whosup.cli.output import text
from whosup.cli.repeats import WarnsOfRepeats
from whosup.engine.board import clock_of
from whosup.engine.loading import with_settings
from whosup.errors import Refused
from whosup.files.disk import write_bytes
from whosup.rules.rule import Rule
from whosup.store.database import Database
from whosup.text import lines, printable
from whosup.views.help import rule_words

app = typer.Typer(rich_markup_mode=None)

RuleName = Annotated[
    str, typer.Argument(metavar="RULE", help="A built-in rule, a saved one, or a .toml file.")
]


@app.callback(invoke_without_command=True)
def rules(context: typer.Context) -> None:
    """List the rules, or show, check, save or print one."""
    if context.invoked_subcommand:
        return
    grid = output.table("Rule", "Clock", "What it does")
    with Database() as database:
        book = Rulebook(database)
        for rule in map(book.find, book.names()):
            grid.add_row(text(rule.name, "bold"), clock_of(rule).about, text(rule.file.about))
    grid.columns[0].no_wrap = True
    output.console().print(grid)


@app.command()
def show(rule: RuleName) -> None:
    """Print a rule's TOML, to read or to copy."""
    print(
        "\n".join("\t".join(map(printable, row.split("\t"))) for row in lines(find_rule(rule).text)), end=""
    )


@app.command()
def about(rule: RuleName) -> None:
    """List a rule's stats, settings and actions."""
    output.console().print(describe(find_rule(rule)))


@app.command(cls=WarnsOfRepeats)
def handout(
    rule: RuleName,
    sets: Sets = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write it to this .html file.")] = None,
) -> None:
    """Write a page for the players to print: how turn order works, and what they need."""
    from whosup.web.handout import handout_page

    if out and out.suffix.casefold() not in (".html", ".htm"):
        raise Refused("a handout's name ends in .html; print that from a browser to get a PDF", str(out))
    found = find_rule(rule)
    page = handout_page(with_settings(found, found.read_settings(typed_settings(sets or ())))).encode()
    if out:
        write_bytes(out, page)
        output.say(f"Wrote {out}. Open it in a browser to print it.")
    else:
        sys.stdout.buffer.write(page)


@app.command()
def check(file: Annotated[str, typer.Argument(help="A .toml file, or the name of a rule.")]) -> None:
    """Look for mistakes in a rule file, and for odd results over its usual stats."""
    from whosup.lab.odds.warnings import warnings

    rule = load_file(Path(file)) if Path(file).is_file() else find_rule(file)
    output.say(f"{file}: {rule.file.title} is ready to play")
    for warning in warnings(rule):
        output.say(f"Warning: {warning}", "yellow")


@app.command(cls=WarnsOfRepeats)
def save(
    file: Path,
    name: Annotated[str | None, typer.Option(help="What to call it; by default, the file's name.")] = None,
) -> None:
    """Keep a rule file as a rule of your own, in place of any of that name."""
    with Database() as database:
        rule = Rulebook(database).save(name or file.stem, load_file(file).text)
    output.say(f"Saved as {rule.name}")


@app.command()
def delete(name: str) -> None:
    """Forget a rule of your own. Fights under it keep their copy."""
    with Database() as database:
        Rulebook(database).delete(name)
    output.say(f"Deleted {name}")


def describe(rule: Rule) -> Table:
    grid = output.table("", "", "")
    for heading, rows in rule_words(rule).items():
        for place, (word, meaning) in enumerate(rows):
            grid.add_row(text("" if place else heading, "cyan"), text(word, "bold"), text(meaning))
    return grid

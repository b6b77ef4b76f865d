"""A report as Markdown, to post on a forum. It has the words and the tables, and no charts."""

from collections.abc import Iterable, Iterator

from whosup.files.markdown import escaped, fenced
from whosup.lab.reports.presentation import Presentation
from whosup.lab.reports.recipe import Recipe, first_lines
from whosup.lab.reports.report import ReportTable

# A forum limits the length of a post, and its readers more so.
_ROW_LIMIT = 40
_FIGHT_LINE_LIMIT = 60
_RULE_LINE_LIMIT = 300


def markdown(report: Presentation) -> str:
    blocks = [f"## {escaped(report.title)}"]
    blocks += [f"**{escaped(finding)}**" for finding in report.findings[:1]]
    blocks += map(escaped, report.findings[1:])
    blocks += [f"> **Warning:** {escaped(warning)}" for warning in report.warnings]
    for table, meanings in report.tables_with_meanings():
        blocks += [*_table(table), "\n".join(f"- {escaped(meaning)}" for meaning in meanings)]
    blocks += map(escaped, report.notes)
    blocks += _recipe(report.recipe) if report.recipe else ()
    return "\n\n".join(filter(None, [*blocks, "*Worked out by whosup.*"])) + "\n"


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _table(table: ReportTable) -> Iterator[str]:
    rows = [_row(escaped(column.heading) for column in table.columns)]
    rows.append(_row(":--" if column.kind == "text" else "--:" for column in table.columns))
    rows += [_row(map(escaped, row)) for row in table.shown()[:_ROW_LIMIT]]
    yield f"### {escaped(table.title)}"
    yield "\n".join(rows)
    if table.rows[_ROW_LIMIT:]:
        yield f"These are the first {_ROW_LIMIT} of {len(table.rows):,} rows."


def _recipe(recipe: Recipe) -> Iterator[str]:
    yield f"### {recipe.heading}"
    for rule in recipe.rules:
        yield f"**{escaped(rule.title)}.** {escaped(rule.description)}"
        if 0 < len(rule.text) <= _RULE_LINE_LIMIT:
            yield fenced(rule.text, "toml")
    for fight in recipe.fights:
        yield escaped(fight.lead)
        yield fenced(first_lines(fight.lines, _FIGHT_LINE_LIMIT))

"""A report made ready to show. The terminal, the pages and every kind of file start from here."""

from collections.abc import Iterator
from dataclasses import dataclass

from whosup.lab.reports.recipe import Recipe, recipe_of
from whosup.lab.reports.report import Report, ReportTable, Spec
from whosup.text import all_printable


@dataclass(frozen=True)
class Presentation:
    """A report's parts, in the order in which they are shown. No text in it has a control character."""

    title: str
    findings: list[str]
    warnings: list[str]
    charts: list[Spec]
    tables: list[ReportTable]
    notes: list[str]
    recipe: Recipe | None

    def tables_with_meanings(self) -> Iterator[tuple[ReportTable, list[str]]]:
        """Each table, with the meanings of those of its columns that no earlier table has explained."""
        explained: set[str] = set()
        for table in self.tables:
            new = [column for column in table.columns if column.meaning and column.meaning not in explained]
            explained.update(meanings := [column.meaning for column in new])
            # A meaning that several columns share belongs to no one heading.
            said = (
                column.explained if meanings.count(column.meaning) == 1 else column.meaning for column in new
            )
            yield table, list(dict.fromkeys(said))


def presented(report: Report) -> Presentation:
    recipe = recipe_of(report.lineups, report.command) if report.lineups else None
    parts = report.title, report.findings, report.warnings, report.charts, report.tables, report.notes, recipe
    return Presentation(*map(all_printable, parts))

"""What a lab command found, in a form that the terminal, files and the workshop can all show."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal

from whosup.lab.scene.lineup import Lineup

Cell = str | int | float | Fraction | None
Spec = dict[str, Any]
"""A Vega-Lite chart, without its theme or width."""


def percent(chance: Fraction | float) -> str:
    """Never rounded to a 0% or 100% that it is not."""
    if 0 < chance < 0.0001 or 0.9999 < chance < 1:
        return "<0.01%" if chance < 0.5 else ">99.99%"
    return f"{float(chance) * 100:.2f}".rstrip("0").rstrip(".") + "%"


def whole_percent(chance: Fraction | float) -> str:
    """A chance as a conclusion gives it, such as "62%"."""
    if 0 < chance < 0.01 or 0.99 < chance < 1:
        return "under 1%" if chance < 0.5 else "over 99%"
    return f"{float(chance):.0%}"


@dataclass(frozen=True)
class Column:
    heading: str
    kind: Literal["text", "chance", "number"] = "number"
    meaning: str = ""
    """A sentence that explains the heading. It is shown under the table."""

    @property
    def explained(self) -> str:
        """The meaning, led by the heading unless it names the heading itself."""
        opening = self.meaning.lstrip('"“').casefold()
        return (
            self.meaning if opening.startswith(self.heading.casefold()) else f"{self.heading}: {self.meaning}"
        )

    def show(self, cell: Cell) -> str:
        if cell is None or isinstance(cell, str):
            return cell or ""
        if self.kind == "chance":
            return percent(cell)
        return f"{cell:,}" if isinstance(cell, int) else f"{float(cell):.3f}".rstrip("0").rstrip(".")


@dataclass(frozen=True)
class ReportTable:
    title: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]

    def shown(self) -> list[list[str]]:
        return [
            [column.show(cell) for column, cell in zip(self.columns, row, strict=True)] for row in self.rows
        ]


@dataclass
class Report:
    title: str
    json: dict[str, Any]
    """What `--json` prints, with fractions not yet written as strings."""
    findings: list[str] = field(default_factory=list)
    """The conclusion, which the report opens with, and then what to do about it."""
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    tables: list[ReportTable] = field(default_factory=list)
    charts: list[Spec] = field(default_factory=list)
    lineups: Sequence[Lineup] = ()
    """What was studied. The report describes their rules and combatants, so that a reader can repeat it."""
    flag_advice: list[str] = field(default_factory=list)
    """Advice that names a flag, which only the command line shows."""
    command: str = ""
    """The command line that asks this question, if it was asked by one."""

"""A report as a file: PNG, SVG, one self-contained HTML page, Markdown or CSV."""

import json
import re
import sys
from collections.abc import Iterator, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any, Literal

from jinja2 import Environment, PackageLoader
from markupsafe import Markup

from whosup.errors import Refused
from whosup.files.spreadsheet import csv_bytes
from whosup.lab import need
from whosup.lab.reports import charts
from whosup.lab.reports.forum import markdown
from whosup.lab.reports.presentation import Presentation, presented
from whosup.lab.reports.report import Report, Spec

Theme = Literal["light", "dark", "page"]
"""With "page", a chart takes the colour of the text around it, and so suits both."""

_DRAWN_KINDS = (".png", ".svg", ".html")
KINDS = (*_DRAWN_KINDS, ".csv", ".md")
_WIDTH = 560
_ADDRESS_SPACE = 72 * 1024**3
_PARAGRAPH_ROWS = 10
_INK = {"light": ("#20242c", "#ffffff"), "dark": ("#ece8df", "#1b212b"), "page": ("currentColor", None)}


def _themed(spec: Spec, theme: Theme, width: int = _WIDTH) -> Spec:
    ink, paper = _INK[theme]
    words = {
        "labelColor": ink,
        "titleColor": ink,
        "labelFontSize": 12,
        "titleFontSize": 12,
        "titleFontWeight": 400,
    }
    lines = {"gridColor": "#888", "gridOpacity": 0.25, "domainColor": "#888", "tickColor": "#888"}
    config = {
        "font": "Liberation Sans, Arial, Helvetica, sans-serif",
        "view": {"stroke": None},
        "title": {"color": ink, "subtitleColor": ink, "anchor": "start", "fontSize": 15, "offset": 10},
        "axis": words | lines | {"labelLimit": 170, "titleLimit": width - 110},
        "legend": words
        | {
            "orient": "bottom",
            "labelLimit": 190,
            "symbolSize": 160,
            "gradientLength": 160,
        },
        "text": {"color": ink, "fontSize": 12},
        "rule": {"color": ink},
        "concat": {"spacing": 36},
        "aria": False,
    }
    return spec | {
        "background": paper or "transparent",
        "config": config,
        "padding": 4 if paper is None else 20,
    }


class CannotDraw(Refused):
    """Charts cannot be drawn here, though the rest of a report can be shown."""


def need_address_space() -> None:
    """vl-convert's V8 reserves 64 GiB of addresses as it starts, and aborts the process if it cannot."""
    if sys.platform != "win32":
        import resource

        cap, _ = resource.getrlimit(resource.RLIMIT_AS)
        if cap != resource.RLIM_INFINITY and cap < _ADDRESS_SPACE:
            raise CannotDraw("Charts cannot be drawn, since ulimit -v caps virtual memory below 72 GiB")


def _converter() -> Any:
    need("vl_convert", "a chart")
    need_address_space()
    import vl_convert

    return vl_convert


def inline_svg(chart: Spec, width: int = _WIDTH) -> Markup:
    """To put in a page. It has no style attribute, which a Content-Security-Policy would block."""
    size = {"width": width, "autosize": {"type": "fit-x", "contains": "padding"}}
    svg = _converter().vegalite_to_svg(
        _themed(charts.fitted(chart, width) | size, "page", width), allowed_base_urls=[]
    )
    # Vega escapes quotes in attributes but not in text, so only tags are touched. The chart is one
    # image, so its parts need no roles.
    unwanted = re.compile(r' (?:style|role|aria-roledescription)="[^"]*"')
    svg = re.sub(r"<[^>]*>", lambda tag: unwanted.sub("", tag[0]), svg)
    return Markup(svg).replace(
        Markup("<svg "), Markup('<svg role="img" aria-label="{}" ').format(chart["title"]["text"]), 1
    )


def _closing(report: Presentation) -> Spec:
    """What the charts' measures mean, and how to repeat the report, as a chart that is all title."""
    drawn = json.dumps(report.charts)
    columns = (column for table in report.tables for column in table.columns if column.meaning)
    said = [*dict.fromkeys(c.explained for c in columns if f'"title": {json.dumps(c.heading)}' in drawn)]
    said += report.notes
    if recipe := report.recipe:
        said += ["", f"{recipe.heading}:", *recipe.in_brief("")]
    said += ["", "Worked out by whosup."]
    words = {"text": charts.wrapped(said, 104, _PARAGRAPH_ROWS), "fontSize": 12, "fontWeight": 400}
    return {"title": words | {"lineHeight": 16}, "data": {"values": []}, "mark": "text", "height": 1}


def _sheet(report: Presentation) -> Spec:
    """Every chart, one under another. The words go with them, since a picture is passed on alone."""
    own = dict.fromkeys(("color", "shape", "strokeDash", "yOffset"), "independent")
    said = [*report.findings, *(f"Warning: {warning}" for warning in report.warnings)]
    title = {"text": charts.wrapped(report.title, 58), "subtitle": charts.wrapped(said, 100, _PARAGRAPH_ROWS)}
    drawn = [charts.fitted(chart, _WIDTH) | {"width": _WIDTH} for chart in report.charts]
    return {
        "title": title
        | {
            "fontSize": 20,
            "subtitleFontSize": 13,
            "subtitleLineHeight": 18,
            "subtitlePadding": 8,
            "offset": 20,
        },
        "vconcat": [*drawn, _closing(report)],
        "resolve": {"scale": own},
    }


def _rows(report: Presentation) -> Iterator[Sequence[object]]:
    for place, table in enumerate(report.tables):
        # The first table starts on the first row, as programs expect.
        yield from ([], [table.title]) if place else ()
        yield [column.heading for column in table.columns]
        yield from (
            [float(cell) if isinstance(cell, Fraction) else cell for cell in row] for row in table.rows
        )


def _html(report: Presentation, template: str, width: int, **more: str) -> str:
    environment = Environment(loader=PackageLoader("whosup.lab.reports"), autoescape=True, trim_blocks=True)
    return environment.get_template(template).render(
        report=report, charts=[inline_svg(chart, width) for chart in report.charts], **more
    )


def fragment(report: Presentation, width: int, notice: str = "") -> str:
    """The report as a part of one of the server's pages. The `notice` is no part of what a forum gets."""
    return _html(report, "findings.html", width, forum_post=markdown(report), notice=notice)


def check_kind(path: Path) -> None:
    if path.suffix.casefold() not in KINDS:
        raise Refused(f"a report's name ends in {', '.join(KINDS)}", str(path))
    if path.suffix.casefold() in _DRAWN_KINDS:
        need("vl_convert", "a chart")


def published(report: Report, kind: str, theme: Theme = "light") -> bytes:
    return as_file(presented(report), kind, theme)


def as_file(shown: Presentation, kind: str, theme: Theme = "light") -> bytes:
    if kind == ".csv":
        return csv_bytes(_rows(shown))
    if kind == ".md":
        return markdown(shown).encode()
    if kind == ".html":
        return _html(shown, "report.html", _WIDTH).encode()
    spec = _themed(_sheet(shown), theme)
    if kind == ".svg":
        return str(_converter().vegalite_to_svg(spec, allowed_base_urls=[])).encode()
    return bytes(_converter().vegalite_to_png(spec, scale=2, allowed_base_urls=[]))

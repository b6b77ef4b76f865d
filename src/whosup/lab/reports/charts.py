"""The few kinds of chart that reports are made of. Colour is never the only way to tell marks apart."""

from collections.abc import Iterable, Sequence
from copy import deepcopy
from fractions import Fraction
from textwrap import wrap

from whosup.lab.reports.report import Column, Spec

Number = int | float | Fraction

# Okabe and Ito's colours, less the two that vanish on white or on black.
PALETTE = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#999999"]
_SHAPES = ["circle", "square", "triangle-up", "diamond", "cross", "triangle-down", "triangle-right"]
_DASHES = [[1, 0], [6, 3], [2, 2], [8, 3, 2, 3], [12, 4], [4, 6], [1, 5]]
SERIES_LIMIT = len(PALETTE)
_ROW_LIMIT = 40
_LABELLED_CELLS = 14
_NARROW = 450
_LABEL_LIMIT = 210
_LETTER = 6.4
"""About how wide one is in a label, in pixels."""


def _axis(column: Column) -> Spec:
    return {"title": column.heading, "tickCount": 5} | ({"format": "~%"} if column.kind == "chance" else {})


def _chart(
    title: str, rows: list[Spec], layers: list[Spec], shared: Spec, height: object, left_out: int = 0
) -> Spec:
    heading = {"text": title} | ({"subtitle": f"{left_out} more are in the table"} if left_out > 0 else {})
    return {"title": heading, "data": {"values": rows}, "encoding": shared, "layer": layers, "height": height}


def with_subtitle(chart: Spec, text: str) -> Spec:
    subtitle = [text, *_rows_of(chart["title"].get("subtitle", []))]
    return chart | {"title": chart["title"] | {"subtitle": subtitle}}


def _rows_of(text: str | list[str]) -> list[str]:
    return [text] if isinstance(text, str) else text


def wrapped(text: str | list[str], letters: float, most: int = 4) -> list[str]:
    """Vega never breaks a line, and would widen the picture instead."""
    return [row for part in _rows_of(text) for row in wrap(part, int(letters), max_lines=most) or [""]]


def _shortened(letters: int) -> str:
    """From the middle, since the end is what tells "Goblin archer 1" from "Goblin archer 2"."""
    return f"truncate(datum.label, {letters}, 'center')"


def fitted(chart: Spec, width: int) -> Spec:
    """With its words wrapped, shortened or left out, to suit a width in pixels."""
    chart, narrow = deepcopy(chart), width < _NARROW
    title, shared, letters = chart["title"], chart.get("encoding", {}), 14 if narrow else 22
    for key, size in (("text", 8.2), ("subtitle", _LETTER)):
        if key in title:
            title[key] = wrapped(title[key], width / size)
    for channel in shared.values():
        if channel.get("type") == "nominal" and "axis" in channel:
            channel["axis"]["labelExpr"] = _shortened(letters)
    rows, ground = chart["data"]["values"], chart["layer"][0]["mark"]
    if rows and ground == "rect":
        _fit_cells(chart, width - 30 - _LETTER * min(letters, _longest(rows, "y")))
    elif rows and ground["type"] == "bar":
        _fit_bars(chart, width - 15 - _LETTER * min(letters, _longest(rows, "name")), narrow)
    elif rows:
        columns = max(1, int((width - 50) / (45 + _LETTER * min(20, _longest(rows, "series")))))
        for channel in (each for layer in chart["layer"] for each in layer["encoding"].values()):
            if channel.get("legend"):
                channel["legend"]["columns"] = columns
    return chart


def _longest(rows: list[Spec], key: str) -> int:
    return max(len(row[key]) for row in rows)


def _fit_bars(chart: Spec, width: float, narrow: bool) -> None:
    """Leave room after each bar for its label."""
    bar, label = (layer["encoding"] for layer in chart["layer"])
    if narrow and "yOffset" in chart["encoding"]:
        # There is no room to name each bar, so a key names them from the top down.
        bar["color"]["legend"] = {"title": "From the top", "columns": 1, "labelExpr": _shortened(30)}
        label["text"]["field"] = "figure"
    across, field = chart["encoding"]["x"], label["text"]["field"]
    ends = [
        row["value"] / max(0.3, 1 - (10 + min(_LABEL_LIMIT, _LETTER * len(row[field]))) / width)
        for row in chart["data"]["values"]
    ]
    across["scale"]["domain"][1] = top = max(across["scale"]["domain"][1], *ends)
    if "%" in across["axis"].get("format", "") and top > 1:
        across["axis"]["values"] = [0, 0.5, 1] if narrow else [0, 0.25, 0.5, 0.75, 1]


def _fit_cells(chart: Spec, width: float) -> None:
    cell = width / len(chart["encoding"]["x"]["scale"]["domain"])
    if (size := min(11, int(cell / max(1, _longest(chart["data"]["values"], "label")) / 0.65))) < 8:
        del chart["layer"][1:]
    for layer in chart["layer"][1:]:
        layer["mark"]["fontSize"] = size


def _series(channel: str, names: Sequence[str], values: Sequence[object], shown: bool = True) -> Spec:
    # One domain for every channel makes one key of their legends.
    scale = {"domain": list(dict.fromkeys(names)), "range": list(values)}
    legend = {"title": None, "labelExpr": _shortened(20)} if shown else None
    return {channel: {"field": "series", "type": "nominal", "scale": scale, "legend": legend}}


def bars(title: str, measure: Column, values: Iterable[tuple[str, str, Number]]) -> Spec:
    """From (name, series, value). Several series lie side by side, each labelled with its name."""
    rows = list(values)
    names = list(dict.fromkeys(name for name, _, _ in rows))
    kinds = list(dict.fromkeys(series for _, series, _ in rows))
    several = len(kinds) > 1
    data = [
        {
            "name": name,
            "series": series,
            "value": float(value),
            "figure": measure.show(value),
            "label": measure.show(value) + f"  {series}" * several,
        }
        for name, series, value in rows
        if name in names[:_ROW_LIMIT]
    ]
    top = max((float(value) for *_, value in rows), default=0) or 1
    # A slight chance should not fill the chart.
    top = max(top, 0.1) if measure.kind == "chance" else top
    shared = {
        "y": {
            "field": "name",
            "type": "nominal",
            "sort": None,
            "axis": {"title": None, "ticks": False, "labelPadding": 5},
        },
        "x": {
            "field": "value",
            "type": "quantitative",
            "axis": _axis(measure),
            # Vega's stacking fails on a name such as "constructor".
            "stack": None,
            "scale": {"domain": [0, top]},
        },
    } | ({"yOffset": {"field": "series", "sort": None}} if several else {})
    layers: list[Spec] = [
        {
            "mark": {"type": "bar", "cornerRadiusEnd": 2},
            "encoding": _series("color", kinds, PALETTE, shown=False),
        },
        {
            "mark": {"type": "text", "align": "left", "dx": 4, "limit": _LABEL_LIMIT},
            "encoding": {"text": {"field": "label"}},
        },
    ]
    return _chart(title, data, layers, shared, {"step": 17 if several else 24}, len(names) - _ROW_LIMIT)


def lines(
    title: str,
    across: Column,
    up: Column,
    points: Iterable[tuple[str, Number | str, Number]],
    marks: Iterable[tuple[str, Number]] = (),
) -> Spec:
    """From (series, x, y). Each of `marks` is a labelled level to read the lines against."""
    rows = list(points)
    names = list(dict.fromkeys(series for series, _, _ in rows))
    worded = any(isinstance(x, str) for _, x, _ in rows)
    data = [
        {"series": series, "x": str(x) if worded else float(x), "y": float(y)}
        for series, x, y in rows
        if series in names[:SERIES_LIMIT]
    ]
    x: Spec = (
        {"type": "nominal", "sort": None}
        if worded
        else {"type": "quantitative", "scale": {"zero": False, "nice": False, "padding": 8}}
    )
    several, sparse = len(names) > 1, len(rows) <= 25 * len(names)
    drawn = names[:SERIES_LIMIT]
    styles = _series("color", drawn, PALETTE, several)
    position = {
        "x": x
        | {
            "field": "x",
            "axis": {"title": across.heading, "tickMinStep": 1, "labelAngle": 0, "labelSeparation": 6},
        },
        "y": {"field": "y", "type": "quantitative", "axis": _axis(up)},
    }
    dashes = {} if sparse else _series("strokeDash", drawn, _DASHES, several)
    layers: list[Spec] = [
        {"mark": {"type": "line", "strokeWidth": 2.5}, "encoding": position | styles | dashes}
    ]
    if sparse:
        shapes = position | styles | _series("shape", drawn, _SHAPES, several)
        layers.append(
            {"mark": {"type": "point", "filled": True, "size": 70, "opacity": 1}, "encoding": shapes}
        )
    for label, level in marks:
        at: Spec = {
            "data": {"values": [{"y": float(level)}]},
            "encoding": {"y": {"field": "y", "type": "quantitative"}},
        }
        words = {"type": "text", "text": label, "x": "width", "align": "right", "dy": -8}
        layers += [at | {"mark": {"type": "rule", "strokeDash": [4, 4]}}, at | {"mark": words}]
    return _chart(title, data, layers, {}, 220, len(names) - SERIES_LIMIT)


def _roughly(chance: Number) -> str:
    return "<1%" if 0 < chance < 0.01 else ">99%" if 0.99 < chance < 1 else f"{float(chance):.0%}"


def heat(
    title: str, across: str, down: str, measure: Column, cells: Iterable[tuple[object, object, Number | None]]
) -> Spec:
    """From (x, y, value), in the order given. Small maps print each value."""
    given = list(cells)
    order = {key: list(dict.fromkeys(str(cell[n]) for cell in given)) for n, key in enumerate("xy")}
    rows, wide, tall = (
        [(x, y, value) for x, y, value in given if value is not None],
        len(order["x"]),
        len(order["y"]),
    )
    low, high = (float(pick((value for *_, value in rows), default=0)) for pick in (min, max))
    data = [
        {
            "x": str(x),
            "y": str(y),
            "value": float(value),
            "label": _roughly(value) if measure.kind == "chance" else measure.show(round(float(value), 2)),
            "light": float(value) > (low + high) / 2,
        }
        for x, y, value in rows
    ]

    def axis(field: str, heading: str) -> Spec:
        look = {"title": heading or None, "ticks": False, "labelOverlap": True, "labelPadding": 4}
        return {"field": field, "type": "nominal", "scale": {"domain": order[field]}, "axis": look}

    shared = {"x": axis("x", across), "y": axis("y", down)}
    longest = max((len(str(x)) for x, _, _ in rows), default=0)
    # A run of numbers can skip some labels, but names cannot.
    upright = {"labelAngle": -40 if wide <= 8 else -90, "labelOverlap": wide > _ROW_LIMIT}
    shared["x"]["axis"] |= upright if longest > 4 else {"labelAngle": 0, "labelSeparation": 4}
    colour = {
        "field": "value",
        "type": "quantitative",
        "scale": {"scheme": "cividis"},
        "legend": _axis(measure) | {"tickCount": 4},
    }
    layers: list[Spec] = [{"mark": "rect", "encoding": {"color": colour}}]
    if wide <= _LABELLED_CELLS and tall <= _ROW_LIMIT:
        ink = {"condition": {"test": "datum.light", "value": "#000"}, "value": "#fff"}
        layers.append(
            {"mark": {"type": "text", "fontSize": 11}, "encoding": {"text": {"field": "label"}, "color": ink}}
        )
    return _chart(title, data, layers, shared, min(26 * tall, max(420, 14 * min(tall, _ROW_LIMIT))))

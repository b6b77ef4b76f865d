"""The few kinds of chart that reports are made of. Colour is never the only way to tell marks apart."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from whosup.lab.report import Column, Spec
from whosup.text import printable

Number = int | float | Fraction

# Okabe and Ito's colours, less the two that vanish on white or on black.
PALETTE = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#999999"]
_SHAPES = ["circle", "square", "triangle-up", "diamond", "cross", "triangle-down", "triangle-right"]
_DASHES = [[1, 0], [6, 3], [2, 2], [8, 3, 2, 3], [12, 4], [4, 6], [1, 5]]
SERIES_LIMIT = len(PALETTE)
_ROW_LIMIT = 40
_LABELLED_CELLS = 14


def _axis(column: Column) -> Spec:
    return {"title": column.heading, "tickCount": 5} | ({"format": "~%"} if column.kind == "chance" else {})


def _chart(
    title: str, rows: list[Spec], layers: list[Spec], shared: Spec, height: object, left_out: int = 0
) -> Spec:
    rows = [{key: printable(v) if isinstance(v, str) else v for key, v in row.items()} for row in rows]
    heading = {"text": printable(title)} | (
        {"subtitle": f"{left_out} more are in the table"} if left_out > 0 else {}
    )
    return {"title": heading, "data": {"values": rows}, "encoding": shared, "layer": layers, "height": height}


def _series(channel: str, values: Sequence[object], shown: bool = True) -> Spec:
    legend = {"title": None} if shown else None
    return {
        channel: {
            "field": "series",
            "type": "nominal",
            "sort": None,
            "scale": {"range": list(values)},
            "legend": legend,
        }
    }


def bars(title: str, measure: Column, values: Iterable[tuple[str, str, Number]]) -> Spec:
    """From (name, series, value). Several series lie side by side, each labelled with its name."""
    rows = list(values)
    names = list(dict.fromkeys(name for name, _, _ in rows))
    several = len({series for _, series, _ in rows}) > 1
    data = [
        {
            "name": name,
            "series": series,
            "value": float(value),
            "label": measure.show(value) + f"  {series}" * several,
        }
        for name, series, value in rows
        if name in names[:_ROW_LIMIT]
    ]
    top = max((float(value) for *_, value in rows), default=0) or 1
    room = 1.75 if several else 1.2
    ticks = {"labelExpr": "datum.value > 1 ? '' : datum.label"} if measure.kind == "chance" else {}
    shared = {
        "y": {"field": "name", "type": "nominal", "sort": None, "axis": {"title": None, "ticks": False}},
        "x": {
            "field": "value",
            "type": "quantitative",
            "axis": _axis(measure) | ticks,
            # Vega's stacking fails on a name such as "constructor".
            "stack": None,
            "scale": {"domain": [0, top * room]},
        },
    } | ({"yOffset": {"field": "series", "sort": None}} if several else {})
    layers: list[Spec] = [
        {"mark": {"type": "bar", "cornerRadiusEnd": 2}, "encoding": _series("color", PALETTE, shown=False)},
        {
            "mark": {"type": "text", "align": "left", "dx": 4, "limit": 170},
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
        else {"type": "quantitative", "scale": {"zero": False, "nice": False}}
    )
    several, sparse = len(names) > 1, len(rows) <= 25 * len(names)
    styles = _series("color", PALETTE, several)
    position = {
        "x": x | {"field": "x", "axis": {"title": across.heading, "tickMinStep": 1, "labelAngle": 0}},
        "y": {"field": "y", "type": "quantitative", "axis": _axis(up)},
    }
    dashes = {} if sparse else _series("strokeDash", _DASHES, several)
    layers: list[Spec] = [
        {"mark": {"type": "line", "strokeWidth": 2.5}, "encoding": position | styles | dashes}
    ]
    if sparse:
        shapes = position | styles | _series("shape", _SHAPES, several)
        layers.append(
            {"mark": {"type": "point", "filled": True, "size": 70, "opacity": 1}, "encoding": shapes}
        )
    for label, level in marks:
        at: Spec = {
            "data": {"values": [{"y": float(level)}]},
            "encoding": {"y": {"field": "y", "type": "quantitative"}},
        }
        words = {"type": "text", "text": printable(label), "x": "width", "align": "right", "dy": -8}
        layers += [at | {"mark": {"type": "rule", "strokeDash": [4, 4]}}, at | {"mark": words}]
    return _chart(title, data, layers, {}, 220, len(names) - SERIES_LIMIT)


def heat(
    title: str, across: str, down: str, measure: Column, cells: Iterable[tuple[object, object, Number | None]]
) -> Spec:
    """From (x, y, value), in the order given. Small maps print each value."""
    given = list(cells)
    order = {
        key: list(dict.fromkeys(printable(str(cell[n])) for cell in given)) for n, key in enumerate("xy")
    }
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
            "label": f"{float(value):.0%}"
            if measure.kind == "chance"
            else measure.show(round(float(value), 2)),
            "light": float(value) > (low + high) / 2,
        }
        for x, y, value in rows
    ]

    def axis(field: str, heading: str) -> Spec:
        look = {"title": heading or None, "ticks": False, "labelOverlap": True}
        return {"field": field, "type": "nominal", "scale": {"domain": order[field]}, "axis": look}

    shared = {"x": axis("x", across), "y": axis("y", down)}
    longest = max((len(str(x)) for x, _, _ in rows), default=0)
    shared["x"]["axis"]["labelAngle"] = -35 if longest > 4 else 0
    colour = {
        "field": "value",
        "type": "quantitative",
        "scale": {"scheme": "cividis"},
        "legend": _axis(measure),
    }
    layers: list[Spec] = [{"mark": "rect", "encoding": {"color": colour}}]
    if wide <= _LABELLED_CELLS and tall <= _ROW_LIMIT:
        ink = {"condition": {"test": "datum.light", "value": "#000"}, "value": "#fff"}
        layers.append(
            {"mark": {"type": "text", "fontSize": 11}, "encoding": {"text": {"field": "label"}, "color": ink}}
        )
    return _chart(title, data, layers, shared, min(26 * tall, max(420, 14 * min(tall, _ROW_LIMIT))))

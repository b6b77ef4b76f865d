"""The best bid at each pair of HP, as a chart and in words."""

from collections.abc import Iterator
from itertools import groupby

from whosup.lab.duel.best_bids import HP_CHARTED, Mix, States
from whosup.lab.reports import charts
from whosup.lab.reports.report import Cell, Column, Spec, percent

_ROOM_FOR_MEANS = 14


def in_words(mix: Mix) -> str:
    if len(mix) == 1:
        return str(*mix)
    return " or ".join(f"{points} ({percent(chance)})" for points, chance in mix.items())


def mean(mix: Mix) -> float:
    return sum(points * chance for points, chance in mix.items())


def bid_rows(states: States) -> Iterator[list[Cell]]:
    """Both HP and both bids, unless they are 0. A run of the second's HP with the same bids is one row."""
    runs = groupby(sorted(states, reverse=True), lambda hp: (hp[0], [*map(in_words, states[hp])]))
    for (a, bids), run in runs:
        healths = [b for _, b in run]
        if bids != ["0", "0"]:
            yield [a, f"{healths[-1]} to {healths[0]}" if len(healths) > 1 else healths[0], *bids]


def bid_map(title: str, about: str, names: tuple[str, str], states: States, side: int) -> Spec:
    """The first's HP runs across and the second's up. Both sides' maps have one scale."""
    shown = sorted((hp for hp in states if max(hp) <= HP_CHARTED), key=lambda hp: (-hp[1], hp[0]))
    cells = [(a, b, mean(states[a, b][side])) for a, b in shown]
    chart = charts.heat(title, f"{names[0]}'s HP", f"{names[1]}'s HP", Column("Points bid"), cells)
    top = max([1, *(mean(mix) for hp in shown for mix in states[hp])])
    roomy = all(a <= _ROOM_FOR_MEANS for a, _ in shown)
    for row, hp in zip(chart["data"]["values"], shown, strict=True):
        mix = states[hp][side]
        row["label"] = in_words(mix) if len(mix) == 1 else "~" + f"{mean(mix):.1f}" * roomy
        row["light"] = mean(mix) > top / 2
    chart["encoding"]["x"]["axis"]["labelSeparation"] = 5
    ground = chart["layer"][0]
    ground["encoding"]["color"]["scale"]["domain"] = [0, top]
    ink = {"condition": {"test": "datum.light", "value": "#000"}, "value": "#fff"}
    labels = {"text": {"field": "label"}, "color": ink}
    chart["layer"] = [ground, {"mark": {"type": "text", "fontSize": 11}, "encoding": labels}]
    chart["title"]["subtitle"] = subtitle = [about]
    if any(len(states[hp][side]) > 1 for hp in shown):
        subtitle.append("~ means pick among several bids at random; the colour is their average")
    if len(shown) < len(states):
        subtitle.append(f"Drawn up to {HP_CHARTED} HP")
    return chart

"""A view's facts in words, the same on every screen."""

from fractions import Fraction

from whosup.fight.view import Next, Row, View

_ORDINALS = {1: "st", 2: "nd", 3: "rd"}


def seconds(counts: int, each: Fraction | None) -> str:
    return "" if each is None else f"{float(round(counts * each, 1)):.10g} s"


def ordinal(number: int) -> str:
    return f"{number}{'th' if number % 100 in (11, 12, 13) else _ORDINALS.get(number % 10, 'th')}"


def time(view: View) -> str:
    if view.phase == "setup":
        return "Not started"
    if view.on_count:
        return " · ".join(filter(None, (f"Count {view.count}", seconds(view.count, view.count_seconds))))
    return f"Round {view.round}" if view.round else "Surprise round"


def tags(step: Next) -> list[str]:
    """What is special about a turn or landing."""
    kind = {"bonus": "bonus turn", "roll": "to roll"}.get(step.kind, "")
    return [
        tag
        for tag in (
            kind or (f"{ordinal(step.nth)} turn" if step.nth > 1 else ""),
            f"{step.action} lands" if step.action else "",
            "tied" if step.tied else "",
        )
        if tag
    ]


def names(rows: list[Row], most: int = 6) -> str:
    more = f" and {len(rows) - most} more" if len(rows) > most else ""
    return ", ".join(row.name for row in rows[:most]) + more


def headline(view: View, gm: bool) -> str:
    """Who is up or, if nobody is, what the fight waits for."""
    if view.up:
        return f"{view.up.name}'s {view.up.action} lands" if view.up.action else f"{view.up.name} is up"
    if view.phase != "turns":
        return {
            "setup": "Getting ready",
            "ended": "The fight is over",
            "bids": "Bids are open",
            "declare": "Declare your actions",
        }[view.phase]
    if view.awaited:
        return f"Waiting for the dice of {names(view.awaited)}"
    return "Nobody can act" if gm else "Over to the GM"

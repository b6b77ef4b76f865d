"""A view's facts in words, the same on every screen."""

from whosup.views.records import Next, Row, SeenEffect, View

_PLACES = ("Next", "Second", "Third", "Fourth", "Fifth", "Sixth", "Seventh", "Eighth", "Ninth")
_ORDINALS = {1: "st", 2: "nd", 3: "rd"}


def ordinal(number: int) -> str:
    return f"{number}{'th' if number % 100 in (11, 12, 13) else _ORDINALS.get(number % 10, 'th')}"


def tags(step: Next) -> list[str]:
    """What is special about a turn or landing."""
    kind = {"bonus": "bonus turn", "roll": "to roll", "event": "event"}.get(step.kind, "")
    return [
        tag
        for tag in (
            kind or (f"{ordinal(step.nth)} turn" if step.nth > 1 else ""),
            f"{step.action} lands" if step.action else "",
            "tied" if step.tied else "",
        )
        if tag
    ]


def life(row: Row) -> list[str]:
    """What to say of someone who is down or in a life state. Of a mob, only what is true of all."""
    states = {member.state or "down" * member.down for member in row.members}
    if row.lingers:
        return ["down, but still acts"]
    return [*filter(None, states)] if len(states) == 1 else ["down"] * (row.doing == "down")


def effect_details(effect: SeenEffect) -> str:
    """What an effect does, who sustains it and when it ends."""
    return ", ".join(filter(None, (*effect.does, effect.by and f"by {effect.by}", effect.until)))


def names(rows: list[Row], most: int = 6) -> str:
    more = f" and {len(rows) - most} more" if len(rows) > most else ""
    return ", ".join(row.name for row in rows[:most]) + more


def has_real_dice(view: View) -> bool:
    return any(row.members[0].stats.get("real") for row in view.rows)


def first_to_roll(owing: list[Row]) -> Row:
    """Whoever has just acted has the dice in their hand; after them, whoever is awaited."""
    return max(owing, key=lambda row: (row.since or 0, row.question.awaited))


def current(view: View) -> Row | None:
    """The row to keep in sight: whoever is up or, if nobody is, whose roll is asked for."""
    if view.up and view.up.key is not None:
        return view.rows[view.up.key]
    owing = [row for row in view.rows if row.owed]
    return first_to_roll([row for row in owing if row.question.awaited] or owing) if owing else None


def headline(view: View, gm: bool) -> str:
    """Who is up or, if nobody is, what the fight waits for."""
    if view.up and view.up.kind == "event":
        return view.up.name
    if view.up:
        return f"{view.up.name}'s {view.up.action} lands" if view.up.action else f"{view.up.name} is up"
    if view.phase in ("setup", "ended"):
        return "Getting ready" if view.phase == "setup" else "The fight is over"
    if view.waiting_for:
        return view.waiting_for
    if view.awaited:
        return f"Waiting for {names(view.awaited)} to roll"
    return "Nobody can act" if gm else "Over to the GM"


def to_come(view: View) -> list[Next]:
    """This round's steps, then the next round's for whoever has none left."""
    steps = [step for step in view.order if not step.next_round]
    listed = {step.key for step in (view.up, *steps) if step and step.kind != "event"}
    return steps + [step for step in view.order if step.next_round and step.key not in listed]


def public_tags(view: View, step: Next) -> list[str]:
    effects = view.rows[step.key].effects if step.key is not None else ()
    unaware = step.key is not None and any(member.unaware for member in view.rows[step.key].members)
    said = ["next round"] * step.next_round + tags(step) + [effect.name for effect in effects]
    said += life(view.rows[step.key]) if step.key is not None else []
    return said + ["unaware"] * unaware


def own_status(view: View, row: Row) -> tuple[str, str]:
    """What a player most needs to know, and then a little more."""
    others = headline(view, gm=False)
    if row.doing == "up" and view.up:
        return "You're up", ", ".join(tags(view.up)).capitalize()
    # Someone who holds a turn into the next round is still asked for dice, a bid or a declaration.
    if row.doing in ("down", "paused") or (row.doing == "holding" and not (row.owed or row.question.status)):
        return {"down": "You're down", "holding": "Holding", "paused": "Interrupted"}[row.doing], others
    if row.owed:
        return f"Roll {row.owed.dice}", "The fight is waiting for you" if row.question.awaited else others
    if view.phase != "turns" or row.question.status:
        return row.question.status or (others, row.question.excuse and f"You {row.question.excuse}")
    return _place(view, row), others


def _place(view: View, row: Row) -> str:
    turns = [step for step in view.order if not step.is_stop]
    place = next((place for place, step in enumerate(turns) if step.key == row.key), None)
    if place is None:
        return "Waiting" if row.doing == "waiting" else "Done this round"
    step = turns[place]
    nth = _PLACES[place] if place < len(_PLACES) else ordinal(place + 1)
    if step.sure:
        return ", ".join(filter(None, (nth, step.when)))
    if step.next_round:
        return "Done this round"
    return step.when.capitalize() if view.by_rank else "Still to go"

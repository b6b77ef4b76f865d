"""A view's facts in words, the same on every screen."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from whosup.rules.rule import Rule
from whosup.text import ordinal
from whosup.views import mobs
from whosup.views.records import Member, Next, Row, SeenEffect, View

_PLACES = ("Next", "Second", "Third", "Fourth", "Fifth", "Sixth", "Seventh", "Eighth", "Ninth")
_WOUNDS = ("down", "bloodied", "hurt")
_MOST_MARKS = 6
_KINDS = {"bonus": "bonus turn", "roll": "to roll", "event": "event", "paused": "interrupted"}
_TIES = {"lot": "At random", "added": "First added"}


def tags(step: Next) -> list[str]:
    """What is special about a turn or landing."""
    kind = _KINDS.get(step.kind, "")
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


def is_helpless(row: Row, rule: Rule) -> bool:
    """Whether they keep their turn but cannot act in it, like someone who is dying."""
    return all(
        not each.down and each.state and rule.file.states[each.state].helpless for each in row.standing
    )


def health(row: Row) -> tuple[str, str]:
    """How hurt a foe is: the worst that is true of anyone standing, and the words for it.

    For a mob whose members differ, the words count the two worst off: "2 of 6 down, 1 bloodied".
    """
    if row.party:
        return "", ""
    if not row.members[1:]:
        word = row.members[0].health if row.members and not life(row) else ""
        return word, word
    counts = Counter[str]("down" if _has_fallen(row, member) else member.health for member in row.members)
    worst = next((word for word in ("bloodied", "hurt", "unhurt") if counts[word]), "")
    if len(counts) == 1:
        return worst, worst and f"all {worst}"
    first, *rest = [word for word in _WOUNDS if counts[word]] or [""]
    also = "".join(f", {counts[word]} {word}" for word in rest[:1])
    return worst, first and f"{counts[first]} of {len(row.members)} {first}{also}"


def _has_fallen(row: Row, member: Member) -> bool:
    # Players are told a foe's life state only if it has put the foe out of the fight.
    return row.doing == "down" if not row.mob else member.down or bool(member.state and not row.party)


def fallen(view: View) -> str:
    """Everyone who is down, and so no longer in the order."""
    return in_runs(member.name for row in view.rows for member in row.members if _has_fallen(row, member))


def wounded_foes(view: View) -> list[tuple[str, str]]:
    """Each of "bloodied", "hurt" and "down" that is true of any foe, with their names."""
    foes: dict[str, list[str]] = {"bloodied": [], "hurt": [], "down": []}
    for row in view.rows:
        for member in () if row.party else row.members:
            foes.get("down" if _has_fallen(row, member) else member.health, []).append(member.name)
    return [(word, in_runs(named)) for word, named in foes.items() if named]


def in_runs(named: Iterable[str]) -> str:
    """Names with their numbers gathered, as in "Orc 1–3, 5 · Troll"."""
    numbers: dict[str, list[int]] = {}
    plain = []
    for name in named:
        stem, _, tail = name.rpartition(" ")
        if stem and tail.isascii() and tail.isdigit() and not tail.startswith("0"):
            numbers.setdefault(stem, []).append(int(tail))
        else:
            plain.append(name)
    return " · ".join(plain + [f"{stem} {_runs(sorted(own))}" for stem, own in numbers.items()])


def _runs(numbers: list[int]) -> str:
    runs = ([n for _, n in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]))
    return ", ".join(f"{run[0]}–{run[-1]}" if run[2:] else ", ".join(map(str, run)) for run in runs)


def marks(member: Member, rule: Rule) -> dict[str, tuple[int, int]]:
    """The small tallies of their life state, such as death saves: how many are marked, out of how many."""
    shown = rule.file.states[member.state].shows if member.state else ()
    limits = {name: rule.file.variables[name].max or 0 for name in shown if name in member.stats}
    return {
        name.replace("_", " "): (int(member.stats[name] or 0), most)
        for name, most in limits.items()
        if 0 < most <= _MOST_MARKS
    }


def effect_details(effect: SeenEffect) -> str:
    """What an effect does, who sustains it and when it ends."""
    return ", ".join(filter(None, (*effect.does, effect.by and f"by {effect.by}", effect.until)))


def names(rows: list[Row], most: int = 6) -> str:
    more = f" and {len(rows) - most} more" if len(rows) > most else ""
    return ", ".join(row.name for row in rows[:most]) + more


def option_label(setting: str, option: str) -> str:
    """A rule's own options are shown as its author wrote them."""
    return _TIES.get(option, option) if setting == "ties" else option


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


def after_this_turn(view: View) -> list[Next]:
    """The turns that were interrupted, which are finished first, and then those to come."""
    if not view.paused:
        return to_come(view)
    rows = sorted(
        (row for row in view.rows if row.doing == "paused" and row.name in view.paused),
        key=lambda row: view.paused.index(row.name),
    )
    step = view.up.step if view.up else ""
    paused = [Next(row.key, row.name, row.party, None, "paused", "", "", step=step) for row in rows]
    return paused + to_come(view)


def public_tags(view: View, step: Next) -> list[str]:
    """The most telling first, since the display has room for only two."""
    if step.key is None:
        return tags(step)
    row = view.rows[step.key]
    said = life(row) + [tag for tag in tags(step) if tag != "tied"]
    said += dict.fromkeys(mobs.effect_title(row, effect) for effect in row.effects)
    return said + ["unaware"] * any(member.unaware for member in row.members) + ["tied"] * step.tied


class QueueLine(NamedTuple):
    """One line of the players' order. It has only what is printed, so that it seldom changes."""

    key: int | None
    name: str
    party: bool
    kind: str
    up: bool
    sure: bool
    label: str
    card: str
    worst: str
    health: str
    tags: tuple[str, ...]


def queue_line(view: View, step: Next, most_tags: int | None = None) -> QueueLine:
    worst, hurt = ("", "") if step.key is None else health(view.rows[step.key])
    every = public_tags(view, step)
    said = tuple(every[: most_tags and most_tags - bool(hurt)])
    if unsaid := [tag for tag in every[len(said) :] if tag != "tied"]:
        said += (f"+{len(unsaid)}",)
    who = step.key, step.name, step.party
    return QueueLine(*who, step.kind, step is view.up, step.sure, step.label, step.card, worst, hurt, said)


def queue(view: View, steps: list[Next], most_tags: int | None) -> Iterator[tuple[list[str], QueueLine]]:
    """Each line, after the headings of any new round or step that it begins."""
    for before, step in zip([None, *steps], steps, strict=False):
        new_round = step.next_round and not (before and before.next_round)
        new_step = bool(step.step) and (new_round or not before or before.step != step.step)
        yield ["Next round"] * new_round + [step.step] * new_step, queue_line(view, step, most_tags)


def is_next(view: View, row: Row) -> bool:
    """Whether the next turn is surely theirs, unless someone cuts in or is hidden from them."""
    step = next((step for step in view.order if not step.is_stop), None)
    if not (step and step.sure and step.key == row.key and row.doing in ("waiting", "done")):
        return False
    if view.paused or view.awaited or row.question.status:
        return False
    if view.actions_take_time and not (view.up and view.up.is_stop):
        # A quick action could bring whoever is up round again first, unless the two are on one number.
        return view.up is not None and view.up.number == step.number and not step.next_round
    return True


def own_status(view: View, row: Row) -> tuple[str, str]:
    """What a player most needs to know, and then a little more."""
    others = headline(view, gm=False)
    if row.doing == "up" and view.up:
        after = (f"{other.name} is next" for other in view.rows if is_next(view, other))
        return "You're up", ", ".join(life(row) + tags(view.up)).capitalize() or next(after, "")
    # Someone who holds a turn into the next round is still asked for dice, a bid or a declaration.
    if row.doing in ("down", "paused") or (row.doing == "holding" and not (row.owed or row.question.status)):
        return {"down": "You're down", "holding": "Holding", "paused": "Interrupted"}[row.doing], others
    if row.owed:
        return f"Roll {row.owed.dice}", "The fight is waiting for you" if row.question.awaited else others
    if view.phase != "turns" or row.question.status:
        return row.question.status or (others, row.question.excuse and f"You {row.question.excuse}")
    return "You're next" if is_next(view, row) else _place(view, row), others


def _place(view: View, row: Row) -> str:
    turns = [step for step in view.order if not step.is_stop]
    place = next((place for place, step in enumerate(turns) if step.key == row.key), None)
    if place is None:
        return "Waiting" if row.doing == "waiting" else "Done this round"
    step = turns[place]
    # Those who were interrupted finish their turns first.
    place += len(view.paused)
    nth = _PLACES[place] if place < len(_PLACES) else ordinal(place + 1)
    if step.sure:
        return ", ".join(filter(None, (nth + " in line" * bool(place), step.when)))
    if step.next_round:
        return "Done this round"
    return step.when.capitalize() if view.by_rank else "Still to go"

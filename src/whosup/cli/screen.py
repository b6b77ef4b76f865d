"""The fight in a terminal: the log, who is up, who follows and why."""

from collections.abc import Iterable

from rich.console import Console
from rich.text import Text

from whosup.cli.output import table, text
from whosup.views import mobs, wording
from whosup.views.log import LogEntry
from whosup.views.records import Member, Next, Row, View

_FOLLOWING = 12
_ROWS = 40


def print_log(console: Console, entries: Iterable[LogEntry]) -> None:
    for entry in entries:
        line = text(f"{entry.stamp.lower():>5}  ", "cyan") + text(
            entry.text, "bold yellow" if entry.notice else "default"
        )
        console.print(line + text(f"  {entry.detail}" if entry.detail else "", "dim white"), soft_wrap=True)


def print_view(console: Console, view: View) -> None:
    console.print()
    console.rule(text(f"{view.time_label} · {wording.headline(view, gm=True)}", "bold"), align="left")
    rows = {row.name: row for row in view.rows}
    grid = table("", "", "", "", "", right=[1])
    steps = wording.to_come(view)[:_FOLLOWING]
    seen: set[str] = set()
    heading = ""
    for step in filter(None, (view.up, *steps)):
        if step.step != heading:
            grid.add_row("", "", text((heading := step.step).capitalize(), "cyan"))
        row = None if step.name in seen or step.kind == "event" else rows.get(step.name)
        grid.add_row(*_step(step, row, up=step is view.up))
        seen.add(step.name)
    others = [row for row in view.rows if row.name not in seen]
    for row in others[:_ROWS]:
        number = "" if row.doing == "down" else " ".join(row.cards) or row.label
        grid.add_row(
            "",
            text(number, "dim"),
            _name(row),
            _state(row, ["done"] * (row.doing == "done")),
            text(row.why, "dim"),
        )
    if grid.rows:
        console.print(grid)
    if view.paused:
        console.print(text(f"Then back to {', '.join(view.paused)}", "yellow"))
    if others[_ROWS:]:
        console.print(text(f"and {len(others) - _ROWS} more", "dim"))
    for pile in view.piles:
        chips = (f"{'▶' * (c.state == 'now')}{c.label}" + f" ×{c.count}" * (c.count != 1) for c in pile.chips)
        console.print(text(": ".join(filter(None, (pile.title, ", ".join(chips)))), "magenta"))
    for name, value in view.variables.items():
        console.print(text(f"{name.replace('_', ' ').capitalize()}: {value}", "magenta"))
    for event in view.events:
        console.print(text(f"{event.title} comes {event.when}", "magenta"))
    for id, reminder in view.reminders.items():
        console.print(text(f"Reminder: {reminder}", "bold yellow") + text(f"  seen {id}", "dim"))
    if hint := _hint(view):
        console.print(text(hint, "cyan"))


def _step(step: Next, row: Row | None, up: bool) -> list[Text]:
    tags = ["next round"] * step.next_round + wording.tags(step)
    name = _name(row) if row else text(step.name)
    if up:
        name.stylize("bold reverse")
    number = text(step.card or step.label, "bold" if step.sure else "dim")
    return [
        text("▶" if up else "", "bold green"),
        number,
        name,
        _state(row, tags),
        text(step.why, "dim"),
    ]


def _name(row: Row) -> Text:
    standing = sum(not member.down for member in row.members)
    style = "dim strike" if row.doing == "down" else "green" if row.party else "magenta"
    return text(f"{row.name} ×{standing}" if row.mob else row.name, style)


def _state(row: Row | None, tags: list[str]) -> Text:
    if row is None:
        return text(", ".join(tags), "yellow")
    lead = row.members[0]
    notes = [
        *tags,
        *wording.life(row),
        "" if lead.stats.get("ac") is None else f"AC {lead.stats['ac']}",
        "holding" * (row.doing == "holding"),
        "hidden" * row.hidden,
        f"seen as {lead.stats['alias']}" if lead.stats.get("alias") else "",
        "unaware" * any(member.unaware for member in row.members),
        row.surprise,
        f"declared {', '.join(row.declared)}" if row.declared else "",
        "spoiled" * row.spoiled,
        f"has to roll {row.owed.dice}" if row.owed else "",
        "" if row.question.offer is None else f"bids {row.question.offer}",
        *(
            f"{mobs.effect_title(row, effect)} {wording.effect_details(effect)}".strip()
            for effect in row.effects
        ),
        # A counter of one that is unspent, as everyone's reaction mostly is, would only be clutter.
        *(
            f"{each.title} {each.left}/{each.most}"
            for each in lead.counters
            if (each.left, each.most) != (1, 1)
        ),
    ]
    return text(" ", "").join(
        part for part in (text(_health(row)), text(", ".join(filter(None, notes)), "yellow")) if part
    )


def _health(row: Row) -> str:
    def tracks(member: Member) -> str:
        temporary = f"+{member.temp_hp}" if member.temp_hp else ""
        return temporary + "".join(f" {name} {filled}" for name, filled in member.tracks)

    kept = [member for member in row.members if member.stats["hp"] is not None]
    if len(kept) == 1:
        return f"HP {kept[0].stats['hp']}/{kept[0].stats['max_hp']}{tracks(kept[0])}"
    each = " ".join(f"{member.stats['hp']}{tracks(member)}" for member in kept[:24])
    return f"HP {each}{' …' * (len(kept) > 24)}" if kept else ""


def _hint(view: View) -> str:
    if view.phase == "setup":
        return "add NAME stat=value…, then start"
    if view.wait and view.wait.choices:
        return f"{view.wait.hint}: {wording.names([row for row in view.rows if row.question.choosable], 20)}"
    if view.wait:
        awaited = view.awaited and view.wait.headline
        return f"Waiting for {wording.names(view.awaited)}. {view.wait.hint}" if awaited else view.wait.hint
    return "Enter the result, then land" if view.up and view.up.is_stop else ""

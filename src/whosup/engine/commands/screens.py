"""What the GM lets the table's screens show."""

from whosup.engine.draft import Draft
from whosup.engine.state import SCREENS
from whosup.engine.tokenize import Command
from whosup.engine.verbs import misused, verb
from whosup.rules.fields import Field, flag
from whosup.text import plural

_TIMER = Field("timer", "number", min=0, max=3600)


@verb("screens [health=yes|no] [timer=SECONDS]", options=("health", "timer"))
def screens(draft: Draft, command: Command) -> None:
    """Show the players how hurt the foes are, or put a timer on each turn."""
    if not command.options:
        raise misused(command)
    shown = draft.edit(SCREENS)
    if (health := command.take("health")) is not None:
        shown.health = flag(health, "health")
        draft.say(f"The players {'see' if shown.health else 'do not see'} how hurt the foes are", to="gm")
    if (timer := command.take("timer")) is not None:
        shown.timer = 0 if timer.casefold() in ("", "no", "off", "none") else int(_TIMER.read(timer) or 0)
        each = f"Each turn has {plural(shown.timer, 'second')}"
        draft.say(each if shown.timer else "Turns are not timed", to="gm")

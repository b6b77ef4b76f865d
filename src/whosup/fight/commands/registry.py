"""The table of commands. Help, completion and the docs' test all read it."""

from collections.abc import Callable
from dataclasses import dataclass

from whosup.errors import Refused, unknown
from whosup.fight import mobs
from whosup.fight.clock import Clock
from whosup.fight.names import Who
from whosup.fight.state import Slot
from whosup.fight.words import Command

Handler = Callable[[Clock, Command], None]


@dataclass(frozen=True)
class Verb:
    usage: str
    about: str
    run: Handler | None = None
    """None for those that work on the log itself, or read a file."""
    words: tuple[int, int | None] = (0, 0)
    options: tuple[str, ...] = ()
    takes_stats: bool = False

    def misused(self, cause: str = "") -> Refused:
        return Refused(f"{cause}{'; ' if cause else ''}write it like this: {self.usage}")

    def check(self, command: Command) -> None:
        least, most = self.words
        if len(command.words) < least:
            raise self.misused()
        if most is not None and len(command.words) > most:
            hint = 'a name or note with spaces needs "quotes", and key=value has no spaces' if most else ""
            raise self.misused(hint)
        for key in command.options:
            if key not in self.options and not self.takes_stats:
                raise unknown("option", key, self.options) if self.options else self.misused()


VERBS: dict[str, Verb] = {
    "rules": Verb(
        "rules RULE [setting=value...]", "Begin a fight under a rule", None, (1, 1), takes_stats=True
    ),
    "roster": Verb(
        "roster FILE [stat=value...]", "Add everyone in a roster file", None, (1, 1), takes_stats=True
    ),
    "undo": Verb("undo", "Take back the last command"),
    "redo": Verb("redo", "Do again what was undone"),
}


def verb(
    usage: str, words: tuple[int, int | None] = (0, 0), options: tuple[str, ...] = (), stats: bool = False
) -> Callable[[Handler], Handler]:
    """Register a command. Its docstring is its help."""

    def register(run: Handler) -> Handler:
        VERBS[usage.split()[0]] = Verb(usage, (run.__doc__ or "").rstrip("."), run, words, options, stats)
        return run

    return register


def misused(command: Command, cause: str = "") -> Refused:
    return VERBS[command.verb].misused(cause)


def need_running(clock: Clock) -> None:
    if clock.draft.now.phase == "setup":
        raise Refused("the fight has not started; use start")
    need_not_ended(clock)


def need_not_ended(clock: Clock) -> None:
    if clock.draft.now.phase == "ended":
        raise Refused("the fight has ended; undo takes that back")


def need_standing(clock: Clock, who: Who) -> None:
    if all(member.down for member in who.members):
        raise Refused(f"{clock.draft.name(who.id)} is down")


def own_slot(clock: Clock, who: Who) -> Slot:
    """The slot for something that `who` does apart from any mob of theirs."""
    need_standing(clock, who)
    if who.is_member and len(clock.draft.standing(who.slot)) > 1:
        return mobs.split(clock.draft, who.members[0])
    return who.slot

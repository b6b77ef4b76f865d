"""The table of commands. Help, completion, the players' permissions and the docs' test all read it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from whosup.engine import mobs
from whosup.engine.board import Board
from whosup.engine.draft import Draft
from whosup.engine.names import Who
from whosup.engine.state import Slot, Stats
from whosup.engine.tokenize import Command
from whosup.errors import Refused, for_forms, unknown, with_hint
from whosup.formula.explain import Wording, verdict
from whosup.rules.rule import Action, Reaction

Handler = Callable[[Draft, Command], None]


@dataclass(frozen=True)
class ForPlayers:
    """Lets a player send a command for their own character. They never name anyone: their seat does."""

    words: tuple[int, int] = (0, 0)
    """The fewest and the most words that may follow the name."""
    options: tuple[str, ...] = ()
    on_their_turn: bool = False
    """The command is for whoever is up, and takes no name."""
    name_as: str = ""
    """The option that takes the character's name, if the command does not begin with it."""
    adds: Mapping[str, str] = field(default_factory=dict)
    """Options that a player's command always has."""
    offered: bool = False
    """A player may send the command only as it stands on a button that the clock `offers` them."""
    check: Callable[[Board, Slot, Command], None] | None = None
    """Refuses what the command's own checks would refuse in words that might name someone hidden."""

    def fits(self, command: Command) -> bool:
        fewest, most = self.words
        return fewest <= len(command.words) <= most and command.options.keys() <= set(self.options)


@dataclass(frozen=True)
class Verb:
    usage: str
    about: str
    run: Handler | None = None
    """None for the commands that work on the log itself, or read a file."""
    words: tuple[int, int | None] = (0, 0)
    options: tuple[str, ...] = ()
    takes_stats: bool = False
    players: ForPlayers | None = None

    def misused(self, cause: str = "") -> Refused:
        refusal = Refused(f"{cause}{'; ' if cause else ''}write it like this: {self.usage}")
        return for_forms(refusal, "something that this needs has not been filled in, or cannot be read")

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
    "rules": Verb("rules RULE [setting=value...]", "Begin a fight under a rule", None, (1, 1), (), True),
    "roster": Verb("roster FILE [stat=value...]", "Add everyone in a roster file", None, (1, 1), (), True),
    "undo": Verb("undo", "Take back the last command"),
    "redo": Verb("redo", "Do again what was undone"),
}


def verb(
    usage: str,
    words: tuple[int, int | None] = (0, 0),
    options: tuple[str, ...] = (),
    stats: bool = False,
    players: ForPlayers | None = None,
) -> Callable[[Handler], Handler]:
    """Register a command, whose docstring is its help. Without `players`, only the GM may send it."""

    def register(run: Handler) -> Handler:
        about = (run.__doc__ or "").rstrip(".")
        VERBS[usage.split()[0]] = Verb(usage, about, run, words, options, stats, players)
        return run

    return register


def misused(command: Command, cause: str = "") -> Refused:
    return VERBS[command.verb].misused(cause)


def need_running(draft: Draft) -> None:
    if draft.now.preparing:
        raise with_hint("the fight has not started", "use start")
    need_not_ended(draft)


def need_not_ended(draft: Draft) -> None:
    if draft.now.ended:
        raise Refused("the fight has ended; Undo takes that back")


def need_standing(draft: Draft, who: Who) -> None:
    if all(member.down for member in who.members):
        raise Refused(f"{draft.name(who.id)} is down")


def own_slot(draft: Draft, who: Who) -> Slot:
    """The slot for something that `who` does alone. A member of a mob is split off for it."""
    need_standing(draft, who)
    if who.is_member and len(draft.standing(who.slot)) > 1:
        return mobs.split(draft, who.members[0])
    return who.slot


def need_allowed(draft: Draft, slot: Slot, action: Action | Reaction, stats: Stats) -> None:
    """Refuse an action whose `only_if` does not hold."""
    if action.only_if and not action.only_if(env := draft.full_env(draft.lead(slot), stats)):
        why = action.about or verdict(action.only_if.tree, env, Wording(draft.rule.labels))
        raise Refused(f"{draft.name(slot.id)} cannot {action.name} now: {why[:1].lower()}{why[1:]}")

"""Under some rules a round opens with everyone saying what they will do, before the roll."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from whosup.engine.board import Board
from whosup.engine.clocks.rounds.earning import may_act
from whosup.engine.clocks.rounds.queries import RoundQueries
from whosup.engine.clocks.rounds.state import PLACES
from whosup.engine.clocks.waits import Answer, Question, Wait
from whosup.engine.draft import Draft
from whosup.engine.names import Names
from whosup.engine.parse_stats import read_choice
from whosup.engine.state import Choice, Slot
from whosup.engine.tokenize import Command
from whosup.engine.turns import named
from whosup.engine.verbs import ForPlayers, misused, need_allowed, own_slot, verb
from whosup.engine.viewer import Viewer
from whosup.errors import Refused
from whosup.rules.phrases import values_in_words
from whosup.text import plural

_DECLARE_LIMIT = 20


@dataclass(frozen=True)
class DeclarationWait(Wait):
    several: bool
    go_on: Callable[[Draft], None]

    phase, noun, headline = "declare", "declarations", "Declare your actions"
    hint, order_label = "declare NAME ACTION, then go", "The order comes with the roll"
    closing = Answer("Roll initiative", "go", note="anyone who has not declared repeats their last action")

    def ask(self, board: Board, viewer: Viewer, slot: Slot) -> Question:
        chosen = {choice.label: choice for choice in board.read(PLACES, slot.id).declared}
        declared = list(chosen)
        status = "Declared" if declared else "Declare your action", ", ".join(declared).capitalize()
        choices = [c for c in board.choices(slot) if viewer.runs(slot) and board.allows(board.lead(slot), c)]
        answers = tuple(
            self._answer(board, slot, chosen.get(choice.label, choice), declared) for choice in choices
        )
        return Question(may_act(board, slot) and not declared, status, answers)

    def _answer(self, board: Board, slot: Slot, choice: Choice, declared: list[str]) -> Answer:
        """Where several actions are declared, a button adds its own or takes it away."""
        others, adds = [label for label in declared if self.several and label != choice.label], 0
        words = others if others and choice.label in declared else [*others, choice.label]
        # A formula that fails is reported when the action is rolled for.
        with suppress(Refused):
            adds = board.rule.actions[choice.action].adds(board.env_of(board.lead(slot), choice.stats))
        return Answer(
            choice.label, "declare", ",".join(words), f"{adds:+}" if adds else "", choice.label in declared
        )

    def close(self, draft: Draft) -> None:
        draft.say("Declarations close")
        self.go_on(draft)

    def close_if_answered(self, draft: Draft) -> None:
        if all(
            draft.read(PLACES, slot.id).declared for slot in draft.standing_slots() if may_act(draft, slot)
        ):
            self.go_on(draft)


@verb("declare NAME ACTION[,ACTION...] [stat=value...]", (2, None), stats=True, players=ForPlayers((1, 1)))
def declare(draft: Draft, command: Command) -> None:
    """Say what someone will do, before the round's roll."""
    clock = draft.clock
    if not isinstance(clock, RoundQueries) or clock.declare == "no":
        raise Refused("this rule has no declarations before the roll; use act")
    if not clock.takes_declarations(draft):
        raise Refused("declarations are closed; they open at the start of a round")
    who, rest = Names(draft).leading(command.words, leave=1)
    words = [word.strip() for text in rest for word in text.split(",") if word.strip()]
    most = 1 if clock.declare == "one" else _DECLARE_LIMIT
    if not 1 <= len(words) <= most:
        raise misused(command, f"declare at most {plural(most, 'action')}" if words else "")
    slot = draft.slot(own_slot(draft, who))
    choices = tuple(read_choice(draft, draft.lead(slot), word, command.options) for word in words)
    for choice in choices:
        need_allowed(draft, slot, draft.rule.actions[choice.action], choice.stats)
    draft.edit(PLACES, slot.id).declared = choices
    slot.last = read_choice(draft, draft.lead(slot), words[0], {})
    detail = values_in_words(draft.rule.stats, choices[0].stats)
    draft.say(slot.id, " declares ", named(*choices), detail=detail, to="party")

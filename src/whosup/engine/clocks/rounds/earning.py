"""The turns that a score earns in a round, and their ranks. The tracker and the lab both ask here."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import repeat
from typing import NamedTuple

from whosup.engine.board import Board, Env
from whosup.engine.clocks.rounds.state import PLACES, Dealt, RoundsSection
from whosup.engine.clocks.rounds.steps import ACTION, FIRST_STEP, RoundStep, Steps
from whosup.engine.state import TURN, Rank, Slot, Tie, TurnKind
from whosup.formula.explain import Wording, verdict
from whosup.rules.build import Linker
from whosup.rules.fields import Value

TURN_LIMIT = 1000
"""One combatant's turns in one round, so that a rule whose round never ends cannot hang anything."""


class Earned(NamedTuple):
    """A turn that a score earns, and what its owner will have taken and spent before it."""

    rank: Rank
    number: int
    kind: TurnKind
    taken: int
    spent: int
    card: str = ""
    step: str = ""


class Earning:
    def __init__(self, linker: Linker, has_turn: str) -> None:
        """`has_turn` is the formula to use if the rule file gives none."""
        section, sees = linker.section(RoundsSection), [*linker.lasting, "score", "taken", "spent"]
        self.number = linker.formula(section.number, "rounds", "number", sees=sees)
        self.has_turn = linker.formula(section.has_turn or has_turn, "rounds", "has_turn", sees=sees)
        self.spends_score = any({"score", "spent"} <= f.reads for f in (self.number, self.has_turn))
        self.sign = -1 if section.order == "high" else 1
        self.in_passes, self.bonus = section.extra_turns != "by number", section.extra_turns == "bonus"
        self.steps = Steps(linker, declares=section.declare != "no")
        self.hold_lasts = section.hold == "until used"

    def with_bid(self, score: int, points: int) -> int:
        """A bid moves a score towards going first, whether that is up or down."""
        return score - self.sign * points

    def rank(self, number: int, tie: Tie = (), taken: int = 0, step: RoundStep | None = None) -> Rank:
        wave = (taken if self.in_passes else 0) * self.steps.groups + (step.group if step else 0)
        return Rank(wave, self.sign * number, TURN + (step.place if step else 0), tie)

    def turn(
        self, env: Env, score: int, taken: int, spent: int, tie: Tie = (), dealt: Sequence[Dealt] = ()
    ) -> Earned | None:
        """The next turn that `score` earns after so many are `taken` and so much is `spent`, if any."""
        card, counted = "", taken
        if dealt:
            # Each card is a turn on its own score. Only the last can earn more, as a plain score does.
            card, own_score, suit = dealt[min(taken, len(dealt) - 1)]
            score, counted = score + own_score - dealt[0].score, max(0, taken - len(dealt) + 1)
            tie = (*tie[:1], suit, *tie[1:])
        seen = {**env, "score": score, "taken": counted, "spent": spent}
        if taken >= TURN_LIMIT or not self.has_turn(seen):
            return None
        number, step = self.number(seen), self.steps.of(seen)
        kind: TurnKind = "bonus" if counted and self.bonus else "turn"
        return Earned(
            self.rank(number, tie, counted, step), number, kind, taken, spent, card, step.name if step else ""
        )

    def turns(
        self,
        env: Env,
        score: int,
        costs: Iterable[int],
        tie: Tie = (),
        taken: int = 0,
        spent: int = 0,
        dealt: Sequence[Dealt] = (),
    ) -> Iterator[Earned]:
        """That turn and those after it, if they cost `costs` in turn."""
        for cost in costs:
            if (turn := self.turn(env, score, taken, spent, tie, dealt)) is None:
                return
            yield turn
            taken, spent = taken + 1, max(0, spent + cost)

    def coming(self, board: Board, slot: Slot, env: Env, score: int, since: Rank | None) -> Iterator[Earned]:
        """A slot's turns left in this round that rank after `since`, if each costs the usual."""
        place, surprise_round = board.read(PLACES, slot.id), board.now.time == 0
        if place.sits_out or (slot.held and self.hold_lasts):
            return
        if surprise_round and (place.taken or not acts_in_surprise(board, slot, env, score)):
            return
        cost, tie = usual_cost(board, slot), place.tie or board.tie(slot, env | {"score": score})
        spent = place.spent + (cost if board.begun(slot) and not slot.held else 0)
        costs = [cost] if surprise_round else repeat(cost)
        for turn in self.turns(env, score, costs, tie, place.taken, spent, place.dealt):
            if since is None or turn.rank > since:
                yield turn._replace(kind="surprise") if surprise_round else turn

    def left(self, board: Board, slot: Slot, points: int = 0) -> Iterator[Earned]:
        """A slot's turns left in this round as things stand, or with a bid of so many points."""
        if (score := (place := board.read(PLACES, slot.id)).score) is None:
            return iter(())
        return self.coming(
            board, slot, score_env(board, slot), self.with_bid(score, points), place.joined_after
        )


def score_env(board: Board, slot: Slot, stats: Mapping[str, Value] | None = None) -> Env:
    """What the round's formulas see of a slot, with the actions that it has declared."""
    stats = board.stats(board.lead(slot)) if stats is None else stats
    declared = (place := board.read(PLACES, slot.id)).declared
    adds = sum(board.rule.actions[c.action].adds(board.env(slot, {**stats, **c.stats})) for c in declared)
    return board.env(slot, {**stats, **declared[0].stats} if declared else stats) | {
        "declared": adds,
        ACTION: declared[0].action if declared else "",
        FIRST_STEP: place.first_step,
    }


def usual_cost(board: Board, slot: Slot) -> int:
    """What a turn costs when no action is chosen for it."""
    return board.rule.default_action.cost(board.env(slot))


def may_act(board: Board, slot: Slot) -> bool:
    """False for the surprised to whom no roll could give a turn in the surprise round."""
    return not slot.surprised or slot.opportunist or bool(board.rule.surprise)


def acts_in_surprise(board: Board, slot: Slot, env: Env, score: int) -> bool:
    test = board.rule.surprise.get(board.now.surprise)
    return not slot.surprised or slot.opportunist or bool(test and test(env | {"score": score}))


def surprise_verdict(board: Board, slot: Slot) -> tuple[bool, str]:
    """Whether a surprised slot acts in the surprise round, and the reason if the rule has a test."""
    test, score = board.rule.surprise.get(board.now.surprise), board.read(PLACES, slot.id).score
    if score is not None and slot.opportunist:
        return True, "named by the GM"
    if score is None or test is None:
        return False, ""
    env = score_env(board, slot) | {"score": score}
    return bool(test(env)), verdict(test.tree, env, Wording(board.rule.labels | {"score": "initiative"}))

"""The count clock's section of a rule file, its state, and when turns and landings come."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from math import ceil

from whosup.engine import rolls
from whosup.engine.board import Board, Env
from whosup.engine.clocks.base import ClockQueries, Position, Step
from whosup.engine.clocks.bidding import POINTS_TRIED, may_bid, priced
from whosup.engine.clocks.count.in_words import count_in_words
from whosup.engine.clocks.waits import DICE, Bidding, Question, Wait
from whosup.engine.records import Records
from whosup.engine.schedule import Scheduled
from whosup.engine.state import AFTER_TIES, STOP, TURN, Choice, Moment, Rank, Slot, Stats, Stop, Tie
from whosup.engine.viewer import Viewer
from whosup.errors import Refused
from whosup.formula.explain import Term, add_up, explain, signed, working
from whosup.formula.link import Formula
from whosup.formula.tree import Node, number
from whosup.rules.build import Linker
from whosup.rules.model import ActionSection, Section, Text
from whosup.rules.prose import RuleProse
from whosup.rules.rule import Action, Rule, Timing
from whosup.text import plural, seconds, span


class CountSection(Section):
    round: Text
    first: Text = "0"
    wait: Text = "0"
    lands: Text = "0"
    surprise: Text | None = None


@dataclass(frozen=True)
class Plan:
    """How a slot's next count is worked out. It is kept so that a roll can come late, or be corrected."""

    since: int
    stats: Stats
    action: str | None = None
    """None for the wait before a first turn, and empty for a turn that was declined."""
    label: str = ""
    fixed: dict[str, int] = field(default_factory=dict)
    turn: int | None = None
    late: int = 0
    opening: bool = False


@dataclass
class CountPlace:
    next: int | None = None
    """The count of the next turn. It is None during a turn, and while a roll is owed."""
    plan: Plan | None = None
    busy_until: int | None = None
    landing: Stop | None = None
    landed: Stop | None = None
    """What landed as the present turn began. It must land again if the roll behind it is corrected."""
    arrival: int = 0
    """Rises with each slot that reaches its count, for rules whose ties go to whoever got there first."""
    delay: int = 0
    """The cost of reactions that were taken while there was no next count to add it to."""


@dataclass
class CountProgress:
    moved: bool = False
    """Someone's turn or landing has come up. Until then, a first turn may fall below count 0."""


PLACES = Records("count places", CountPlace, per_slot=True)
PROGRESS = Records("count", CountProgress)


class CountTiming(ClockQueries):
    key, section, unit = "count", CountSection, "count"
    about, move_label, has_timeline = "a count, no rounds", "Next turn on count", True
    overrides = {"lasts": "Lasts", "lands": "Lands after", "wait": "Then waits"}  # noqa: RUF012
    deadline, nothing_to_come = "count", "Nobody else is to come"
    tie_inputs = ("arrival",)

    def __init__(self, linker: Linker) -> None:
        file, section = linker.file, linker.section(CountSection)
        foreign: list[tuple[str, ...]] = [(key,) for key in ("steps", "surprise") if getattr(file, key)]
        foreign += [("reactions", name, "once") for name, reaction in file.reactions.items() if reaction.once]
        foreign += [("reactions", name, "uses_turn") for name, r in file.reactions.items() if r.uses_turn]
        given = file.bids.model_fields_set if file.bids else set()
        foreign += [("bids", key) for key in ("each", "sealed", "in_surprise") if key in given]
        foreign += [("rolls", name, "by") for name, roll in file.rolls.items() if roll.by == "side"]
        linker.refuse_keys_of("rounds", foreign, action_keys=("cost", "adds", "dice"), rolled_each="round")
        self.action_defaults = {"lands": (section.lands, "count"), "wait": (section.wait, "count")}
        self.round_length = linker.constant(section.round, "count", "round", low=1)
        self.round_in_units = f"{self.round_length} counts"
        self.first = linker.formula(section.first, "count", "first", sees=file.rolls)
        self.surprise = linker.formula(section.surprise or section.round, "count", "surprise")
        self.declined = replace(linker.action("pass", ActionSection(lands="0"), self), name="")
        self.bid_counts = linker.formula((file.bids and file.bids.counts) or "1", "bids", "counts")
        self.formulas = [self.first, self.surprise, *[self.bid_counts] * bool(file.bids)]

    def in_words(self, prose: RuleProse) -> Iterator[str]:
        return count_in_words(prose, self.first, self.surprise, self.bid_counts)

    # Plans

    def action_of(self, rule: Rule, plan: Plan) -> Action | None:
        if plan.action is None:
            return None
        action = rule.actions[plan.action] if plan.action else self.declined
        if not plan.fixed:
            return action
        lasts, lands, wait = (
            Formula(key, number(plan.fixed[key])) if key in plan.fixed else getattr(action, key)
            for key in self.overrides
        )
        return replace(action, lasts=lasts, lands=lands, wait=wait)

    def needs(self, rule: Rule, plan: Plan) -> list[str]:
        """The names of the rolls that a plan hangs on."""
        reads = (self.action_of(rule, plan) or self.first).reads
        return [name for name, roll in rule.rolls.items() if name in reads or roll.each == "fight"]

    def timing(self, rule: Rule, plan: Plan, env: Env) -> Timing:
        """The counts on which a plan's action lands and ends, and on which the next turn comes."""
        if action := self.action_of(rule, plan):
            lands, end, following = action.timing(env)
            following = following if plan.action else max(1, following)
        else:
            lands, end, following = 0, 0, self.first(env) if plan.opening else max(0, self.first(env))
        return Timing(plan.since + lands, plan.since + end, plan.since + following + plan.late)

    def possible(self, board: Board, slot: Slot, plan: Plan) -> list[Timing] | None:
        """Each way that a plan could turn out, given the rolls that are owed. None if there are too many."""
        falls, env = rolls.outcomes(board, slot, plan.stats), board.env(slot, plan.stats)
        return None if falls is None else [self.timing(board.rule, plan, env | fall) for fall in falls]

    @staticmethod
    def first_rank(since: int, when: Timing, tie: Tie) -> Rank:
        """The rank of whichever comes first: the action's landing, or the next turn."""
        return (
            Rank(0, when.lands, STOP, tie)
            if since < when.lands < when.next
            else Rank(0, when.next, TURN, tie)
        )

    def working(self, board: Board, slot: Slot, plan: Plan, when: Timing) -> str:
        """The sum behind the next turn: "21 + 5 (simple) + 19 (36 − Reaction 7 − rolled 10) = 45"."""
        env, words = board.env(slot, plan.stats), rolls.wording(board, slot)
        lasts, waits = when.end - plan.since, when.next - when.end - plan.late
        surprised = plan.opening and slot.surprised
        late = [(plan.late, "surprised" if surprised else "delay" if plan.late > 0 else "head start")]
        late = late if plan.late else []

        def term(amount: int, formula: Formula, title: str = "") -> Term:
            if formula(env) == amount:
                why = working(formula.tree, env, words)
            else:
                why = f"{explain(formula.tree, env, words)}, but at least {amount}"
            return amount, ": ".join(filter(None, (title, why)))

        if action := self.action_of(board.rule, plan):
            env["lasts"] = lasts
            terms = [term(lasts, action.lasts, plan.label or "pass")] if lasts or not waits else []
            terms += [term(waits, action.wait)] if waits else []
        elif plan.since or waits != self.first(env):
            terms = [term(waits, self.first)]
        else:
            return add_up(explain(self.first.tree, env, words), late, str(when.next))
        return add_up(signed(plan.since), terms + late, str(when.next))

    # The interface

    def round(self, board: Board) -> int:
        return max(0, board.now.time) // self.round_length + 1

    def present(self, board: Board) -> int:
        return board.now.time

    def may_bid(self, board: Board, slot: Slot) -> bool:
        return self.number(board, slot) is not None

    def ask(self, board: Board, viewer: Viewer, slot: Slot) -> Question:
        asked = super().ask(board, viewer, slot)
        return replace(asked, most=self._most(board, slot)) if board.rule.bids else asked

    def _most(self, board: Board, slot: Slot) -> int:
        """The most that is worth offering: nothing, to someone whose count has come."""
        bids, following = board.rule.bids, self.number(board, slot)
        return (
            may_bid(board, bids, slot) if bids and following is not None and following > board.now.time else 0
        )

    def bidding(self, board: Board, viewer: Viewer, slot: Slot) -> Bidding | None:
        if not ((most := self._most(board, slot)) and board.rule.bids and slot.due):
            return None
        own, each, gains = self.number(board, slot) or 0, self.bid_counts(board.env_of(board.lead(slot))), []
        seen = (other for other in board.in_order() if other.id != slot.id and not other.owed)
        ahead = [
            (s.due, name) for s in seen if s.due and s.due < slot.due and (name := viewer.name(board, s.id))
        ]
        for points in range(1, min(most, POINTS_TRIED) + 1):
            rank = Rank(0, max(board.now.time, own - points * each), TURN, slot.due.tie)
            passed = [name for due, name in ahead if rank < due]
            ahead = ahead[: len(ahead) - len(passed)]
            gains += [(points, f"on {rank.number}, before {name}") for name in passed[:1]]
        return priced(board, board.rule.bids, slot, gains)

    def time_label(self, board: Board) -> str:
        return " · ".join(
            filter(None, (f"Count {board.now.time}", seconds(board.now.time, board.rule.unit_seconds)))
        )

    def stamp(self, time: int) -> str:
        return str(time)

    def log_headings(self, time: int) -> tuple[str, str]:
        return "The fight", f"Count {time}"

    def when(self, board: Board, step: Step) -> str:
        return f"in {plural((step.number or 0) - board.now.time, 'count')}"

    def waiting(self, board: Board) -> Wait | None:
        return DICE if board.first_due() else None

    def steps(self, board: Board, slot: Slot) -> Iterator[Step]:
        place = board.read(PLACES, slot.id)
        if slot.due and place.next is not None:
            if slot.due.step == STOP:
                yield Step(slot.id, slot.due, slot.due.number, "landing", slot.why)
            yield Step(slot.id, Rank(0, place.next, TURN, slot.due.tie), place.next, "turn", slot.why)

    def position(self, board: Board, slot: Slot) -> Position:
        place = board.read(PLACES, slot.id)
        since = place.plan.since if place.plan and (slot.owed or place.next is not None) else None
        spoiled = bool(place.landing and place.landing.spoiled)
        surprise = ("surprised" if slot.surprised else "", "")
        return Position(
            place.next, slot.why, since, place.busy_until, place.landing, spoiled, surprise=surprise
        )

    def preview(self, board: Board, slot: Slot, choice: Choice) -> tuple[str, Node | None]:
        rule, stats = board.rule, board.stats(board.lead(slot)) | choice.stats
        plan = Plan(board.now.time, stats, choice.action, late=board.read(PLACES, slot.id).delay)
        owed = tuple(name for name in self.needs(rule, plan) if rule.rolls[name].each == "action")
        ways = self.possible(board, replace(slot, owed=owed), plan)
        dice = rolls.pool(board, slot, rule.rolls[owed[0]], stats) if owed else None
        if not ways:
            return "by the roll", dice
        lands, following = span([way.lands for way in ways]), span([way.next for way in ways])
        if all(way.lands == plan.since for way in ways):
            return f"next on {following}", dice
        return f"lands on {lands}" + ("" if lands == following else f", next on {following}"), dice

    def number(self, board: Board, slot: Slot) -> int | None:
        return board.read(PLACES, slot.id).next

    def tie(self, board: Board, slot: Slot, fall: dict[str, int] | None = None) -> Tie:
        return board.tie(
            slot, board.env(slot) | {"arrival": board.read(PLACES, slot.id).arrival} | (fall or {})
        )

    def after(self, board: Board, rounds: Fraction) -> Moment:
        return Moment(board.now.time + ceil(rounds * self.round_length))

    def end_of_round(self, board: Board) -> Moment:
        return Moment(self.round(board) * self.round_length)

    def moment_at(self, board: Board, number: int) -> Moment:
        if number < board.now.time:
            raise Refused(f"the count is already {board.now.time}, and never runs backwards")
        return Moment(number)

    def describe(self, board: Board, at: Moment) -> str:
        return f"on count {at.time}"

    def foresee(self, board: Board, event: Scheduled) -> Step | None:
        return Step(event.id, Rank(0, event.at.time, AFTER_TIES), event.at.time, "event")

    def next_turn_moment(self, board: Board, slot: Slot) -> Moment:
        if (following := self.number(board, slot)) is not None:
            return Moment(following)
        return Moment(slot.due.number) if slot.due else self.after(board, Fraction(1))

    def can_spoil(self, board: Board, slot: Slot) -> bool:
        landing = board.read(PLACES, slot.id).landing
        return bool(landing and not landing.spoiled and board.rule.actions[landing.action].spoils)

    def why_not_rejoin(self, board: Board, own: Slot, mob: Slot) -> str | None:
        landing = board.read(PLACES, own.id).landing
        return (
            f"{board.name(own.id)}'s {landing.label} has yet to land"
            if landing and not landing.spoiled
            else None
        )

    def rolling_with(self, board: Board, slot: Slot) -> Stats | None:
        return plan.stats if (plan := board.read(PLACES, slot.id).plan) else None

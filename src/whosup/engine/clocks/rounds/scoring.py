"""Where scores come from: usually a formula, often with a roll in it. The order then says who is next."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from whosup.engine import health, mobs, rolls
from whosup.engine.board import Board, Env
from whosup.engine.clocks.rounds.earning import Earning, acts_in_surprise, score_env
from whosup.engine.clocks.rounds.state import PLACES, RoundsSection
from whosup.engine.clocks.waits import Pile, Wait
from whosup.engine.draft import Draft
from whosup.engine.state import Combatant, Rank, Slot
from whosup.engine.viewer import Viewer
from whosup.formula.explain import explain
from whosup.formula.link import Formula
from whosup.formula.tree import BIGGEST, Given
from whosup.rules.build import Linker
from whosup.rules.declared import Mistake
from whosup.rules.notation import Notation
from whosup.rules.rule import Rule
from whosup.text import span


class Scoring:
    """This base gives everyone 0, for orders in which nobody has a number."""

    formulas: Sequence[Formula] = ()
    numbered = False
    repeats = False
    """A score holds from one round to the next, unless the rule rolls or declares in between."""

    def open_round(self, draft: Draft) -> None:
        """A round opens, and nobody has entered it yet."""

    def enter(self, draft: Draft, slot: Slot) -> None:
        """Give a standing slot its roll or card, as a round opens or as the slot joins one."""
        rolls.make(draft, slot, draft.rule.rolls)

    def score(self, draft: Draft, slot: Slot) -> None:
        """Set the score that earns and ranks a slot's turns, after something about the slot has changed."""
        if slot.owed:
            slot.due, slot.why = Rank(0, -(BIGGEST**2)), "by the roll"
        else:
            draft.edit(PLACES, slot.id).base = 0

    def prepare(self, draft: Draft) -> None:
        """The order is about to be asked who is next."""

    def waiting(self, board: Board) -> Wait | None:
        """What must come before anyone can be chosen."""
        return None

    def piles(self, board: Board, viewer: Viewer) -> Iterable[Pile]:
        return ()

    def warnings(self, rule: Rule) -> Iterable[str]:
        return ()

    def split_off(self, draft: Draft, own: Slot) -> None:
        """A member has left their mob with a copy of its records."""

    def move(self, draft: Draft, slot: Slot, by: int) -> None:
        draft.edit(PLACES, slot.id).adjust += by


class FormulaScoring(Scoring):
    numbered = True

    def __init__(self, linker: Linker, earning: Earning, notation: Notation, card: bool = False) -> None:
        section, self.earning, self.notation = linker.section(RoundsSection), earning, notation
        if section.score is None and not card:
            raise Mistake(("rounds", "score"), "this key is needed")
        sees = [*linker.lasting, *["declared", "action"] * (section.declare != "no"), *["card"] * card]
        self.formula = linker.formula(section.score or "card", "rounds", "score", sees=sees)
        self.formulas = [self.formula]
        # A live score follows every edit. Any other is fixed when it is rolled, and again each round.
        self.live = self.repeats = section.live

    def move(self, draft: Draft, slot: Slot, by: int) -> None:
        """A score that is just a variable is moved by changing it, so that a trigger can still reset it."""
        score = self.formula.tree
        if not (
            self.live
            and isinstance(score, Given)
            and (stat := draft.rule.stats.get(score.name))
            and stat.variable
        ):
            return super().move(draft, slot, by)
        for member in draft.standing(slot):
            health.set_stats(
                draft, member, {stat.name: stat.within(self.formula(draft.full_env(member)) + by)}
            )
        return None

    def score(self, draft: Draft, slot: Slot) -> None:
        if slot.owed:
            self._foresee(draft, slot)
            return
        place = draft.edit(PLACES, slot.id)
        fixed = None if self.live else place.base

        def outcome(member: Combatant) -> tuple[int, bool]:
            env = score_env(draft, slot, draft.stats(member))
            base = self.formula(env) if fixed is None else fixed
            return base, acts_in_surprise(draft, slot, env, base + place.added)

        mobs.split_odd(draft, slot, outcome, "their initiative differs")
        if fixed is None:
            env = score_env(draft, slot)
            base, slot.why = self.formula(env), self.working(draft, slot, env)
            if base != place.base:
                said, shown = " has" if place.base is None else " now has", self.notation.show(base)
                draft.say(slot.id, f"{said} initiative {shown}", detail=slot.why * (slot.why != shown))
            place.base = base

    def working(self, board: Board, slot: Slot, env: Env) -> str:
        """The sum behind a score, with its numbers written as the rule writes them."""
        words, phrases = rolls.wording(board, slot), {}
        for name in self.formula.reads if self.notation.decimals else ():
            if (stat := board.rule.stats.get(name)) and stat.decimals and env[name] != "":
                phrases[name] = f"{stat.label} {stat.from_formula(int(env[name]))}"
        if int(env["declared"]) > 0:
            declared = ", ".join(choice.label for choice in board.read(PLACES, slot.id).declared)
            phrases["declared"] = f"{env['declared']} ({declared})"
        return explain(self.formula.tree, env, replace(words, phrases={**words.phrases, **phrases}))

    def _foresee(self, draft: Draft, slot: Slot) -> None:
        """While real dice are owed, a slot is due at the soonest that any fall of them could make it."""
        place, env = draft.read(PLACES, slot.id), score_env(draft, slot)
        if (falls := rolls.outcomes(draft, slot)) is None:
            super().score(draft, slot)
            return
        scores = [(env | fall, self.formula(env | fall) + place.added) for fall in falls]
        firsts = (
            next(self.earning.coming(draft, slot, *scored, place.joined_after), None) for scored in scores
        )
        slot.due = min((turn.rank for turn in firsts if turn), default=None)
        plain = self.notation == Notation()
        slot.why = f"{span([score for _, score in scores])}, " * plain + "by the roll"

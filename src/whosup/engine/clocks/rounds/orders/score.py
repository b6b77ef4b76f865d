"""The usual order: a formula gives each slot a score, often from a roll, and the best score goes first."""

from whosup.engine import mobs, rolls
from whosup.engine.clocks.rounds.earning import Earning, acts_in_surprise, score_env
from whosup.engine.clocks.rounds.orders.base import Order
from whosup.engine.clocks.rounds.state import PLACES, RoundsSection
from whosup.engine.draft import Draft
from whosup.engine.state import Combatant, Rank, Slot
from whosup.formula.explain import explain
from whosup.formula.tree import BIGGEST
from whosup.rules.build import Linker
from whosup.rules.declared import Mistake
from whosup.text import span


class ScoreOrder(Order):
    def __init__(self, linker: Linker, earning: Earning) -> None:
        super().__init__(linker, earning)
        section = linker.section(RoundsSection)
        if section.score is None:
            raise Mistake(("rounds", "score"), "this key is needed")
        sees = [*linker.lasting, *["declared"] * (section.declare != "no")]
        self.formula = linker.formula(section.score, "rounds", "score", sees=sees)
        self.formulas = [self.formula]
        # A live score follows every edit. Any other is fixed when it is rolled, and again each round.
        self.live = self.repeats = section.live

    def enter(self, draft: Draft, slot: Slot) -> None:
        rolls.make(draft, slot, draft.rule.rolls)

    def score(self, draft: Draft, slot: Slot) -> None:
        if slot.owed:
            self._foresee(draft, slot)
            return
        place = draft.edit(PLACES, slot.id)
        fixed = None if self.live else place.base

        def outcome(member: Combatant) -> tuple[int, bool]:
            env = score_env(draft, slot, draft.stats(member))
            base = self.formula(env) if fixed is None else fixed
            return base, acts_in_surprise(draft, slot, env, base + place.bid + place.adjust)

        mobs.split_odd(draft, slot, outcome, "their score differs")
        if fixed is None:
            env = score_env(draft, slot)
            base, slot.why = self.formula(env), explain(self.formula.tree, env, rolls.shown(slot))
            if base != place.base:
                draft.say(
                    slot.id, f" {'scores' if place.base is None else 'now scores'} {base}", detail=slot.why
                )
            place.base = base

    def _foresee(self, draft: Draft, slot: Slot) -> None:
        """While real dice are owed, a slot is due at the soonest that any fall of them could make it."""
        place, env = draft.read(PLACES, slot.id), score_env(draft, slot)
        if (falls := rolls.outcomes(draft, slot)) is None:
            slot.due, slot.why = Rank(0, -(BIGGEST**2)), "by the roll"
            return
        scores = [(env | fall, self.formula(env | fall) + place.bid + place.adjust) for fall in falls]
        firsts = (
            next(self.earning.coming(draft, slot, *scored, place.joined_after), None) for scored in scores
        )
        slot.due = min((turn.rank for turn in firsts if turn), default=None)
        slot.why = f"{span([score for _, score in scores])}, by the roll"
